package lower

import (
	"slices"
	"strings"

	"goffload/linker/internal/ptx"
)

// A pause says whether an instruction hands control to the block's scheduler.
type pause uint8

const (
	neverPauses pause = iota
	mayPause          // better with the scheduler, but has a meaning without it
	mustPause
)

func pauseOf(in *ptx.Instruction) pause {
	switch in.Opcode {
	case "bar", "barrier", "shfl", "vote", "match", "activemask":
		return mustPause
	case "atom", "nanosleep", "exit":
		return mayPause
	case "ld", "st":
		if slices.ContainsFunc(in.Modifiers, func(m string) bool { return slices.Contains(orders, m) }) {
			return mayPause
		}
	}
	return neverPauses
}

// exchange is the running thread's struct exchange.
const exchange = "exchange[self.index]"

// wait suspends the thread. The kind is an enum wait of block.h.
func (in *instruction) wait(kind string) {
	if !in.inKernel() {
		refuse("the PTX instruction %s%s", in.Mnemonic(), outlined)
	}
	in.block.wait = "WAIT_" + strings.ToUpper(kind)
	in.fallInto(&block{})
}

// waitForLanes suspends the thread until the lanes in its last operand arrive.
func (in *instruction) waitForLanes(kind string) {
	in.emit("%s.mask = %s;", exchange, in.source(len(in.Operands)-1, "u32"))
	in.wait(kind)
}

// yield lets the block's other threads run before an access that communicates.
//
// For volatile shared memory it always does, which keeps a warp in step as
// older reductions assume. Elsewhere it matters only to a loop that spins on
// the result; settlePolls drops the other yields.
func (in *instruction) yield(a access, result ptx.Operand) {
	inStep := a.order == "volatile" && (a.space == "shared" || a.space == "")
	polled, _ := in.lookup(result.Name).(*register)
	if !in.inKernel() || !inStep && polled == nil {
		return
	}
	if !inStep {
		in.block.polled = polled
	}
	in.wait("none")
}

func (in *instruction) sleep() {
	in.need("u32")
	if in.inKernel() { // a sleep may be as short as zero
		in.wait("none")
	}
}

func (in *instruction) barrier() {
	in.take("cta")
	in.take("aligned")
	id := 0
	switch in.need("warp", "sync", "red") {
	case "warp":
		in.need("sync")
		in.arity(1)
		in.waitForLanes("warp")
		return
	case "red":
		id = 1
	}
	if len(in.Operands) != 1+2*id || in.Operands[id].Kind != ptx.Integer || in.Operands[id].Value != 0 {
		refuse("the PTX instruction %s with a barrier other than 0 or with a thread count", in.Mnemonic())
	}
	if id == 0 {
		in.wait("block")
		return
	}
	kind := map[string]string{"popc": "count", "and": "all", "or": "any"}[in.need("popc", "and", "or")]
	in.emit("%s.in = %s;", exchange, in.source(2, "pred"))
	in.wait("block_" + kind)
	in.result(in.needType(types{"u32", "pred"}), exchange+".out")
}

func (in *instruction) shuffle() {
	in.need("sync")
	in.arity(5)
	t := in.needType(types{"b32"})
	in.emit("%s.in = %s;", exchange, in.source(1, t))
	in.emit("aim_shuffle(&%s, SHUFFLE_%s, LANE(self), %s, %s);",
		exchange, in.need("up", "down", "bfly", "idx"), in.source(2, "s32"), in.source(3, "s32"))
	in.waitForLanes("shuffle")
	in.results(t, exchange+".out", exchange+".flag")
}

func (in *instruction) vote() {
	in.need("sync")
	in.arity(3)
	in.emit("%s.in = %s;", exchange, in.source(1, "pred"))
	in.waitForLanes(strings.Replace(in.need("all", "any", "uni", "ballot"), "uni", "uniform", 1))
	in.result(in.needType(types{"pred", "b32"}), exchange+".out")
}

func (in *instruction) match() {
	in.need("sync")
	in.arity(3)
	in.emit("%s.in = %s;", exchange, in.source(1, in.needType(words)))
	in.waitForLanes("match_" + in.need("any", "all"))
	in.results("b32", exchange+".out", exchange+".flag")
}

func (in *instruction) activeMask() {
	in.arity(1)
	in.wait("active")
	in.result(in.needType(types{"b32"}), exchange+".out")
}

package cpu

// #include "faults.h"
import "C"

import (
	"fmt"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/race"
)

// Under goffload check, each stream has a clock of what CUDA promises to come before its work, whatever has happened to end by then.

// hostClock has all that the host has waited for. It is one for all threads, whose own order is not seen.
var hostClock *race.Clock

// order is a queue's part of that.
type order struct {
	stream *race.Stream
	name   string
	// unknown says that it has waited for a value, which any work may have written.
	unknown bool
}

func startChecks() error {
	claimsFault, err := check.Start()
	if err != nil {
		return cu.InitializationFailed.Explain("%v", err)
	}
	C.goffload_offer_faults(C.size_t(claimsFault))
	return nil
}

func (o *order) clock() *race.Clock {
	if o.stream == nil {
		return nil
	}
	return o.stream.Clock
}

// impliedClock has what the legacy stream's rule puts before a queue's next work.
func (q *queue) impliedClock() *race.Clock {
	switch {
	case q.isLegacy():
		return q.context.blockingClock
	case q.flags&cu.NonBlocking == 0:
		return q.context.legacy.order.clock()
	}
	return nil
}

// takeTurn returns nil if nothing is checked.
func (q *queue) takeTurn(after ...mark) *check.Turn {
	if !check.On() {
		return nil
	}
	if q.order.stream == nil {
		if q.order.stream, q.order.name = new(race.Stream), fmt.Sprint("stream ", q.id()); q.isLegacy() {
			q.order.name = "the default stream"
		}
	}
	clock := hostClock.Join(q.impliedClock())
	for _, m := range after {
		clock = clock.Join(m.clock)
	}
	t, c := check.NewTurn(q.order.stream, q.order.name, clock), q.context
	if t.FollowsAll, c.clock = q.order.unknown, c.clock.Join(t.Clock); q.flags&cu.NonBlocking == 0 {
		c.blockingClock = c.blockingClock.Join(t.Clock)
	}
	return t
}

// takeHostsTurn is for work that the caller does by itself.
func (q *queue) takeHostsTurn() *check.Turn {
	t := q.takeTurn()
	if t != nil {
		hostClock = hostClock.Join(t.Clock)
	}
	return t
}

// enqueueApart gives each node of a graph a clock of its own, so that only its edges order them.
func (x *exec) enqueueApart(q *queue) {
	own, start := q.order, q.takeTurn().Clock
	end := start
	nodes, _ := x.graph.sorted() // it has a plan
	for i, n := range nodes {
		if n.order.stream == nil {
			n.order = order{stream: new(race.Stream), name: fmt.Sprint("node ", i, " of a graph")}
		}
		clock := start
		for _, e := range n.after {
			clock = clock.Join(e.from.order.clock())
		}
		q.order, n.order.stream.Clock = n.order, clock
		implied := q.context.blockingClock
		steps, _ := n.plan()
		for _, o := range steps {
			o.enqueue(q)
			q.context.blockingClock = implied
		}
		end, own.unknown = end.Join(n.order.clock()), own.unknown || q.order.unknown
	}
	q.order = own
	q.takeTurn(mark{clock: end})
}

var kindNames = map[memoryKind]string{
	pinned: "a pinned allocation", registered: "registered memory", managed: "a managed allocation", managedVariable: "a __managed__ variable",
	global: "an allocation", pooled: "a pool's allocation", mapped: "a mapping", ofGraph: "a graph's allocation",
}

// admit tells the checker of a module's variables, or that it has no checks.
func (m *module) admit(code []byte) {
	if m.isChecked = m.source != nil; !m.isChecked {
		check.Admit(m.extent, "the variables of a module")
		check.TrustAll("code that has no PTX; build it for an NVIDIA architecture as well, such as with --offload-arch=sm_80")
		return
	}
	for _, name := range m.exported(code, cpuimage.VariablePrefix) {
		if r, err := m.variable(name); err == nil {
			check.AdmitVariable(r, name)
		}
	}
}

func rowsOf(to, from box, size cu.Extent) check.Rows {
	return func(visit func(to, from uintptr, size uint64)) { eachRow(to, from, size, visit) }
}

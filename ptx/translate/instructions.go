package translate

import (
	"slices"

	"goffload/ptx"
)

// families holds the instructions that need more than a row in formulas.
var families map[string]func(*instruction)

// The table refers to itself through calls, so it cannot be an initializer.
func init() {
	families = map[string]func(*instruction){
		// compare.go, convert.go
		"setp": (*instruction).setPredicate,
		"set":  (*instruction).set,
		"slct": (*instruction).selectBySign,
		"cvt":  (*instruction).convert,

		// memory.go, atomic.go
		"mov":            (*instruction).move,
		"ld":             (*instruction).load,
		"ldu":            (*instruction).load,
		"st":             (*instruction).store,
		"atom":           (*instruction).atomic,
		"red":            (*instruction).atomic,
		"cvta":           (*instruction).convertAddress,
		"isspacep":       (*instruction).isInSpace,
		"cp":             (*instruction).copyAsync,
		"griddepcontrol": (*instruction).hint, // a grid starts when those before it have ended
		"membar":         (*instruction).fence,
		"fence":          (*instruction).fence,
		"pmevent":        (*instruction).hint,
		"prefetch":       (*instruction).hint,
		"prefetchu":      (*instruction).hint,

		// tensor.go, mbarrier.go
		"mma":       (*instruction).mma,
		"wmma":      (*instruction).wmma,
		"ldmatrix":  (*instruction).moveMatrices,
		"stmatrix":  (*instruction).moveMatrices,
		"movmatrix": (*instruction).transposeMatrix,
		"mbarrier":  (*instruction).mbarrier,

		// textures.go, clusters.go, stack.go
		"tex":          (*instruction).fetch,
		"tld4":         (*instruction).fetch,
		"suld":         (*instruction).surface,
		"sust":         (*instruction).surface,
		"txq":          (*instruction).measure,
		"suq":          (*instruction).measure,
		"mapa":         (*instruction).mapAddress,
		"getctarank":   (*instruction).rankOfAddress,
		"alloca":       (*instruction).allocate,
		"stacksave":    (*instruction).saveStack,
		"stackrestore": (*instruction).restoreStack,

		// control.go
		"bra":   (*instruction).branch,
		"brx":   (*instruction).indexedBranch,
		"call":  (*instruction).call,
		"ret":   (*instruction).ret,
		"exit":  (*instruction).exit,
		"trap":  (*instruction).breakOff,
		"brkpt": (*instruction).breakOff,

		// wait.go
		"bar":        (*instruction).barrier,
		"barrier":    (*instruction).barrier,
		"shfl":       (*instruction).shuffle,
		"vote":       (*instruction).vote,
		"match":      (*instruction).match,
		"redux":      (*instruction).reduce,
		"elect":      (*instruction).elect,
		"activemask": (*instruction).activeMask,
		"nanosleep":  (*instruction).sleep,
	}
	for name := range videoOperations {
		for _, parts := range []string{"", "2", "4"} {
			families[name+parts] = (*instruction).video
		}
	}
}

// An instruction is one being translated. Its family takes the modifiers that
// it implements; if any is left, the instruction is refused.
type instruction struct {
	*translator
	*ptx.Instruction
	left []string
}

func (in *instruction) refuse() { refuse("the PTX instruction %s", in.Mnemonic()) }

// take removes and returns the first modifier that is among the choices.
func (in *instruction) take(choices ...string) string {
	i := slices.IndexFunc(in.left, func(m string) bool { return slices.Contains(choices, m) })
	if i < 0 {
		return ""
	}
	taken := in.left[i]
	in.left = slices.Delete(in.left, i, i+1)
	return taken
}

func (in *instruction) has(modifier string) bool { return in.take(modifier) != "" }

func (in *instruction) need(choices ...string) string {
	taken := in.take(choices...)
	if taken == "" {
		in.refuse()
	}
	return taken
}

// needType takes the next type, which has to be in the set.
func (in *instruction) needType(set types) ptxType { return ptxType(in.need(set...)) }

// arity checks the number of operands.
func (in *instruction) arity(n int) {
	if len(in.Operands) != n {
		in.refuse()
	}
}

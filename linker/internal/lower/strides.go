package lower

import (
	"math"
	"slices"
	"strings"

	"goffload/linker/internal/ptx"
)

// An effect is what the analyses keep of an instruction.
type effect struct {
	*ptx.Instruction
	block         *block
	from, to      int         // its statements there
	operands      []*register // the one that each operand names, or nil
	reads, writes []*register

	// solitary is for an instruction that threads cannot run side by side: it calls, faults,
	// communicates, or uses the thread's own memory.
	solitary bool
	unknown  bool // it reads a special register that is no plain index
}

func (e *effect) statements() string { return strings.Join(e.block.code[e.from:e.to], " ") }

// A stride is how much a value grows from one thread of a row to the next.
type stride int64

const (
	unset     stride = math.MinInt64 + iota
	stepwise         // of a predicate that changes at a few places in a row
	irregular        // as far as the analysis can tell
)

func (s stride) known() bool { return s > irregular }

// findStrides ignores control flow and overflow, so what it finds is only likely. The code that
// relies on a stride checks it.
func (k *body) findStrides() {
	for _, r := range k.registers {
		r.stride = unset
	}
	var work []*effect
	for _, b := range k.blocks {
		work = append(work, b.effects...)
	}
	for ; len(work) > 0; work = work[1:] {
		s := work[0].result()
		for _, r := range work[0].writes {
			if r.size > 8 {
				s = irregular
			}
			if s == unset || s == r.stride || r.stride == irregular {
				continue
			}
			if r.stride != unset {
				r.stride = irregular
			} else {
				r.stride = s
			}
			work = append(work, r.readers...)
		}
	}
}

func (e *effect) term(i int) stride {
	switch {
	case e.operands[i] != nil:
		return e.operands[i].stride
	case e.Operands[i].Name == "%tid.x":
		return 1
	}
	return 0
}

func (e *effect) readsColumn() bool { return e.readsSpecial("%tid.x") }

func (e *effect) readsSpecial(name string) bool {
	isIt := func(o ptx.Operand) bool { return o.Name == name }
	return slices.ContainsFunc(e.Operands, func(o ptx.Operand) bool { return isIt(o) || slices.ContainsFunc(o.Elements, isIt) })
}

func (e *effect) hasAny(modifiers ...string) bool {
	return slices.ContainsFunc(e.Modifiers, func(m string) bool { return slices.Contains(modifiers, m) })
}

// isInteger reports whether the instruction has only wrapping, whole integers to do with.
func (e *effect) isInteger() bool {
	return !slices.ContainsFunc(e.Modifiers, func(m string) bool {
		return strings.HasPrefix(m, "f") || strings.HasPrefix(m, "bf") || strings.HasSuffix(m, "x2") || m == "hi" || m == "sat"
	})
}

func (e *effect) loadsParameter() bool {
	return e.Opcode == "ld" && e.hasAny("param") && len(e.reads) == 0
}

// isLinear reports whether a result with a known stride follows it exactly, even if it wraps, provided that the operands do.
func (e *effect) isLinear() bool {
	uniform := !e.readsColumn() && !slices.ContainsFunc(e.reads, func(r *register) bool { return r.stride != 0 })
	return uniform || slices.Contains([]string{"mov", "add", "sub", "shl", "mul", "mad"}, e.Opcode) && !e.hasAny("wide")
}

func (e *effect) result() stride {
	uniform := true
	for _, r := range e.reads {
		if r.stride == unset {
			return unset
		}
		uniform = uniform && r.stride == 0
	}
	switch n := len(e.Operands); {
	case e.solitary || e.unknown:
		return irregular
	case uniform && !e.readsColumn():
		return 0
	case !e.isInteger() || len(e.writes) != 1 || e.Operands[0].Kind != ptx.Name || slices.ContainsFunc(e.reads, func(r *register) bool { return r.stride == irregular }):
		return irregular
	case slices.Contains(e.Modifiers, "pred"):
		return stepwise
	case slices.ContainsFunc(e.reads, func(r *register) bool { return r.stride == stepwise }):
		return irregular
	case n == 3 && e.Opcode == "setp" && e.operands[1] != nil && (e.operands[2] != nil || e.Operands[2].Kind == ptx.Integer):
		return stepwise
	case n == 2 && (e.Opcode == "mov" || e.Opcode == "cvt" || e.Opcode == "cvta") && e.Operands[1].Kind == ptx.Name:
		return e.term(1)
	case n == 3 && e.Opcode == "add":
		return bounded(e.term(1) + e.term(2))
	case n == 3 && e.Opcode == "sub":
		return bounded(e.term(1) - e.term(2))
	case n == 3 && e.Opcode == "shl" && e.Operands[2].Kind == ptx.Integer && uint64(e.Operands[2].Value) < 16:
		return bounded(e.term(1) << e.Operands[2].Value)
	case n == 3 && e.Opcode == "mul":
		return e.product(0)
	case n == 4 && e.Opcode == "mad":
		return e.product(e.term(3))
	}
	return irregular
}

func (e *effect) product(plus stride) stride {
	switch factor := e.Operands[2]; {
	case e.term(1) == 0 && e.term(2) == 0:
		return plus
	case factor.Kind == ptx.Integer && bounded(stride(factor.Value)).known():
		return bounded(e.term(1)*stride(factor.Value) + plus)
	}
	return irregular
}

func bounded(s stride) stride {
	if s < -1<<20 || s > 1<<20 {
		return irregular
	}
	return s
}

// addressAt returns which operand is the address of a load or a store, or -1.
func (e *effect) addressAt() int {
	if len(e.Modifiers) == 0 || slices.Contains(e.Modifiers, "param") {
		return -1
	}
	return slices.IndexFunc(e.Operands, func(o ptx.Operand) bool { return o.Kind == ptx.Address })
}

// address returns the stride of that address.
func (e *effect) address() (s stride, accesses bool) {
	if at := e.addressAt(); at >= 0 {
		return e.term(at), true
	}
	return 0, false
}

// base returns the register in that address, if any, and what is added to it.
func (e *effect) base() (r *register, offset int64) {
	if at := e.addressAt(); at >= 0 {
		return e.operands[at], e.Operands[at].Value
	}
	return nil, 0
}

// cheap instructions are computed again after a wait, rather than saved across it.
var cheap = strings.Fields("mov add sub mul mad shl shr and or xor not neg min max setp selp cvt cvta")

// maxRecipe is the instructions that one register may take to compute again.
const maxRecipe = 24

// findRecipes marks the registers that are assigned once, from nothing but the launch's
// parameters and the thread's indices. The vectorizer can see through those.
func (k *body) findRecipes() {
	for _, b := range k.blocks {
		for _, e := range b.effects {
			if e.solitary || e.unknown || e.Guard != nil || !e.loadsParameter() && !slices.Contains(cheap, e.Opcode) ||
				slices.ContainsFunc(e.writes, func(r *register) bool { return r.assignments > 1 }) {
				continue
			}
			made := &recipe{effect: e, length: 1, perThread: e.readsColumn()}
			for _, r := range e.reads {
				if r.recipe == nil {
					made.length = maxRecipe + 1
					break
				}
				made.length, made.perThread = made.length+r.recipe.length, made.perThread || r.recipe.perThread
			}
			for _, r := range e.writes {
				if made.length <= maxRecipe {
					r.recipe = made
				}
			}
		}
	}
}

// A recipe computes a register anywhere, after those of the registers that it reads.
type recipe struct {
	*effect
	length    int
	perThread bool // else it is the same for a row
}

// recipesFor returns all that some registers need, in an order in which they can run.
func recipesFor(registers []*register) (recipes []*recipe) {
	seen := map[*recipe]bool{nil: true}
	var add func([]*register)
	add = func(registers []*register) {
		for _, r := range registers {
			if !seen[r.recipe] {
				seen[r.recipe] = true
				add(r.recipe.reads)
				recipes = append(recipes, r.recipe)
			}
		}
	}
	add(registers)
	return recipes
}

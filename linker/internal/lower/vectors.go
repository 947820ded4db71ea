package lower

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Threads that neither wait nor communicate may run in any order, and so side by side in the
// lanes of a vector. This file decides where clang's vectorizer is told that they may.

// maxVectorized is the instructions in a region. Beyond it, compiling costs more than it gains.
const maxVectorized = 600

// suitsVectors reports whether some blocks could be vectorized, were they without a loop,
// and would gain from it. Memory is cheap only where neighbours use neighbouring addresses.
func suitsVectors(blocks []*block) bool {
	count, adjacent, scattered := 0, 0, 0
	for _, b := range blocks {
		if b.wait != "" && b.wait != "WAIT_BLOCK" && b.wait != "WAIT_PACE" {
			return false
		}
		for _, e := range b.effects {
			if count++; e.solitary || count > maxVectorized {
				return false
			}
			switch s, accesses := e.address(); {
			case !accesses:
			case e.hasAny("v2", "v4", "v8") && s != 0:
				return false // it is a vector already
			case s == 0 || s == elementSize(e):
				adjacent++
			default:
				scattered++
			}
		}
	}
	return scattered <= adjacent
}

func elementSize(e *effect) stride {
	return stride(ptxType(e.Modifiers[len(e.Modifiers)-1]).bits() / 8)
}

// suitsVectors leaves out kernels that would take long to compile, such as a library's sort. Their
// time goes to the regions between warp operations, which are not vectorized anyway.
func (s schedule) suitsVectors() bool {
	const statements, waits = 5000, 40
	total := 0
	for _, r := range s.regions {
		total += weight(r.blocks)
	}
	return total <= statements && len(s.points) <= waits
}

func (r region) isVectorized() bool {
	if len(r.entries) > 1 || !suitsVectors(r.blocks) {
		return false
	}
	// It has no loop if every block can be put after all that lead to it.
	leadingTo := map[*block]int{}
	for _, b := range r.blocks {
		for _, next := range b.withinRegion() {
			leadingTo[next]++
		}
	}
	if leadingTo[r.entries[0]] > 0 {
		return false
	}
	placed := slices.Clone(r.entries)
	for i := 0; i < len(placed); i++ {
		for _, next := range placed[i].withinRegion() {
			if leadingTo[next]--; leadingTo[next] == 0 {
				placed = append(placed, next)
			}
		}
	}
	return len(placed) == len(r.blocks)
}

// A row is how a vectorized region gives each thread its registers.
type row struct {
	region
	perThread []*recipe
	uniform   map[*register]bool // computed before the loop
	// guesses are the saved registers that are expected to follow their strides, and so are
	// computed from those of a run's first thread. If one does not, each thread is a run.
	guesses, loads []*register
}

// emitVectorized writes the loops over a row's threads.
func emitVectorized(out *printer, r region, waits bool) {
	var registers []*register
	mentioned := map[*register]bool{}
	for _, b := range r.blocks {
		for _, reg := range b.mentions {
			registers, mentioned[reg] = append(registers, reg), true
		}
	}
	w, recipes := row{region: r, uniform: map[*register]bool{}}, recipesFor(registers)
	w.perThread = slices.DeleteFunc(slices.Clone(recipes), func(r *recipe) bool { return !r.perThread })
	emitRecipes(out, slices.DeleteFunc(recipes, func(r *recipe) bool { return r.perThread }), w.uniform)
	for _, reg := range r.entries[0].live {
		switch {
		case !mentioned[reg] || !reg.saved:
		case reg.stride.known():
			w.guesses = append(w.guesses, reg)
		default:
			w.loads = append(w.loads, reg)
		}
	}

	root, leaves := r.findPaths(w.guesses)
	f := w.findFold(leaves)
	var differences []string
	for _, reg := range w.guesses {
		if !reg.keptByRow {
			differences = append(differences, fmt.Sprintf("STRAYS(%s, %d, %d)", reg.cType(), reg.offset, reg.stride))
		}
	}
	if out.line("pred strays = 0;"); len(differences) > 0 {
		out.line("if (%s) { CHECK_GUESSES(%s); }", map[bool]string{false: "1", true: "!IS_FOLDED"}[f != nil], strings.Join(differences, " | "))
	}
	out.line("FOR_EACH_RUN { u32 first_path = 0;")
	for _, reg := range w.guesses {
		out.line("const %s first_%s = %s;", reg.cType(), reg, reg.restored("0"))
	}
	if len(leaves) > 1 {
		w.emitRun(out, root, leaves)
	}
	if f != nil {
		f.emitChoice(out)
	}
	for i, leaf := range leaves {
		out.line("if (first_path == %d) {", i)
		if blocks := leaf.code(); f != nil && f.leaf == i {
			blocks[len(blocks)-1] = f.withoutSaves(leaf.rest)
			w.emitLeaf(out, blocks, false)
			f.emitSaves(out, w)
		} else {
			w.emitLeaf(out, blocks, waits)
		}
		out.line("}")
	}
	out.line("}")
}

// emitLeaf writes the loop over a run whose threads take one path.
func (w row) emitLeaf(out *printer, blocks []*block, waits bool) {
	labels := []string{"done"}
	for at, b := range blocks {
		blocks[at], labels = b.withoutRecipes(), append(labels, fmt.Sprint("L", b.id))
	}
	out.line("AT_ONCE(run) { __label__ %s;", strings.Join(labels, ", "))
	w.emitThread(out)
	for _, reg := range w.loads {
		out.line("  %s = %s;", reg, reg.restored("i"))
	}
	out.line("  goto L%d;", w.entries[0].id)
	emitRegion(out, blocks, waits)
	out.line("}")
}

// emitRun shortens the run to threads that are sure to take the path of its first.
func (w row) emitRun(out *printer, root *path, leaves []*path) {
	deciding, slots := map[*effect]bool{}, map[any]int{}
	root.findDeciding(deciding)
	choose := func(isFirst bool, show func(slot int, w witness)) {
		slot := func(of any) int {
			slots[of] = cmp.Or(slots[of], len(slots)+1)
			return slots[of]
		}
		after := func(e *effect) {
			if witness, needed := e.witness(); needed && deciding[e] {
				if show(slot(e), witness); isFirst {
					e.emitEstimate(out)
				}
			}
		}
		w.emitThread(out)
		for _, reg := range w.guesses {
			show(slot(reg), witness{reg.String(), reg.stride})
		}
		for _, r := range w.perThread {
			after(r.effect)
		}
		root.emitChoice(out, leaves, after)
	}
	out.line("u64 at_first[%d] = {0}; u32 path; { const u64 i = 0;", 1+len(deciding)+len(w.guesses))
	choose(true, func(slot int, w witness) { out.line("at_first[%d] = %s;", slot, w.value) })
	out.line("first_path = path; } BISECT_RUN { pred steady = 1;")
	choose(false, func(slot int, w witness) {
		out.line("steady &= ROSE(at_first[%d], %s, (s64)i * %d);", slot, w.value, w.stride)
	})
	out.line("*(steady && path == first_path ? &good : &run) = (u32)i; }")
}

func (r *register) guess() string {
	return fmt.Sprintf("ALONG_ROW(first_%s, i, %d)", r, r.stride)
}

func (w row) emitThread(out *printer) {
	out.line("THREAD(0);")
	declared := maps.Clone(w.uniform)
	emitRecipes(out, w.perThread, declared)
	declareRegisters(out, w.blocks, declared)
	for _, reg := range w.guesses {
		out.line("  %s = %s;", reg, reg.guess())
	}
}

func emitRecipes(out *printer, recipes []*recipe, declared map[*register]bool) {
	for _, r := range recipes {
		for _, reg := range r.writes {
			if !declared[reg] {
				declared[reg] = true
				out.line("%s %s;", reg.cType(), reg)
			}
		}
		out.line("  %s", r.statements())
	}
}

// withoutRecipes returns a block whose loop has computed those already.
func (b *block) withoutRecipes() *block {
	rest := *b
	rest.code = slices.Clone(b.code)
	for _, e := range b.effects {
		if len(e.writes) > 0 && e.writes[0].recipe != nil {
			clear(rest.code[e.from:e.to])
		}
	}
	return &rest
}

// needsV3 reports whether some blocks have an instruction that the oldest x86-64 leaves to libm.
func needsV3(blocks []*block) bool {
	return slices.ContainsFunc(blocks, func(b *block) bool {
		return slices.ContainsFunc(b.effects, func(e *effect) bool {
			return e.Opcode == "fma" || e.hasAny("rni", "rmi", "rpi") || e.hasAny("rzi") && !e.hasAny("s32", "u32", "s64", "u64")
		})
	})
}

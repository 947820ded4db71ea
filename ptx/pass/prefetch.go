package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// addPrefetches has each access fetch what it will be in the next turn of a loop that yields, or else in the next block, which the same
// core mostly runs. Groups that wait go through memory in fits and starts, where the processor does not fetch far enough ahead.
func addPrefetches(f *ir.Func) {
	const furthest = 64 << 10
	if !f.Has((*ir.Value).Waits) {
		return
	}
	loops, chosen, yielding := analysis.FindLoops(f), firstAccesses(f), map[*analysis.Loop]bool{}
	for v := range f.Values {
		if v.Op == ir.Yield {
			yielding[loops.Of(v.Block)] = true
		}
	}
	counters := findCounters(loops)
	f.Rewrite(func(v *ir.Value) bool { return chosen[v] }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		g, l := growth{Builder: b, counters: counters}, loops.Of(v.Block)
		if yielding[l] {
			g.turn = l
		}
		if step := g.of(v.Args[0], 12); !step.Is(0) {
			if l != nil && !yielding[l] { // a block that goes through much memory would push it out again
				step = b.Do(ir.Select, b.With(ir.LtU, step, furthest), step, b.Const(ir.I64, 0))
			}
			b.New(ir.Value{Op: ir.Prefetch, Args: []*ir.Value{v.Args[0], step}})
		}
		return b.Again(v, v.Type, v.Args...)
	})
}

// firstAccesses returns the first few of each block that go to different parts of global memory.
func firstAccesses(f *ir.Func) map[*ir.Value]bool {
	const most = 8
	chosen := map[*ir.Value]bool{}
	for _, b := range f.Blocks {
		var roots []*ir.Value
		for _, v := range b.Values {
			if v.Op != ir.Load && v.Op != ir.Store || v.Has(ir.Shared|ir.Private|ir.Invariant|ir.Ordered) || len(roots) == most {
				continue
			}
			if root, _ := peel(v.Args[0]); !slices.Contains(roots, root) {
				chosen[v], roots = true, append(roots, root)
			}
		}
	}
	return chosen
}

// A counter is a phi of a loop. Its step is nil unless it grows by the same in each turn.
type counter struct {
	loop        *analysis.Loop
	start, step *ir.Value
}

func findCounters(loops *analysis.Loops) map[*ir.Value]counter {
	counters := map[*ir.Value]counter{}
	for _, l := range loops.All {
		back := slices.Index(l.Header.Preds, l.Latches[0])
		for _, phi := range l.Header.Phis() {
			if len(phi.Args) != 2 {
				continue
			}
			c, next := counter{loop: l, start: phi.Args[1-back]}, phi.Args[back]
			if i := slices.Index(next.Args, phi); next.Op == ir.Add && i >= 0 && !l.Holds(loops.Of(next.Args[1-i].Block)) {
				c.step = next.Args[1-i]
			}
			counters[phi] = c
		}
	}
	return counters
}

// A growth estimates how much a value grows in one turn of a loop, or if that is nil from one block to the next.
type growth struct {
	*ir.Builder
	counters map[*ir.Value]counter
	turn     *analysis.Loop
}

func (g growth) of(v *ir.Value, depth int) *ir.Value {
	v = v.Resolve()
	arg := func(i int) *ir.Value { return g.of(v.Args[i], depth-1) }
	switch c, isCounter := g.counters[v]; {
	case depth == 0:
	case v.Op == ir.Add || v.Op == ir.Or:
		return g.Do(ir.Add, arg(0), arg(1))
	case v.Op == ir.Mul:
		return g.Do(ir.Add, g.Do(ir.Mul, arg(0), v.Args[1]), g.Do(ir.Mul, arg(1), v.Args[0]))
	case v.Op == ir.ShrS || v.Op == ir.ShrU:
		return g.Do(v.Op, arg(0), v.Args[1])
	case v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc:
		return g.Resize(ir.SExt, v.Type, arg(0))
	case g.turn != nil:
		if c.loop == g.turn && c.step != nil {
			return c.step
		}
	case isCounter:
		return g.of(c.start, depth-1)
	case v.Op == ir.Read && v.Imm == ir.FieldBlock:
		return g.Const(v.Type, 1)
	case v.Op == ir.Read && v.Imm == ir.FieldBlockStart:
		return g.Read(ir.FieldBlockSize)
	}
	return g.Const(v.Type, 0)
}

// prefetch is for a Prefetch's lanes, if they lie in a few lines of the cache.
func (w *widener) prefetch(v *ir.Value) {
	const line, mostLines = 64, 8
	if !w.Shape(v.Args[1]).IsUniform() || w.Shape(v.Args[0]).IsUniform() {
		return
	}
	p := w.place(v.Args[0], 0)
	lines := make([]int64, len(p.offsets))
	for i, offset := range p.offsets {
		lines[i] = offset &^ (line - 1)
	}
	if slices.Sort(lines); len(slices.Compact(slices.Clone(lines))) <= mostLines {
		for _, at := range slices.Compact(lines) {
			w.New(ir.Value{Op: ir.Prefetch, Args: []*ir.Value{w.With(ir.Add, w.Do(ir.Add, p.base, w.scalar(v.Args[1])), at)}})
		}
	}
}

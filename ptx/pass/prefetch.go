package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// addPrefetches has each access fetch what it will be in the next block, which the same core mostly runs. Groups that wait
// take turns, so they go through memory in fits and starts, where the processor does not fetch far enough ahead.
func addPrefetches(f *ir.Func) {
	const mostInBlock, furthest = 8, 64 << 10
	if !f.Has((*ir.Value).Waits) {
		return
	}
	loops, chosen, starts := analysis.FindLoops(f), map[*ir.Value]bool{}, map[*ir.Value]*ir.Value{}
	for _, l := range loops.All {
		for _, phi := range l.Header.Phis() {
			if i := slices.IndexFunc(l.Header.Preds, func(p *ir.Block) bool { return !slices.Contains(l.Latches, p) }); len(phi.Args) == len(l.Latches)+1 {
				starts[phi] = phi.Args[i]
			}
		}
	}
	for _, b := range f.Blocks {
		var roots []*ir.Value
		for _, v := range b.Values {
			if v.Op != ir.Load && v.Op != ir.Store || v.Has(ir.Shared|ir.Private|ir.Invariant|ir.Ordered) || len(roots) == mostInBlock {
				continue
			}
			if root, _ := peel(v.Args[0]); !slices.Contains(roots, root) {
				chosen[v], roots = true, append(roots, root)
			}
		}
	}
	f.Rewrite(func(v *ir.Value) bool { return chosen[v] }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if step := blockStep(b, starts, v.Args[0], 12); !step.Is(0) {
			if loops.Of(v.Block) != nil { // a block that goes through much memory would push it out again
				step = b.Do(ir.Select, b.With(ir.LtU, step, furthest), step, b.Const(ir.I64, 0))
			}
			b.New(ir.Value{Op: ir.Prefetch, Args: []*ir.Value{v.Args[0], step}})
		}
		return b.Again(v, v.Type, v.Args...)
	})
}

// blockStep estimates how much a value grows from one block to the next. Starts has what the phis of loops begin with.
func blockStep(b *ir.Builder, starts map[*ir.Value]*ir.Value, v *ir.Value, depth int) *ir.Value {
	v = v.Resolve()
	step := func(i int) *ir.Value { return blockStep(b, starts, v.Args[i], depth-1) }
	switch {
	case depth == 0:
	case v.Op == ir.Read && v.Imm == ir.FieldBlock:
		return b.Const(v.Type, 1)
	case v.Op == ir.Read && v.Imm == ir.FieldBlockStart:
		return b.Read(ir.FieldBlockSize)
	case v.Op == ir.Add || v.Op == ir.Or:
		return b.Do(ir.Add, step(0), step(1))
	case v.Op == ir.Mul:
		return b.Do(ir.Add, b.Do(ir.Mul, step(0), v.Args[1]), b.Do(ir.Mul, step(1), v.Args[0]))
	case v.Op == ir.ShrS || v.Op == ir.ShrU:
		if x := step(0); !x.Is(0) {
			return b.Do(v.Op, x, v.Args[1])
		}
	case v.Op == ir.SExt || v.Op == ir.ZExt || v.Op == ir.Trunc:
		return b.Resize(ir.SExt, v.Type, step(0))
	case starts[v] != nil:
		return blockStep(b, starts, starts[v], depth-1)
	}
	return b.Const(v.Type, 0)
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

package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// hoist takes out of the innermost loops what widening has put there and does not change in them:
// the bases of addresses, their guards, and masks. It passes over code that is seldom run.
func hoist(f *ir.Func) {
	loops, d := analysis.FindLoops(f), f.Dominators()
	isCold := make([]bool, len(f.Blocks))
	for _, b := range f.Blocks[1:] {
		parent := d.Parent[b.Index]
		isCold[b.Index] = isCold[parent.Index] || parent.Unlikely && parent.Succs[0] == b && len(b.Preds) == 1
		l := loops.Of(b)
		if l == nil || l.HasInner || isCold[b.Index] {
			continue
		}
		before := d.Parent[l.Header.Index]
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			mayTrap := ir.DivS <= v.Op && v.Op <= ir.RemU
			if v.Op > ir.Reduce || v.Op == ir.Splat || mayTrap || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return loops.Of(a.Block) == l }) {
				return false
			}
			v.Block, before.Values = before, append(before.Values, v)
			return true
		})
	}
}

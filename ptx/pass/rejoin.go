package pass

import (
	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// Code from before Volta counts on the lanes of a warp to rejoin after a branch. That shows at a volatile
// access to shared memory and at activemask. The lanes of a vector do so by themselves.
func countsOnRejoining(v *ir.Value) bool { return v.Has(ir.InStep) || v.Op == ir.Active }

// addRejoins is for threads that run one by one. It ranks the places where they wait, and has
// them wait there, and at the end of each turn of a loop, for those of their warp that are behind.
func addRejoins(f *ir.Func) {
	if !f.Has(countsOnRejoining) {
		return
	}
	loops, latched := analysis.FindLoops(f), map[*analysis.Loop]bool{}
	for v := range f.Values {
		for l := loops.Of(v.Block); l != nil && !latched[l] && countsOnRejoining(v); l = l.Parent {
			latched[l] = true
		}
	}
	b := ir.NewBuilder(f)
	for _, l := range loops.All {
		if latched[l] {
			b.Block = f.Intercept(l.Latches, l.Header)
			b.New(ir.Value{Op: ir.Rejoin})
		}
	}
	f.Rewrite(func(v *ir.Value) bool { return v.Has(ir.InStep) }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		b.New(ir.Value{Op: ir.Rejoin})
		return b.Again(v, v.Type, v.Args...)
	})
	if len(f.Params) > 0 { // its callers' ranks say nothing about its own
		return
	}
	analysis.FindLoops(f).Order(f)
	var rank int64
	for v := range f.Values {
		if v.Waits() {
			rank++
			v.Aux = rank
		}
	}
}

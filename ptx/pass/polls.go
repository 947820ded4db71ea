package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// markUnused tells the atomics whose result nothing reads.
func markUnused(f *ir.Func) {
	users := f.Users()
	for v := range f.Values {
		if v.Op == ir.Atomic && len(users[v.ID]) == 0 {
			v.Flags |= ir.Unused
		}
	}
}

// observes reports whether v may give what another thread has written since it last ran.
func observes(v *ir.Value) bool {
	return v.Op == ir.Load && v.Has(ir.Ordered|ir.Uncached) || v.Op == ir.Atomic && !v.Has(ir.Unused)
}

// PollTurns is how many turns a loop takes between two polls. Most that could spin end before the first.
const PollTurns = 16

// addPolls lets other threads run in any loop that may spin until one of them has written.
func addPolls(f *ir.Func) {
	if !f.Has(observes) {
		return
	}
	loops, spins, b := analysis.FindLoops(f), map[*analysis.Loop]bool{}, ir.NewBuilder(f)
	poll := func(b *ir.Builder, turns *ir.Value) { b.New(ir.Value{Op: ir.Poll, Args: []*ir.Value{turns}}) }
	if loops.Irreducible || len(f.Params) > 0 { // the loop is not known, and may be a caller's
		f.Rewrite(observes, func(b *ir.Builder, v *ir.Value) *ir.Value {
			poll(b, b.Const(ir.I32, 0))
			return b.Again(v, v.Type, v.Args...)
		})
		return
	}
	for v := range f.Values {
		for l := loops.Of(v.Block); l != nil && observes(v); l = l.Parent {
			spins[l] = spins[l] || v.Op != ir.Load || v.Has(ir.Ordered) || !advances(v.Args[0], l)
		}
	}
	for _, l := range loops.All {
		if !spins[l] {
			continue
		}
		b.Block = f.Intercept(l.Latches, l.Header)
		end := &ir.Block{}
		end.TakeEnd(b.Block)
		turns := f.NewValue(ir.Value{Op: ir.Phi, Type: ir.I32, Block: l.Header, Args: slices.Repeat([]*ir.Value{f.Const(ir.I32, 0)}, len(l.Header.Preds))})
		next := b.With(ir.Add, turns, 1)
		turns.Args[len(turns.Args)-1], l.Header.Values = next, slices.Insert(l.Header.Values, 0, turns)
		b.Seldom(b.With(ir.Eq, b.With(ir.And, next, PollTurns-1), 0), func() { poll(b, next) }, nil)
		b.Block.TakeEnd(end)
	}
	f.Tidy()
}

// advances reports whether an address moves on with each turn of a loop, as the sum of a counter and other terms.
func advances(address *ir.Value, l *analysis.Loop) bool {
	var follows func(v *ir.Value, depth int) bool
	follows = func(v *ir.Value, depth int) bool {
		if v.Op == ir.Phi && v.Block == l.Header {
			return slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Op == ir.Add && slices.Contains(a.Args, v) })
		}
		return depth > 0 && slices.Contains([]ir.Op{ir.Add, ir.Mul, ir.SExt, ir.ZExt}, v.Op) &&
			slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return follows(a, depth-1) })
	}
	return follows(address, 6)
}

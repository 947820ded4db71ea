package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// prepareBlocks gives a function the form that analysis.Analyze takes.
func prepareBlocks(f *ir.Func) {
	loops := analysis.FindLoops(f)
	for _, b := range slices.Clip(f.Blocks) {
		for _, s := range slices.Clone(b.Succs) {
			if l := loops.Of(b); l != nil && !l.Holds(loops.Of(s)) && !s.Exits() {
				between := f.Intercept([]*ir.Block{b}, s)
				if to := loops.Of(s); to != nil && to.Header == s && slices.Contains(to.Latches, b) {
					to.Latches[slices.Index(to.Latches, b)] = between
				}
			}
		}
	}
	for _, l := range loops.All {
		f.Intercept(slices.DeleteFunc(slices.Clone(l.Header.Preds), func(p *ir.Block) bool { return slices.Contains(l.Latches, p) }), l.Header)
		f.Intercept(l.Latches, l.Header)
	}
	f.Rewrite(analysis.MaySplit, func(b *ir.Builder, v *ir.Value) *ir.Value {
		result, rest := b.Again(v, v.Type, v.Args...), b.NewBlock()
		b.Jump(rest)
		b.Block = rest
		return result
	})
	for closeLoops(f) {
		continue
	}
}

// closeLoops has values leave their innermost loop through phis at its exits. Lanes may leave in different turns,
// and each has to keep what it had then. It reports whether there were any, since those phis may lie in another loop.
func closeLoops(f *ir.Func) bool {
	loops, d := analysis.FindLoops(f), f.Dominators()
	exits := map[*analysis.Loop][]*ir.Block{}
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			for l := loops.Of(b); l != nil && !l.Holds(loops.Of(s)) && !s.Exits(); l = l.Parent {
				exits[l] = append(exits[l], s)
			}
		}
	}
	variables, reads := map[*ir.Value]ir.Variable{}, map[*ir.Block][]*ir.Value{}
	phis, sets := map[*ir.Block][]*ir.Value{}, map[*ir.Block][]*ir.Value{}
	// use returns what to use for v in a block. A variable is set at the start of a block, and so can be read there.
	use := func(v *ir.Value, in *ir.Block) *ir.Value {
		l := loops.Of(v.Block)
		if l.Holds(loops.Of(in)) {
			return v
		}
		if _, ok := variables[v]; !ok {
			variables[v] = f.NewVariable(f.Undef(v.Type), l.Header)
			for _, exit := range exits[l] {
				if d.Dominates(v.Block, exit) {
					phi := f.NewValue(ir.Value{Op: ir.Phi, Type: v.Type, Args: []*ir.Value{v}, Block: exit})
					set := f.NewValue(ir.Value{Op: ir.Set, Imm: int64(variables[v]), Args: []*ir.Value{phi}, Block: exit})
					phis[exit], sets[exit] = append(phis[exit], phi), append(sets[exit], set)
				}
			}
		}
		get := f.NewValue(ir.Value{Op: ir.Get, Type: v.Type, Imm: int64(variables[v]), Block: in})
		reads[in] = append(reads[in], get)
		return get
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if v.Op == ir.Phi {
					v.Args[i] = use(a, b.Preds[i])
				} else {
					v.Args[i] = use(a, b)
				}
			}
		}
		if b.Control != nil {
			b.Control = use(b.Control, b)
		}
	}
	for _, b := range f.Blocks {
		if old := b.Phis(); phis[b] != nil || reads[b] != nil {
			b.Values = slices.Concat(old, phis[b], sets[b], reads[b], b.Values[len(old):])
		}
	}
	f.ToSSA()
	return len(variables) > 0
}

// separateSteps turns a pointer that varies by lane and moves by uniform steps into its start plus
// a uniform counter. Whatever is true of the start, such as that lanes are neighbours, then holds in each turn.
func separateSteps(f *ir.Func, g *analysis.Group) (changed bool) {
	t := twins{f: f, of: map[*ir.Value]*ir.Value{}}
	var pointers, starts []*ir.Value
	for _, l := range g.Loops.All {
		back := slices.Index(l.Header.Preds, l.Latches[0])
		for _, phi := range l.Header.Phis() {
			var steps []*ir.Value
			v := phi.Args[back]
			for ; v.Op == ir.Add && g.Shape(v.Args[0]).IsUniform() != g.Shape(v.Args[1]).IsUniform(); v = v.Args[0] {
				if steps = append(steps, v); g.Shape(v.Args[0]).IsUniform() {
					slices.Reverse(v.Args)
				}
			}
			if v != phi || phi.Type != ir.I64 || !g.Shape(phi).IsVarying() {
				continue
			}
			counter := f.NewValue(ir.Value{Op: ir.Phi, Type: ir.I64, Block: l.Header, Args: []*ir.Value{f.Const(ir.I64, 0), f.Const(ir.I64, 0)}})
			t.of[phi], counter.Args[back] = counter, counter
			for _, step := range slices.Backward(steps) {
				t.of[step] = f.NewValue(ir.Value{Op: ir.Add, Type: ir.I64, Args: []*ir.Value{counter.Args[back], step.Args[1]}})
				counter.Args[back] = t.of[step]
			}
			pointers, starts = append(pointers, phi), append(starts, phi.Args[1-back])
		}
	}
	for i, phi := range pointers {
		phi.Op, phi.Args = ir.Add, []*ir.Value{starts[i], t.of[phi]}
	}
	t.place()
	f.Sweep()
	return pointers != nil
}

// addYields has the groups take the turns of a grid-stride loop together. One group's
// turns lie far apart in memory, where no prefetcher follows, while those of its neighbours adjoin.
func addYields(f *ir.Func) {
	var spansGrid func(v *ir.Value, depth int) bool
	spansGrid = func(v *ir.Value, depth int) bool {
		return v.Op == ir.Read && v.Imm == ir.FieldGridSize ||
			depth > 0 && slices.Contains([]ir.Op{ir.Add, ir.Mul, ir.SExt, ir.ZExt}, v.Op) &&
				slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return spansGrid(a, depth-1) })
	}
	loops, b := analysis.FindLoops(f), ir.NewBuilder(f)
	streams, waits := map[*analysis.Loop]bool{}, map[*analysis.Loop]bool{}
	for v := range f.Values {
		l := loops.Of(v.Block)
		waits[l] = waits[l] || isBarrier(v)
		streams[l] = streams[l] || (v.Op == ir.Load || v.Op == ir.Store) && !v.Has(ir.Shared|ir.Private|ir.Invariant)
	}
	for _, l := range loops.All {
		strides := func(phi *ir.Value) bool {
			next := phi.Args[slices.Index(l.Header.Preds, l.Latches[0])]
			return next.Op == ir.Add && spansGrid(next, 6)
		}
		if streams[l] && !waits[l] && !l.HasInner && slices.ContainsFunc(l.Header.Phis(), strides) {
			b.Block = f.Intercept(l.Latches, l.Header)
			b.New(ir.Value{Op: ir.Yield})
		}
	}
	f.Tidy()
}

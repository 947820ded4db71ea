package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// A run is some loads or some stores that follow one another, at nearby offsets from one address.
// They are widened as one, so that the fields of a structure are transposed, not gathered.
type run struct {
	root     *ir.Value
	accesses []access
	isMade   bool
}

// findRuns returns the run of each access.
func (w *widener) findRuns(b *ir.Block) map[*ir.Value]*run {
	const window = 64 // bytes
	runs := map[*ir.Value]*run{}
	var open *run
	for _, v := range b.Values {
		if v.Op != ir.Load && v.Op != ir.Store {
			if v.HasEffect() && v.Op != ir.Prefetch {
				open = nil
			}
			continue
		}
		root, offset := peel(v.Args[0])
		if w.Shape(root).IsUniform() && v.Has(ir.Invariant) {
			runs[v] = &run{root: root, accesses: []access{{v, offset}}}
			continue
		}
		t := accessedType(v)
		// The stores of a warp's fragments lie a row apart, and share one test for missing lanes.
		s := w.Shape(root)
		isRow := v.Op == ir.Store && v.Has(ir.Private) && !s.IsVarying() && isConsecutive(s.Offsets[:w.lanes()], t.Size())
		conflicts := func(a access) bool {
			apart := max(offset-a.offset, a.offset-offset)
			isFar := uint64(apart) >= window && !isRow
			return a.Op != v.Op || a.Flags != v.Flags || accessedType(a.Value) != t || apart == 0 || isFar || apart%t.Size() != 0
		}
		if open == nil || open.root != root || v.Has(ir.Ordered) || slices.ContainsFunc(open.accesses, conflicts) {
			open = &run{root: root}
		}
		runs[v], open.accesses = open, append(open.accesses, access{v, offset})
	}
	return runs
}

// access makes those of the runs that have not been.
func (w *widener) access(runs ...*run) {
	for _, r := range runs {
		if !r.isMade {
			r.isMade, w.Line = true, r.accesses[0].Line
			w.accessTogether(r)
		}
	}
}

func (w *widener) accessTogether(r *run) {
	if w.Shape(r.root).IsUniform() {
		for _, a := range r.accesses {
			w.accessOnce(a, w.With(ir.Add, w.scalar(r.root), a.offset))
		}
		return
	}
	t, results := accessedType(r.accesses[0].Value).Vector(w.lanes()), make([]ir.Variable, len(r.accesses))
	for i := range results {
		results[i] = w.Temporary(t)
	}
	keep := func(loaded []*ir.Value) {
		for i, x := range loaded {
			w.Set(results[i], x)
		}
	}
	p := w.place(r.root, r.accesses[0].Flags)
	condition, directly := w.planAccess(r, p)
	w.Seldom(w.Not(condition), func() { keep(w.accessAnywhere(r, p)) }, func() { keep(directly()) })
	for i, a := range r.accesses {
		if a.Op == ir.Load {
			w.define(a.Value, w.Get(results[i]))
		}
	}
}

// accessOnce is for an address that all lanes share. The last of them stores.
func (w *widener) accessOnce(a access, address *ir.Value) {
	if a.Op == ir.Load {
		w.define(a.Value, w.Load(a.Type, a.Flags, address))
		return
	}
	x := w.either(a.Args[1])
	if x.Type.IsVector() {
		x = w.Do(ir.Extract, x, w.With(ir.Xor, w.Do(ir.LeadingZeros, w.active), 31))
	}
	w.Store(a.Flags, address, x)
}

// Margin is how much memory there has to be on either side of shared memory, and of the stacks.
// Lanes that are not active then need no mask there, if they point near one that is.
const Margin = 64 << 10

// planAccess returns a way to make a run in whole vectors, and the condition for it. That way gives what it loads.
func (w *widener) planAccess(r *run, p place) (condition *ir.Value, directly func() []*ir.Value) {
	first := r.accesses[0]
	t, never := accessedType(first.Value), w.Const(ir.Bool, 0)
	if p.offsets == nil || t == ir.I128 {
		return never, nil
	}
	flags, canMask := first.Flags&^(ir.Shared|ir.Private), w.Target.canMask(t)
	if first.Has(ir.Shared|ir.Private) && uint64(slices.Max(p.offsets)-slices.Min(p.offsets)) < Margin/2 {
		flags |= ir.Private
	}
	isSafe, whenFull := flags&ir.Private != 0, w.Do(ir.And, p.guard, w.isFull())
	if isConsecutive(p.offsets, t.Size()) {
		if condition = whenFull; isSafe || w.Target.MasksCheaply || canMask && p.guard.Is(1) {
			condition = p.guard
		}
		return condition, func() []*ir.Value { return w.accessRows(r, p, flags, condition != whenFull) }
	}
	if condition = whenFull; isSafe && first.Op == ir.Load {
		condition = p.guard
	}
	switch rows := w.planRows(r, p); {
	case w.isQuads(r, p):
		return condition, func() []*ir.Value { return w.accessQuads(r, p, flags) }
	case rows != nil && first.Op == ir.Store:
		return condition, func() []*ir.Value { return w.storeShuffled(r, p, flags, rows) }
	case rows != nil:
		return condition, func() []*ir.Value { return w.loadShuffled(r, p, flags, rows) }
	}
	if first.Op == ir.Store || t.Size() < 4 || slices.ContainsFunc(p.offsets, func(n int64) bool { return ir.I32.Wrap(n) != n }) {
		return never, nil
	}
	return p.guard, func() (loaded []*ir.Value) {
		for _, a := range r.accesses {
			args := []*ir.Value{w.With(ir.Add, p.base, a.offset), w.Consts(ir.I32, p.offsets), w.mask()}
			loaded = append(loaded, w.New(ir.Value{Op: ir.Gather, Type: t.Vector(w.lanes()), Flags: flags, Imm: 1, Args: args}))
		}
		return loaded
	}
}

// accessRows is for lanes at consecutive addresses.
func (w *widener) accessRows(r *run, p place, flags ir.Flags, mayLackLanes bool) (loaded []*ir.Value) {
	t, isSafe := accessedType(r.accesses[0].Value).Vector(w.lanes()), flags&ir.Private != 0
	loads := make([]ir.Variable, len(r.accesses))
	for i := range loads {
		loads[i] = w.Temporary(t)
	}
	access := func(isWhole bool) func() {
		return func() {
			for i, a := range r.accesses {
				args := []*ir.Value{w.With(ir.Add, p.base, a.offset)}
				if a.Op == ir.Store {
					args = append(args, w.vector(a.Args[1]))
				}
				switch {
				case isWhole:
				case isSafe && !w.Target.MasksCheaply: // the other lanes store what is there
					args[1] = w.Do(ir.Select, w.mask(), args[1], w.Load(t, ir.Private, args[0]))
				default:
					args = append(args, w.mask())
				}
				if a.Op == ir.Store {
					w.Store(flags, args...)
				} else {
					w.Set(loads[i], w.Load(t, flags, args...))
				}
			}
		}
	}
	switch isLoad := r.accesses[0].Op == ir.Load; {
	case !mayLackLanes || isLoad && isSafe:
		access(true)()
	case w.Target.MasksCheaply || w.IsQuick:
		access(false)()
	default: // a mask in a vector keeps the processor from fetching ahead
		w.If(w.isFull(), access(true), access(false))
	}
	for _, x := range loads {
		loaded = append(loaded, w.Get(x))
	}
	return loaded
}

package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// A widener builds what a group of threads does from what one does. The lanes that run a
// block are the bits of a scalar. A value that is not varying stays a scalar until a use needs its vector.
type widener struct {
	*ir.Builder
	*analysis.Group
	*Version
	helpers *helpers
	waits   bool // the kernel does, so the scheduler has to know which lanes have exited

	source *ir.Block
	active *ir.Value
	// By the Index of a block of the source.
	heads   []*ir.Block
	pending []ir.Variable // the lanes that are due there
	// By the ID of a value of the source.
	forms    []form
	incoming map[*ir.Value]ir.Variable // of a phi
}

// A form is the scalar or the vector that stands for a value. Other blocks read it from the
// variable, since a block that no lane is due at is passed over, and no longer dominates them.
type form struct {
	*ir.Value
	variable ir.Variable
}

func widen(f *ir.Func, g *analysis.Group, v *Version, h *helpers) *ir.Func {
	w := &widener{
		Builder: ir.NewBuilder(ir.NewFunc(f.Name, ir.Void)), Group: g, Version: v, helpers: h, waits: f.Has((*ir.Value).Waits),
		forms: make([]form, f.IDs()), incoming: map[*ir.Value]ir.Variable{},
	}
	w.Flushes = f.Flushes
	for range f.Blocks {
		w.heads = append(w.heads, w.NewBlock())
	}
	for _, b := range f.Blocks {
		l := g.Loops.Of(b)
		if l != nil && l.Header == b {
			l = l.Parent
		}
		w.pending = append(w.pending, w.NewVariable(w.Undef(ir.I32), w.scope(l)))
		for _, phi := range b.Phis() {
			w.incoming[phi] = w.NewVariable(w.Undef(w.formType(phi)), w.scope(l))
		}
	}
	w.Set(w.pending[0], w.Fetch(ir.FieldLanes))
	w.Jump(w.heads[0])
	for _, b := range f.Blocks {
		w.block(b)
	}
	w.ToSSA()
	return w.Func
}

func (w *widener) lanes() int { return w.Group.Lanes }

func (w *widener) scope(l *analysis.Loop) *ir.Block {
	if l == nil {
		return nil
	}
	return w.heads[l.Header.Index]
}

func (w *widener) formType(v *ir.Value) ir.Type {
	if w.Shape(v).IsVarying() {
		return v.Type.Vector(w.lanes())
	}
	return v.Type
}

func (w *widener) keep(x *ir.Value) form {
	variable := w.NewVariable(w.Undef(x.Type), w.scope(w.Loops.Of(w.source)))
	w.Set(variable, x)
	return form{x, variable}
}

func (w *widener) fetch(f form, v *ir.Value) *ir.Value {
	if v.Block == w.source || f.Block == nil {
		return f.Value
	}
	return w.Get(f.variable)
}

func (w *widener) define(v, x *ir.Value) { w.forms[v.ID] = w.keep(x) }

// scalar returns the base of a value that is not varying.
func (w *widener) scalar(v *ir.Value) *ir.Value {
	switch s := w.Shape(v); {
	case s.Known:
		return w.Const(v.Type, s.Base)
	case v.Op == ir.Undef:
		return w.Undef(v.Type)
	}
	return w.fetch(w.forms[v.ID], v)
}

func (w *widener) vector(v *ir.Value) *ir.Value {
	switch s := w.Shape(v); {
	case s.IsVarying():
		return w.fetch(w.forms[v.ID], v)
	case s.Known:
		return w.Consts(v.Type, w.laneValues(v))
	case s.IsUniform():
		return w.Splat(w.scalar(v), w.lanes())
	default:
		return w.spread(w.scalar(v), s.Offsets[:w.lanes()])
	}
}

// laneValues is for a value whose shape is known.
func (w *widener) laneValues(v *ir.Value) []int64 {
	s := w.Shape(v)
	values := slices.Clone(s.Offsets[:w.lanes()])
	for i := range values {
		values[i] = v.Type.Wrap(values[i] + s.Base)
	}
	return values
}

func (w *widener) spread(base *ir.Value, offsets []int64) *ir.Value {
	return w.Do(ir.Add, w.Splat(base, len(offsets)), w.Consts(base.Type, offsets))
}

// either returns a uniform value as a scalar, and any other as a vector.
func (w *widener) either(v *ir.Value) *ir.Value {
	if w.Shape(v).IsUniform() {
		return w.scalar(v)
	}
	return w.vector(v)
}

// first returns the value of the first active lane.
func (w *widener) first(v *ir.Value) *ir.Value {
	if w.Shape(v).IsUniform() {
		return w.scalar(v)
	}
	return w.Do(ir.Extract, w.vector(v), w.Do(ir.TrailingZeros, w.active))
}

func unpack(b *ir.Builder, bits *ir.Value, lanes int) *ir.Value {
	return b.New(ir.Value{Op: ir.Unpack, Type: ir.Bool.Vector(lanes), Args: []*ir.Value{bits}})
}

func (w *widener) mask() *ir.Value { return unpack(w.Builder, w.active, w.lanes()) }

// isFull returns whether every lane is active.
func (w *widener) isFull() *ir.Value { return w.With(ir.Eq, w.active, 1<<w.lanes()-1) }

func (w *widener) block(b *ir.Block) {
	w.source, w.Block = b, w.heads[b.Index]
	if b.Exits() && b.Index > 0 {
		return
	}
	if w.active = w.Get(w.pending[b.Index]); w.MayBeEmpty(b) {
		w.fork(w.With(ir.Eq, w.active, 0), func() { w.goOn() })
	}
	for _, phi := range b.Phis() {
		w.define(phi, w.Get(w.incoming[phi]))
	}
	// Code for a GPU loads early, to hide latency. Here that would only fill the registers, so a load waits for its first use.
	runs, delayed := w.findRuns(b), []*run{}
	for _, v := range b.Values[len(b.Phis()):] {
		for _, a := range v.Args {
			if a.Op == ir.Load && a.Block == b {
				w.access(runs[a])
			}
		}
		if v.HasEffect() && v.Op != ir.Prefetch {
			w.access(delayed...)
			delayed = nil
		}
		switch r := runs[v]; {
		case r == nil:
			w.Line = v.Line
			if result := w.value(v); v.Type != ir.Void && result != nil {
				w.define(v, result)
			}
		case !v.HasEffect():
			delayed = append(delayed, r)
		case r.accesses[len(r.accesses)-1].Value == v:
			w.access(r)
		}
	}
	w.access(delayed...)
	w.end(b)
}

// fork builds code that ends its block, for when the condition holds, and goes on with the other case.
func (w *widener) fork(condition *ir.Value, then func()) {
	taken, rest := w.NewBlock(), w.NewBlock()
	w.Branch(condition, taken, rest)
	w.Block = taken
	then()
	w.Block = rest
}

func (w *widener) end(b *ir.Block) {
	if w.Splits(b) {
		left := w.Fetch(ir.FieldLanes)
		w.active = w.Do(ir.And, w.active, left)
		for _, at := range w.Frontier(b) {
			w.Set(w.pending[at.Index], w.Do(ir.And, w.Get(w.pending[at.Index]), left))
		}
	}
	whole := func(to *ir.Block) {
		w.send(w.active, to)
		w.goOn(to)
	}
	switch {
	case len(b.Succs) == 0:
		w.exit(w.active)
		w.goOn()
	case len(b.Succs) == 1:
		whole(b.Succs[0])
	case w.Diverges(b):
		taken := w.Do(ir.And, w.active, w.bits(b.Control))
		w.send(taken, b.Succs[0])
		w.send(w.Do(ir.Xor, w.active, taken), b.Succs[1])
		w.goOn(b.Succs...)
	default:
		w.fork(w.scalar(b.Control), func() { whole(b.Succs[0]) })
		whole(b.Succs[1])
	}
}

func (w *widener) exit(lanes *ir.Value) {
	for _, field := range []ir.Field{ir.FieldLanes, ir.FieldLiving} {
		if w.waits && (lanes != w.active || len(w.Frontier(w.source)) > 0) {
			w.Write(field, w.AndNot(w.Fetch(field), lanes))
		}
	}
}

// send makes some lanes due at a successor, with their arguments of its phis.
func (w *widener) send(lanes *ir.Value, to *ir.Block) {
	if to.Exits() {
		w.exit(lanes)
		return
	}
	joins, from := w.Awaits(w.source, to), slices.Index(to.Preds, w.source)
	assign := func() {
		for _, phi := range to.Phis() {
			var x *ir.Value
			switch arg := phi.Args[from]; {
			case joins:
				x = w.Do(ir.Select, unpack(w.Builder, lanes, w.lanes()), w.vector(arg), w.Get(w.incoming[phi]))
			case w.Shape(phi).IsVarying():
				x = w.vector(arg)
			default:
				x = w.scalar(arg)
			}
			w.Set(w.incoming[phi], x)
		}
		due := lanes
		if joins {
			due = w.Do(ir.Or, lanes, w.Get(w.pending[to.Index]))
		}
		w.Set(w.pending[to.Index], due)
	}
	if joins && len(to.Phis()) > 0 && lanes != w.active && !w.Loops.Of(w.source).Holds(w.Loops.Of(to)) { // in most turns none leaves
		w.If(w.NonZero(lanes), assign, nil)
	} else {
		assign()
	}
}

// goOn jumps to the earliest block at which lanes may be due.
func (w *widener) goOn(targets ...*ir.Block) {
	due := w.Due(w.source, targets...)
	if len(due) == 0 {
		return
	}
	for _, at := range w.Frontier(due[0]) {
		if !slices.Contains(due, at) {
			w.Set(w.pending[at.Index], w.Const(ir.I32, 0))
		}
	}
	w.Jump(w.heads[due[0].Index])
}

// value returns the form of anything but a phi, a load or a store.
func (w *widener) value(v *ir.Value) *ir.Value {
	s := w.Shape(v)
	switch {
	case s.Known:
		return nil
	case v.Waits():
		return w.wait(v)
	case v.Op == ir.Prefetch:
		w.prefetch(v)
		return nil
	case v.Op == ir.Atomic:
		return w.atomic(v)
	case v.Op == ir.Local && !v.Has(ir.Private):
		return w.Local(analysis.LocalStride(v)*int64(w.lanes()), v.Aux)
	case (v.Op == ir.ZExt || v.Op == ir.SExt) && !s.IsVarying() && !s.IsUniform() && w.IsSmall(v.Args[0]):
		return w.Convert(ir.SExt, v.Type, w.scalar(v.Args[0]))
	case !s.IsVarying():
		return w.Again(v, v.Type, each(v.Args, w.scalar)...)
	case v.Op == ir.Call:
		return w.byLane(v)
	}
	return w.arithmetic(v)
}

func each(values []*ir.Value, form func(*ir.Value) *ir.Value) []*ir.Value {
	forms := make([]*ir.Value, len(values))
	for i, v := range values {
		forms[i] = form(v)
	}
	return forms
}

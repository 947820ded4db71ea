package pass

import (
	"fmt"

	"goffload/ptx/ir"
)

func (w *widener) wait(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Barrier:
		votes := w.Do(ir.PopCount, w.Do(ir.And, w.bits(v.Args[2]), w.active))
		return barrier(w.Builder, v, w.active, w.first(v.Args[0]), w.first(v.Args[1]), votes)
	case ir.Exchange:
		return w.exchange(v)
	case ir.Active:
		return w.active
	case ir.Poll:
		poll(w.Builder, w.first(v.Args[0]), w.active)
	case ir.Pace:
		suspend(w.Builder, ir.WaitPace, w.active)
	}
	return nil
}

// exchange goes by the scheduler only if a lane that takes part is elsewhere.
func (w *widener) exchange(v *ir.Value) *ir.Value {
	t, isUniform := w.formType(v), w.Shape(v.Args[1]).IsUniform()
	slow := func() *ir.Value {
		args := append(each(v.Args, w.either), w.active)
		return w.helper(fmt.Sprint("exchange.", v.Imm), t, args, func(b *ir.Builder, args []*ir.Value) *ir.Value {
			result := exchange(b, v.Imm, args[3], each(args[:3], func(a *ir.Value) *ir.Value { return broadcast(b, a, ir.WarpSize) })...)
			if t.IsVector() {
				return result
			}
			lane := b.Do(ir.TrailingZeros, b.Do(ir.And, args[3], b.Fetch(ir.FieldLanes)))
			return b.Do(ir.Extract, result, b.With(ir.And, lane, ir.WarpSize-1))
		})
	}
	if _, reduces := ir.Reductions[v.Imm]; reduces && !isUniform {
		return slow()
	}
	absent := w.AndNot(w.Fetch(ir.FieldLiving), w.active)
	if isUniform {
		absent = w.Do(ir.And, absent, w.scalar(v.Args[1]))
	}
	return choose(w.Builder, t, w.NonZero(absent), true, slow, func() *ir.Value { return w.exchangeHere(v) })
}

func broadcast(b *ir.Builder, x *ir.Value, lanes int) *ir.Value {
	if x.Type.IsVector() {
		return x
	}
	return b.Splat(x, lanes)
}

func (w *widener) exchangeHere(v *ir.Value) *ir.Value {
	x, members, from := v.Args[0], w.either(v.Args[1]), v.Args[2]
	among := func(lanes *ir.Value) *ir.Value {
		if members.Type.IsVector() || lanes.Type.IsVector() {
			return w.Do(ir.And, broadcast(w.Builder, lanes, w.lanes()), broadcast(w.Builder, members, w.lanes()))
		}
		return w.Do(ir.And, lanes, members)
	}
	switch v.Imm {
	case ir.WaitBallot:
		if x.Op == ir.ZExt && x.Args[0].Type == ir.Bool {
			return among(w.Do(ir.And, w.bits(x.Args[0]), w.active))
		}
		return among(w.Do(ir.And, w.Do(ir.Pack, w.NonZero(w.vector(x))), w.active))
	case ir.WaitMatch:
		return among(w.helper("match", ir.I32.Vector(w.lanes()), []*ir.Value{w.vector(x), w.active}, match))
	case ir.WaitShuffle:
		// CUDA leaves open what a lane that takes no part gives. Sums over part of a warp count on zero.
		given := w.Do(ir.Select, w.mask(), w.vector(x), w.Const(ir.I32.Vector(w.lanes()), 0))
		switch s := w.Shape(from); {
		case w.Shape(v).IsUniform():
			return w.Do(ir.Extract, given, w.scalar(from))
		case s.Known:
			return w.Permute(given, given, w.laneValues(from))
		}
		return w.helper("lookup", given.Type, []*ir.Value{given, w.vector(from)}, lookUp)
	}
	return reduce(w.Builder, ir.Reductions[v.Imm], w.vector(x), w.mask())
}

// lookUp gives each lane the element that it names.
func lookUp(b *ir.Builder, args []*ir.Value) *ir.Value {
	t := args[0].Type
	table := b.Local(t.Size()*ir.WarpSize, 64)
	b.Store(0, table, args[0])
	return b.New(ir.Value{Op: ir.Gather, Type: t, Imm: t.Size(), Args: []*ir.Value{table, b.With(ir.And, args[1], ir.WarpSize-1), b.Const(ir.Bool.Like(t), 1)}})
}

// match gives each lane those that have the same value.
func match(b *ir.Builder, args []*ir.Value) *ir.Value {
	x, active := args[0], args[1]
	result, rest := b.NewVariable(b.Const(x.Type, 0), nil), b.NewVariable(active, nil)
	b.Repeat(func() *ir.Value {
		same := b.Do(ir.Eq, x, b.Splat(b.Do(ir.Extract, x, b.Do(ir.TrailingZeros, b.Get(rest))), x.Type.Lanes()))
		lanes := b.Do(ir.And, b.Do(ir.Pack, same), active)
		b.Set(result, b.Do(ir.Select, same, b.Splat(lanes, x.Type.Lanes()), b.Get(result)))
		b.Set(rest, b.AndNot(b.Get(rest), lanes))
		return b.NonZero(b.Get(rest))
	})
	return b.Get(result)
}

// atomic takes the lanes in order. At one address they make one update, so that a sum of floats is one that a GPU could give.
func (w *widener) atomic(v *ir.Value) *ir.Value {
	t, op, isUniform := v.Type.Vector(w.lanes()), ir.Op(v.Imm), w.Shape(v.Args[0]).IsUniform()
	if v.Has(ir.Unused) {
		if t = ir.Void; isUniform && op != 0 {
			total := reduce(w.Builder, op, w.vector(v.Args[1]), w.mask())
			atomic(w.Builder, v, w.scalar(v.Args[0]), total, total)
			return nil
		}
	}
	args := append(each(v.Args, w.either), w.active)
	return w.helper(fmt.Sprint("atomic.", v.Callee.Name, v.Flags), t, args, func(b *ir.Builder, args []*ir.Value) (olds *ir.Value) {
		if !isUniform || v.Has(ir.Shared) {
			return eachLane(b, t, args[3], args[:3], func(args []*ir.Value) *ir.Value { return atomic(b, v, args[0], args[1], args[2]) })
		}
		compareSwapLoop(b, v.Type, args[0], func(old *ir.Value) *ir.Value {
			current := b.Temporary(v.Type)
			b.Set(current, old)
			olds = eachLane(b, t, args[3], args[1:3], func(args []*ir.Value) *ir.Value {
				before := b.Get(current)
				b.Set(current, b.Inline(v.Callee, before, args[0], args[1]))
				return before
			})
			return b.Get(current)
		})
		return olds
	})
}

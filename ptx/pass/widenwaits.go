package pass

import (
	"fmt"

	"goffload/ptx/ir"
)

func (w *widener) wait(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Barrier:
		isWhole := w.Const(ir.Bool, 1)
		if len(w.Frontier(w.source)) > 0 {
			isWhole = w.Do(ir.Eq, w.active, w.Fetch(ir.FieldLanes))
		}
		votes := w.Do(ir.PopCount, w.Do(ir.And, w.bits(v.Args[2]), w.active))
		return barrier(w.Builder, v, isWhole, w.active, w.first(v.Args[0]), w.first(v.Args[1]), votes)
	case ir.Exchange:
		return w.exchange(v)
	case ir.Active:
		return w.active
	case ir.Poll:
		poll(w.Builder, w.first(v.Args[0]), w.active)
	case ir.Yield:
		suspend(w.Builder, ir.WaitYield, w.active)
	}
	return nil
}

// exchange is inline for a whole warp. A helper takes any other, and goes by the scheduler if a lane that takes part is elsewhere.
func (w *widener) exchange(v *ir.Value) *ir.Value {
	t, args := w.formType(v), append(each(v.Args, w.either), w.active)
	if x := v.Args[0]; v.Imm == ir.WaitBallot && x.Op == ir.ZExt && x.Args[0].Type == ir.Bool {
		args[0] = w.bits(x.Args[0])
	} else if v.Imm == ir.WaitBallot {
		args[0] = w.Do(ir.Pack, w.NonZero(w.vector(x)))
	}
	_, reduces := ir.Reductions[v.Imm]
	isOne := !reduces || !args[1].Type.IsVector() // else lanes may reduce in several sets
	inPart := func() *ir.Value {
		return w.helper(fmt.Sprint("exchange.", v.Imm), t, args, func(b *ir.Builder, args []*ir.Value) *ir.Value {
			active, members := args[3], args[1]
			if members.Type.IsVector() {
				members = reduce(b, ir.Or, members, unpack(b, active, ir.WarpSize))
			}
			elsewhere := b.NonZero(b.Do(ir.And, b.AndNot(b.Fetch(ir.FieldLiving), active), members))
			if !isOne {
				elsewhere = b.Const(ir.Bool, 1)
			}
			return choose(b, t, elsewhere, true, func() *ir.Value {
				given := each(args[:3], func(a *ir.Value) *ir.Value { return broadcast(b, a) })
				if v.Imm == ir.WaitBallot {
					given[0] = b.Convert(ir.ZExt, ir.I32, unpack(b, args[0], ir.WarpSize))
				}
				result := exchange(b, v.Imm, active, given...)
				if t.IsVector() {
					return result
				}
				return b.Do(ir.Extract, result, b.With(ir.And, b.Do(ir.TrailingZeros, b.Do(ir.And, active, b.Fetch(ir.FieldLanes))), ir.WarpSize-1))
			}, func() *ir.Value { return exchangeHere(b, v.Imm, t, args) })
		})
	}
	if !isOne || w.IsQuick || v.Imm == ir.WaitMatch || v.Imm == ir.WaitShuffle && t.IsVector() && !w.Shape(v.Args[2]).Known {
		return inPart()
	}
	return choose(w.Builder, t, w.Not(w.isFull()), true, inPart, func() *ir.Value {
		if x := v.Args[0]; v.Imm == ir.WaitShuffle && t.IsVector() {
			return w.Permute(w.vector(x), w.vector(x), w.laneValues(v.Args[2]))
		}
		return exchangeHere(w.Builder, v.Imm, t, append(args[:3:3], w.Const(ir.I32, -1)))
	})
}

func broadcast(b *ir.Builder, x *ir.Value) *ir.Value {
	if x.Type.IsVector() {
		return x
	}
	return b.Splat(x, ir.WarpSize)
}

func among(b *ir.Builder, lanes, members *ir.Value) *ir.Value {
	if members.Type.IsVector() || lanes.Type.IsVector() {
		return b.Do(ir.And, broadcast(b, lanes), broadcast(b, members))
	}
	return b.Do(ir.And, lanes, members)
}

// exchangeHere takes an Exchange's arguments, and then the active lanes, which are all that take part. A ballot takes its votes as bits.
func exchangeHere(b *ir.Builder, wait ir.Wait, t ir.Type, args []*ir.Value) *ir.Value {
	x, members, from, active := broadcast(b, args[0]), args[1], args[2], args[3]
	switch wait {
	case ir.WaitBallot:
		return among(b, b.Do(ir.And, args[0], active), members)
	case ir.WaitMatch:
		return among(b, match(b, x, active), members)
	case ir.WaitShuffle:
		// CUDA leaves open what a lane that takes no part gives. Sums over part of a warp count on zero.
		if x = b.Do(ir.Select, unpack(b, active, ir.WarpSize), x, b.Const(x.Type, 0)); from.Type.IsVector() {
			return lookUp(b, x, from)
		}
		if x = b.Do(ir.Extract, x, from); t.IsVector() {
			return b.Splat(x, ir.WarpSize)
		}
		return x
	}
	return reduce(b, ir.Reductions[wait], x, unpack(b, active, ir.WarpSize))
}

// lookUp gives each lane the element that it names.
func lookUp(b *ir.Builder, x, from *ir.Value) *ir.Value {
	table := b.Local(x.Type.Size()*ir.WarpSize, 64)
	b.Store(0, table, x)
	args := []*ir.Value{table, b.With(ir.And, from, ir.WarpSize-1), b.Const(ir.Bool.Like(x.Type), 1)}
	return b.New(ir.Value{Op: ir.Gather, Type: x.Type, Imm: x.Type.Size(), Args: args})
}

// match gives each lane those that have the same value.
func match(b *ir.Builder, x, active *ir.Value) *ir.Value {
	result, rest := b.NewVariable(b.Const(x.Type, 0), b.Block), b.NewVariable(active, b.Block)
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
	args, unrolled := append(each(v.Args, w.either), w.active), 0
	if v.Has(ir.Shared) && op != 0 {
		unrolled = w.lanes()
	}
	return w.helper(fmt.Sprint("atomic.", v.Callee.Name, v.Flags), t, args, func(b *ir.Builder, args []*ir.Value) (olds *ir.Value) {
		if !isUniform || v.Has(ir.Shared) {
			return eachLane(b, t, args[3], unrolled, args[:3], func(args []*ir.Value) *ir.Value { return atomic(b, v, args[0], args[1], args[2]) })
		}
		compareSwapLoop(b, v.Type, args[0], func(old *ir.Value) *ir.Value {
			current := b.Temporary(v.Type)
			b.Set(current, old)
			olds = eachLane(b, t, args[3], 0, args[1:3], func(args []*ir.Value) *ir.Value {
				before := b.Get(current)
				b.Set(current, b.Inline(v.Callee, before, args[0], args[1]))
				return before
			})
			return b.Get(current)
		})
		return olds
	})
}

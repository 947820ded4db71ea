package pass

import "goffload/ptx/ir"

// suspend hands control to the scheduler, for the active lanes of the group.
func suspend(b *ir.Builder, wait ir.Wait, active *ir.Value) {
	b.Write(ir.FieldWait, b.Const(ir.I32, wait))
	switch one := b.Const(ir.I32, 1); wait {
	case ir.WaitBlock:
		b.Write(ir.FieldAtBlock, one)
	case ir.WaitYield:
		b.Write(ir.FieldAtYield, one)
	default:
		b.Write(ir.FieldAtOther, one)
		b.Write(ir.FieldActive, active)
	}
	b.New(ir.Value{Op: ir.Suspend})
}

func poll(b *ir.Builder, turns, active *ir.Value) {
	b.Write(ir.FieldTurns, turns)
	suspend(b, ir.WaitPoll, active)
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }

func isPlainBarrier(v *ir.Value) bool {
	return isBarrier(v) && v.Args[0].Is(0) && v.Args[1].Is(0)
}

// barrier takes the group's operands, and returns the votes of all that met. isWhole says whether all its lanes are active.
func barrier(b *ir.Builder, v, isWhole, active, number, count, votes *ir.Value) *ir.Value {
	if v.Imm == ir.WaitBarrier && isPlainBarrier(v) {
		b.Seldom(b.Not(isWhole), func() { namedBarrier(b, v, active, number, count, votes) }, func() { suspend(b, ir.WaitBlock, active) })
		return votes
	}
	return namedBarrier(b, v, active, number, count, votes)
}

func namedBarrier(b *ir.Builder, v, active, number, count, votes *ir.Value) *ir.Value {
	b.Write(ir.FieldNumber, number)
	b.Write(ir.FieldCount, count)
	b.Write(ir.FieldVotes, votes)
	suspend(b, v.Imm, active)
	return b.Fetch(ir.FieldVotes)
}

// exchange has the scheduler carry out an Exchange, among lanes of any of the warp's groups.
func exchange(b *ir.Builder, wait ir.Wait, active *ir.Value, args ...*ir.Value) *ir.Value {
	const size, array = 4, 4 * ir.WarpSize
	t, slots := args[0].Type, b.Read(ir.FieldExchange)
	var mask []*ir.Value
	if t.IsVector() {
		mask = append(mask, unpack(b, active, t.Lanes()))
	} else {
		lane := b.With(ir.And, b.Read(ir.FieldIndex), ir.WarpSize-1)
		slots = b.Do(ir.Add, slots, b.Convert(ir.ZExt, ir.I64, b.With(ir.Mul, lane, size)))
	}
	for i, a := range args {
		b.Store(0, append([]*ir.Value{b.With(ir.Add, slots, int64(i)*array), a}, mask...)...)
	}
	suspend(b, wait, active)
	return b.Load(t, 0, b.With(ir.Add, slots, 3*array))
}

// lowerWaits is for threads that run one by one.
func lowerWaits(f *ir.Func) {
	f.Rewrite(func(v *ir.Value) bool { return v.Waits() }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		self, zero := b.Const(ir.I32, 1), b.Const(ir.I32, 0)
		if v.Aux != 0 {
			b.Write(ir.FieldRank, b.Const(ir.I32, v.Aux))
		}
		switch v.Op {
		case ir.Barrier:
			isWhole := b.Const(ir.Bool, 1)
			if v.Has(ir.Watched) {
				isWhole = b.Const(ir.Bool, 0)
			}
			return barrier(b, v, isWhole, self, v.Args[0], v.Args[1], b.Convert(ir.ZExt, ir.I32, v.Args[2]))
		case ir.Exchange:
			return exchange(b, v.Imm, self, v.Args...)
		case ir.Active:
			return exchange(b, ir.WaitActive, self, zero)
		case ir.Rejoin:
			suspend(b, ir.WaitRejoin, self)
		case ir.Poll:
			poll(b, v.Args[0], self)
		case ir.Exit:
			suspend(b, ir.WaitAbandoned, self)
		}
		return nil
	})
}

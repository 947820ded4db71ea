package pass

import (
	"fmt"
	"slices"

	"goffload/ptx/ir"
)

// arithmetic returns the vector of a varying value.
func (w *widener) arithmetic(v *ir.Value) *ir.Value {
	t, args := v.Type.Vector(w.lanes()), each(v.Args, w.vector)
	isLong := v.Type == ir.I64 || v.Args[0].Type == ir.I64
	switch op := v.Op; {
	case ir.DivS <= op && op <= ir.RemU && !isLong:
		return w.helper(op.String(), t, args, func(b *ir.Builder, args []*ir.Value) *ir.Value { return divideAsDoubles(b, op, args[0], args[1]) })
	case isLong && (ir.DivS <= op && op <= ir.RemU || op == ir.MulHiS || op == ir.MulHiU || ir.FromS <= op && op <= ir.ToU && !w.Target.ConvertsLongs):
		return w.byLane(v)
	}
	return w.Again(v, t, args...)
}

// divideAsDoubles is exact for integers of 32 bits, which no vector unit divides.
func divideAsDoubles(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	from, to := ir.FromU, ir.ToU
	if op == ir.DivS || op == ir.RemS {
		from, to = ir.FromS, ir.ToS
	}
	quotient := b.Convert(to, x.Type, b.Do(ir.FDiv, b.Convert(from, ir.F64, x), b.Convert(from, ir.F64, y)))
	if op == ir.DivS || op == ir.DivU {
		return quotient
	}
	return b.Do(ir.Sub, x, b.Do(ir.Mul, quotient, y))
}

// bits returns a condition with a bit for each lane. Those of lanes that the group lacks may be anything.
func (w *widener) bits(v *ir.Value) *ir.Value {
	switch s := w.Shape(v); {
	case s.Known:
		var bits int64
		for lane, holds := range w.laneValues(v) {
			bits |= holds & 1 << lane
		}
		return w.Const(ir.I32, bits)
	case s.IsUniform():
		return w.Convert(ir.SExt, ir.I32, w.scalar(v))
	case w.hasRamp(v, 3) && v.Op >= ir.Eq:
		return w.compareRamp(v)
	case w.hasRamp(v, 3):
		return w.Do(v.Op, w.bits(v.Args[0]), w.bits(v.Args[1]))
	}
	return w.Do(ir.Pack, w.vector(v))
}

// hasRamp reports whether a condition is made of a comparison of consecutive numbers with a uniform one, such as i < n.
func (w *widener) hasRamp(v *ir.Value, depth int) bool {
	isRamp := func(x, y *ir.Value) bool {
		s := w.Shape(x)
		return x.Type == ir.I32 && !s.IsVarying() && isConsecutive(s.Offsets[:w.lanes()], 1) && w.Shape(y).IsUniform()
	}
	switch v.Op {
	case ir.And, ir.Or, ir.Xor:
		return depth > 0 && slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return w.hasRamp(a, depth-1) })
	case ir.Eq, ir.LtS, ir.LtU:
		return isRamp(v.Args[0], v.Args[1]) || isRamp(v.Args[1], v.Args[0])
	}
	return false
}

// compareRamp finds the bits of such a comparison with no vector.
func (w *widener) compareRamp(v *ir.Value) *ir.Value {
	ramp, limit := v.Args[0], v.Args[1]
	isReversed := w.Shape(ramp).IsUniform()
	if isReversed {
		ramp, limit = limit, ramp
	}
	if v.Op == ir.Eq {
		lane := w.Do(ir.Sub, w.scalar(limit), w.scalar(ramp))
		return w.Do(ir.Shl, w.Convert(ir.ZExt, ir.I32, w.With(ir.LtU, lane, ir.WarpSize)), w.With(ir.And, lane, ir.WarpSize-1))
	}
	extend := map[ir.Op]ir.Op{ir.LtS: ir.SExt, ir.LtU: ir.ZExt}[v.Op]
	end, base := w.Convert(extend, ir.I64, w.scalar(limit)), w.Convert(extend, ir.I64, w.scalar(ramp))
	if w.IsSmall(ramp) {
		base = w.Convert(ir.SExt, ir.I64, w.scalar(ramp))
	}
	if isReversed {
		end = w.With(ir.Add, end, 1)
	}
	from := func(lane *ir.Value) *ir.Value {
		return w.Convert(ir.Trunc, ir.I32, w.Do(ir.Shl, w.Const(ir.I64, -1), w.With(ir.MinS, w.With(ir.MaxS, lane, 0), ir.WarpSize)))
	}
	others, wraps := w.Do(ir.Sub, end, base), w.Const(ir.Bool, 0)
	if !w.IsSmall(ramp) && !w.IsApart(ramp) {
		wraps = w.Not(staysInRange(w.Builder, extend, w.scalar(ramp), 0, ir.WarpSize-1))
	}
	return choose(w.Builder, ir.I32, wraps, true, func() *ir.Value {
		return w.helper(v.Op.String(), ir.I32, each(v.Args, w.vector), func(b *ir.Builder, args []*ir.Value) *ir.Value {
			return b.Do(ir.Pack, b.Do(v.Op, args...))
		})
	}, func() *ir.Value {
		if isReversed {
			return from(others)
		}
		return w.Not(from(others))
	})
}

func isConsecutive(offsets []int64, step int64) bool {
	for lane, offset := range offsets {
		if offset != int64(lane)*step {
			return false
		}
	}
	return true
}

// byLane does v's operation for each active lane in turn.
func (w *widener) byLane(v *ir.Value) *ir.Value {
	name, result := fmt.Sprintf("%s%s.%d.%s", v.Op, v.Flags, v.Imm, v.Name), ir.Void
	if v.Callee != nil {
		name += v.Callee.Name
	}
	if v.Type != ir.Void {
		result = v.Type.Vector(w.lanes())
	}
	return w.helper(name, result, append(each(v.Args, w.either), w.active), func(b *ir.Builder, args []*ir.Value) *ir.Value {
		last := len(args) - 1
		return eachLane(b, result, args[last], 0, args[:last], func(args []*ir.Value) *ir.Value { return b.Again(v, v.Type, args...) })
	})
}

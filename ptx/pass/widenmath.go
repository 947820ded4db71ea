package pass

import (
	"fmt"
	"slices"

	"goffload/ptx/ir"
)

// arithmetic returns the vector of a varying value.
func (w *widener) arithmetic(v *ir.Value) *ir.Value {
	if v.Type == ir.Bool {
		if bits := w.scalarBits(v); bits != nil {
			w.packed[v.ID] = w.keep(bits)
		}
	}
	t, args := v.Type.Vector(w.lanes()), each(v.Args, w.vector)
	isLong := v.Type == ir.I64 || v.Args[0].Type == ir.I64
	switch op := v.Op; {
	case op == ir.Select && w.Shape(v.Args[0]).IsUniform():
		args[0] = w.scalar(v.Args[0])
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
	case w.packed[v.ID].Value != nil:
		return w.fetch(w.packed[v.ID], v)
	}
	return w.Do(ir.Pack, w.vector(v))
}

// scalarBits returns the bits of a condition if it can do without its vector, and else nil.
func (w *widener) scalarBits(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.And, ir.Or, ir.Xor:
		if slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Block != nil && w.packed[a.ID].Value != nil }) {
			return w.Do(v.Op, w.bits(v.Args[0]), w.bits(v.Args[1]))
		}
	case ir.Eq, ir.LtS, ir.LtU:
		return w.compareRamp(v)
	}
	return nil
}

// compareRamp is for a comparison of consecutive numbers with a uniform one, such as i < n.
func (w *widener) compareRamp(v *ir.Value) *ir.Value {
	ramp, limit := v.Args[0], v.Args[1]
	isReversed := w.Shape(ramp).IsUniform()
	if isReversed {
		ramp, limit = limit, ramp
	}
	if s := w.Shape(ramp); s.IsVarying() || !isConsecutive(s.Offsets[:w.lanes()], 1) || !w.Shape(limit).IsUniform() || ramp.Type != ir.I32 {
		return nil
	}
	if v.Op == ir.Eq {
		lane := w.Do(ir.Sub, w.scalar(limit), w.scalar(ramp))
		return w.Do(ir.Shl, w.Convert(ir.ZExt, ir.I32, w.With(ir.LtU, lane, ir.WarpSize)), w.With(ir.And, lane, ir.WarpSize-1))
	}
	extend := map[ir.Op]ir.Op{ir.LtS: ir.SExt, ir.LtU: ir.ZExt}[v.Op]
	end, base := w.Convert(extend, ir.I64, w.scalar(limit)), w.Convert(extend, ir.I64, w.scalar(ramp))
	if w.IsSmall(ramp) {
		base = w.Convert(ir.SExt, ir.I64, w.scalar(ramp))
	} else if !w.IsApart(ramp) {
		return nil
	}
	if isReversed {
		end = w.With(ir.Add, end, 1)
	}
	below := w.With(ir.MinS, w.With(ir.MaxS, w.Do(ir.Sub, end, base), 0), ir.WarpSize)
	others := w.Convert(ir.Trunc, ir.I32, w.Do(ir.Shl, w.Const(ir.I64, -1), below))
	if isReversed {
		return others
	}
	return w.Not(others)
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
	name, result := fmt.Sprint(v.Op, v.Flags, ".", v.Imm, ".", v.Name), ir.Void
	if v.Callee != nil {
		name += v.Callee.Name
	}
	if v.Type != ir.Void {
		result = v.Type.Vector(w.lanes())
	}
	return w.helper(name, result, append(each(v.Args, w.either), w.active), func(b *ir.Builder, args []*ir.Value) *ir.Value {
		last := len(args) - 1
		return eachLane(b, result, args[last], args[:last], func(args []*ir.Value) *ir.Value { return b.Again(v, v.Type, args...) })
	})
}

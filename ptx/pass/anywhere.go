package pass

import (
	"fmt"
	"math"

	"goffload/ptx/ir"
)

// accessAnywhere makes a run for any lanes at any addresses, and returns what it loads.
func (w *widener) accessAnywhere(r *run, p place) (loaded []*ir.Value) {
	index := p.index()
	for _, a := range r.accesses {
		s := scattered{target: w.Target, t: accessedType(a.Value).Vector(w.lanes()), flags: a.Flags & ir.Ordered, extend: p.extend, scale: p.scale}
		if a.Has(ir.Shared | ir.Private) {
			s.flags |= ir.Private
		}
		name, args := fmt.Sprintf("%s%s.%s.%d", a.Op, s.flags, s.extend, s.scale), []*ir.Value{w.With(ir.Add, p.origin, a.offset), index, w.active}
		if a.Op == ir.Load {
			loaded = append(loaded, w.helper(name, s.t, args, s.build))
		} else {
			w.helper(name, ir.Void, append(args, w.vector(a.Args[1])), s.build)
		}
	}
	return loaded
}

// scattered builds the helper for one kind of such access. What the compiler could not prove is
// often true all the same, as for an index that is a quotient or a remainder, so it looks first.
type scattered struct {
	*ir.Builder
	target *Target
	t      ir.Type
	flags  ir.Flags
	extend ir.Op
	scale  int64

	origin, index, active, stored *ir.Value
}

func (s scattered) build(b *ir.Builder, args []*ir.Value) *ir.Value {
	if s.Builder, s.origin, s.index, s.active = b, args[0], args[1], args[2]; len(args) > 3 {
		s.stored = args[3]
	}
	if s.t.Element() == ir.I128 {
		return s.byLane()
	}
	lanes, size, t := s.t.Lanes(), s.t.Size(), s.index.Type.Element()
	lane := b.Do(ir.TrailingZeros, s.active)
	isFull := b.With(ir.Eq, s.active, 1<<lanes-1)
	first := choose(b, t, isFull, false,
		func() *ir.Value { return b.Do(ir.Extract, s.index, b.Const(ir.I32, 0)) },
		func() *ir.Value { return b.Do(ir.Extract, s.index, lane) })
	mask := unpack(b, s.active, lanes)
	stepsBy := func(step int64) *ir.Value {
		ramp := make([]int64, lanes)
		for i := range ramp {
			ramp[i] = int64(i) * step
		}
		base := b.Do(ir.Sub, first, b.With(ir.Mul, b.Convert(ir.ZExt, t, lane), step))
		return b.With(ir.Eq, reduce(b, ir.Or, b.Do(ir.Xor, s.index, b.Do(ir.Add, b.Splat(base, lanes), b.Consts(t, ramp))), mask), 0)
	}
	isRow := b.Const(ir.Bool, 0)
	if size%s.scale == 0 {
		if isRow = stepsBy(size / s.scale); t == ir.I32 {
			isRow = b.Do(ir.And, isRow, staysInRange(b, s.extend, first, 0, int64(lanes)*size))
		}
	}
	isSafe := s.flags&ir.Private != 0
	if !s.target.canMask(s.t) && !isSafe {
		isRow = b.Do(ir.And, isRow, isFull)
	}
	return s.choose(isRow, func() *ir.Value {
		start := b.Do(ir.Sub, s.address(first), b.With(ir.Mul, b.Convert(ir.ZExt, ir.I64, lane), size))
		whole := func() *ir.Value { return s.access(s.t, start, s.stored) }
		switch {
		case isSafe && s.stored != nil:
			return s.access(s.t, start, b.Do(ir.Select, mask, s.stored, s.access(s.t, start, nil)))
		case isSafe || !s.target.canMask(s.t):
			return whole()
		}
		return s.choose(isFull, whole, func() *ir.Value { return s.access(s.t, start, s.stored, mask) })
	}, func() *ir.Value {
		if s.stored != nil {
			return s.byElement()
		}
		return s.choose(stepsBy(0), func() *ir.Value { return b.Splat(s.access(s.t.Element(), s.address(first), nil), lanes) }, s.byElement)
	})
}

func (s scattered) choose(condition *ir.Value, then, otherwise func() *ir.Value) *ir.Value {
	return choose(s.Builder, s.Result, condition, false, then, otherwise)
}

func (s scattered) address(index *ir.Value) *ir.Value {
	return s.Do(ir.Add, s.origin, s.With(ir.Mul, s.Convert(s.extend, ir.I64, index), s.scale))
}

// access stores x, or loads if that is nil.
func (s scattered) access(t ir.Type, address, x *ir.Value, mask ...*ir.Value) *ir.Value {
	if x == nil {
		return s.Load(t, s.flags, append([]*ir.Value{address}, mask...)...)
	}
	s.Store(s.flags, append([]*ir.Value{address, x}, mask...)...)
	return nil
}

func (s scattered) byElement() *ir.Value {
	if s.t.Size() < 4 || s.stored != nil && !s.target.MasksCheaply {
		return s.byLane()
	}
	origin, index, mask := s.origin, s.index, unpack(s.Builder, s.active, s.t.Lanes())
	if s.extend == ir.ZExt { // the processor's indices are signed
		origin, index = s.With(ir.Add, origin, s.scale<<31), s.With(ir.Xor, index, math.MinInt32)
	}
	if s.stored == nil {
		return s.New(ir.Value{Op: ir.Gather, Type: s.t, Flags: s.flags, Imm: s.scale, Args: []*ir.Value{origin, index, mask}})
	}
	return s.New(ir.Value{Op: ir.Scatter, Flags: s.flags, Imm: s.scale, Args: []*ir.Value{origin, index, s.stored, mask}})
}

func (s scattered) byLane() *ir.Value {
	args := []*ir.Value{s.index}
	if s.stored != nil {
		args = append(args, s.stored)
	}
	return eachLane(s.Builder, s.Result, s.active, s.t.Lanes(), args, func(args []*ir.Value) *ir.Value {
		return s.access(s.t.Element(), s.address(args[0]), append(args, nil)[1])
	})
}

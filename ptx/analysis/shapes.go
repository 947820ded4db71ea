package analysis

import (
	"math/bits"
	"slices"

	"goffload/ptx/ir"
)

// Offsets has for each lane how far its value lies from that of lane 0.
type Offsets [ir.WarpSize]int64

// A Shape says how a value differs among the lanes that compute it together. Unless it is varying, one scalar
// stands for them all: the base, to which each lane adds a constant offset. The sum wraps as the type does.
type Shape struct {
	Offsets *Offsets // nil if it is varying; equal ones are the same pointer
	Known   bool     // the base is a constant
	Base    int64
	Zeros   int // low bits that are clear in the base
}

var uniform = &Offsets{}

func (s Shape) IsVarying() bool { return s.Offsets == nil }
func (s Shape) IsUniform() bool { return s.Offsets == uniform }

// Span returns the least and the greatest offset.
func (o *Offsets) Span() (low, high int64) { return slices.Min(o[:]), slices.Max(o[:]) }

// ownBits returns how many low bits the offsets take up, if those are clear in the base. Then no sum carries.
func (s Shape) ownBits(t ir.Type) (n int, ok bool) {
	low, high := s.Offsets.Span()
	n = bits.Len64(uint64(high))
	return n, low >= 0 && n <= s.Zeros && n < t.Bits()
}

// Shape returns that of a value of the function.
func (g *Group) Shape(v *ir.Value) Shape {
	switch v.Op {
	case ir.Const:
		return known(v.Imm, uniform)
	case ir.Undef, ir.Param:
		return Shape{Offsets: uniform}
	}
	return g.shapes[v.ID]
}

func known(base int64, offsets *Offsets) Shape {
	return Shape{offsets, true, base, bits.TrailingZeros64(uint64(base))}
}

// offsets takes each lane's value, or its distance from any one number.
func (g *Group) offsets(t ir.Type, of func(lane int) int64) *Offsets {
	var o Offsets
	first := of(0)
	for lane := range g.Lanes {
		o[lane] = t.Wrap(of(lane) - first)
	}
	if g.interned[o] == nil {
		g.interned[o] = &o
	}
	return g.interned[o]
}

// findShapes goes round until nothing changes. A phi starts from what first reaches it, and only ever knows less.
func (g *Group) findShapes(f *ir.Func) {
	for changed := true; changed; {
		changed = false
		for v := range f.Values {
			var s Shape
			if v.Op == ir.Phi {
				s = g.phiShape(v)
			} else {
				s = g.transfer(v)
			}
			if !s.Known && !s.IsUniform() && (v.Type < ir.I8 || v.Type > ir.I64) {
				s = Shape{}
			}
			changed = changed || v.Op == ir.Phi && s != g.shapes[v.ID] || !g.visited[v.ID]
			g.shapes[v.ID], g.visited[v.ID] = s, true
		}
	}
}

func meet(a, b Shape) Shape {
	switch {
	case a == b:
		return a
	case a.Offsets != b.Offsets || a.IsVarying():
		return Shape{}
	}
	return Shape{Offsets: a.Offsets, Zeros: min(a.Zeros, b.Zeros)}
}

func (g *Group) phiShape(phi *ir.Value) Shape {
	if g.joins[phi.Block.Index] {
		return Shape{}
	}
	before := g.shapes[phi.ID]
	s, begun := before, g.visited[phi.ID]
	for _, a := range phi.Args {
		if a.Block != nil && !g.visited[a.ID] {
			continue
		}
		if !begun {
			s, begun = g.Shape(a), true
		}
		s = meet(s, g.Shape(a))
	}
	if g.visited[phi.ID] && !before.Known && s.Zeros < before.Zeros { // else a shift would take a round for each bit
		s.Zeros = 0
	}
	return s
}

func (g *Group) transfer(v *ir.Value) Shape {
	isUniform := func(args ...*ir.Value) bool {
		return !slices.ContainsFunc(args, func(a *ir.Value) bool { return !g.Shape(a).IsUniform() })
	}
	var offsets *Offsets
	switch {
	case v.Op == ir.Lane:
		return known(0, g.offsets(v.Type, func(lane int) int64 { return int64(lane) }))
	case v.Op == ir.Local && !v.Has(ir.Private):
		offsets = g.offsets(v.Type, func(lane int) int64 { return int64(lane) * LocalStride(v) })
	case v.Op == ir.Exchange:
		if v.Imm != ir.WaitMatch && isUniform(v.Args[1:]...) {
			offsets = uniform
		}
	case v.Op == ir.Atomic, v.Op == ir.Call && !v.Has(ir.Invariant):
	case v.Op.IsArithmetic():
		if s, ok := g.evaluate(v); ok {
			return s
		}
		if offsets = uniform; !isUniform(v.Args...) {
			offsets = g.arithmeticOffsets(v)
		}
	case v.Op == ir.Barrier, isUniform(v.Args...):
		offsets = uniform
	}
	if offsets == nil {
		return Shape{}
	}
	return Shape{Offsets: offsets, Zeros: ir.ZerosFrom(v, func(a *ir.Value) int { return g.Shape(a).Zeros })}
}

// LocalStride returns how far apart the lanes' copies of a Local lie.
func LocalStride(v *ir.Value) int64 { return (v.Imm + v.Aux - 1) / v.Aux * v.Aux }

// evaluate is for a value that depends on nothing but its lane.
func (g *Group) evaluate(v *ir.Value) (_ Shape, ok bool) {
	var args [3]Shape
	for i, a := range v.Args {
		args[i] = g.Shape(a)
	}
	if x, mask := args[0], args[1]; v.Op == ir.And && !x.IsVarying() && mask.Known && mask.IsUniform() && bits.Len64(v.Type.Unsigned(mask.Base)) <= x.Zeros {
		args[0] = known(0, x.Offsets)
	}
	if slices.ContainsFunc(args[:len(v.Args)], func(s Shape) bool { return !s.Known }) {
		return Shape{}, false
	}
	ok = true
	of := func(lane int) int64 {
		var numbers [3]int64
		for i, a := range v.Args {
			numbers[i] = a.Type.Wrap(args[i].Base + args[i].Offsets[lane])
		}
		result, evaluated := ir.Evaluate(v, numbers[:len(v.Args)]...)
		ok = ok && evaluated
		return result
	}
	s := known(of(0), g.offsets(v.Type, of))
	return s, ok
}

// arithmeticOffsets is for an operation with an argument that is not uniform.
func (g *Group) arithmeticOffsets(v *ir.Value) *Offsets {
	t, x, y := v.Args[0].Type, g.Shape(v.Args[0]), g.Shape(v.Args[len(v.Args)-1])
	if v.Op.Commutes() && x.IsUniform() {
		x, y = y, x
	}
	if x.IsVarying() || y.IsVarying() {
		return nil
	}
	isConstant := y.Known && y.IsUniform()
	each := func(of func(lane int) int64) *Offsets { return g.offsets(v.Type, of) }
	own, isApart := x.ownBits(t)
	switch v.Op {
	case ir.Add:
		return each(func(lane int) int64 { return x.Offsets[lane] + y.Offsets[lane] })
	case ir.Sub:
		return each(func(lane int) int64 { return x.Offsets[lane] - y.Offsets[lane] })
	case ir.Mul:
		if isConstant {
			return each(func(lane int) int64 { return x.Offsets[lane] * y.Base })
		}
	case ir.Trunc:
		return each(func(lane int) int64 { return x.Offsets[lane] })
	case ir.ZExt, ir.SExt:
		if isApart || g.IsSmall(v.Args[0]) {
			return x.Offsets
		}
	case ir.And, ir.Or, ir.Xor, ir.ShrS, ir.ShrU:
		if isApart && isConstant {
			return each(func(lane int) int64 {
				result, _ := ir.Evaluate(v, x.Offsets[lane], y.Base)
				return result
			})
		}
		if v.Op == ir.Or && isApart && y.IsUniform() && y.Zeros >= own {
			return x.Offsets
		}
	case ir.Eq:
		if x.Offsets == y.Offsets {
			return uniform
		}
	case ir.LtS, ir.LtU:
		if isApart && y.IsUniform() && y.Zeros >= own {
			return uniform
		}
	case ir.Select:
		if x.IsUniform() && g.Shape(v.Args[1]).Offsets == y.Offsets {
			return y.Offsets
		}
	}
	return nil
}

// IsSmall reports whether a value that is not varying lies so far from its type's limits
// that its base, taken as signed, and its offsets add up without wrapping.
func (g *Group) IsSmall(v *ir.Value) bool {
	low, high := g.Shape(v).Offsets.Span()
	most := v.Type.Unsigned(-1) >> 1
	return v.Type != ir.Bool && uint64(high) <= most/2 && uint64(-low) <= most/2 && ir.Bound(v) <= most-uint64(-low)
}

// IsApart reports whether the offsets of a value that is not varying lie in bits that are clear in its base.
func (g *Group) IsApart(v *ir.Value) bool {
	_, ok := g.Shape(v).ownBits(v.Type)
	return ok
}

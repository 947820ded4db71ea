package pass

import (
	"math"
	"math/bits"
	"slices"

	"goffload/ptx/ir"
)

// peel divides an address into a value and a constant.
func peel(address *ir.Value) (root *ir.Value, offset int64) {
	for address.Op == ir.Add && address.Args[1].Op == ir.Const {
		address, offset = address.Args[0].Resolve(), offset+address.Args[1].Imm
	}
	return address, offset
}

// hostAddress takes an offset in shared memory. A valid one is far from wrapping.
func hostAddress(b *ir.Builder, offset *ir.Value) *ir.Value {
	root, constant := peel(offset)
	return b.With(ir.Add, b.Do(ir.Add, b.Read(ir.FieldShared), b.Convert(ir.SExt, ir.I64, root)), constant)
}

// lowerShared leaves no offset in shared memory.
func lowerShared(f *ir.Func) {
	f.Rewrite(func(v *ir.Value) bool { return v.Has(ir.Shared) }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		again := *v
		again.Flags, again.Args = v.Flags&^ir.Shared|ir.Private, append([]*ir.Value{hostAddress(b, v.Args[0])}, v.Args[1:]...)
		return b.New(again)
	})
}

// A place is where the lanes of a group point.
type place struct {
	// If offsets is set and the guard holds, each lane points that far from the base.
	base, guard *ir.Value
	offsets     []int64
	// In any case it points at origin + scale * extend(index).
	origin *ir.Value
	index  func() *ir.Value
	extend ir.Op
	scale  int64
}

// A sum is a value as a base, constant offsets and the multiples of varying terms.
type sum struct {
	base    *ir.Value
	offsets []int64
	terms   []*ir.Value
	scale   int64 // of the last term
}

func (w *widener) addTo(s *sum, v *ir.Value, scale int64, depth int) {
	switch shape := w.Shape(v); {
	case !shape.IsVarying():
		s.base = w.Do(ir.Add, s.base, w.With(ir.Mul, w.scalar(v), scale))
		for lane := range s.offsets {
			s.offsets[lane] += scale * shape.Offsets[lane]
		}
	case depth > 0 && v.Op == ir.Add:
		w.addTo(s, v.Args[0], scale, depth-1)
		w.addTo(s, v.Args[1], scale, depth-1)
	case depth > 0 && v.Op == ir.Mul && v.Args[1].Op == ir.Const:
		w.addTo(s, v.Args[0], scale*v.Args[1].Imm, depth-1)
	default:
		s.terms, s.scale = append(s.terms, v), scale
	}
}

func (w *widener) place(address *ir.Value, flags ir.Flags) place {
	shape := w.Shape(address)
	p := place{guard: w.Const(ir.Bool, 1), origin: w.Const(ir.I64, 0), index: func() *ir.Value { return w.vector(address) }, extend: ir.SExt, scale: 1}
	switch {
	case flags&ir.Shared != 0:
		if p.origin = w.Read(ir.FieldShared); !shape.IsVarying() {
			p.base, p.offsets = hostAddress(w.Builder, w.scalar(address)), shape.Offsets[:w.lanes()]
		}
		return p
	case !shape.IsVarying():
		p.base, p.offsets = w.scalar(address), shape.Offsets[:w.lanes()]
		if low, high := shape.Offsets.Span(); low >= math.MinInt32 && high <= math.MaxInt32 {
			p.origin, p.index = p.base, func() *ir.Value { return w.Consts(ir.I32, p.offsets) }
		}
		return p
	}
	s := sum{base: p.origin, offsets: make([]int64, w.lanes())}
	w.addTo(&s, address, 1, 8)
	if len(s.terms) != 1 || s.terms[0].Op != ir.SExt && s.terms[0].Op != ir.ZExt || s.terms[0].Args[0].Type != ir.I32 || s.scale <= 0 {
		return p
	}
	extend, index := s.terms[0].Op, s.terms[0].Args[0]
	if flags&ir.Private != 0 {
		extend = ir.SExt
	}
	if isConsecutive(s.offsets, 0) {
		p.origin, p.index, p.extend, p.scale = s.base, func() *ir.Value { return w.vector(index) }, extend, s.scale
	}
	if shape = w.Shape(index); shape.IsVarying() {
		return p
	}
	p.base, p.offsets = w.Do(ir.Add, s.base, w.With(ir.Mul, w.Convert(extend, ir.I64, w.scalar(index)), s.scale)), s.offsets
	for lane := range p.offsets {
		p.offsets[lane] += s.scale * shape.Offsets[lane]
	}
	if low, high := shape.Offsets.Span(); flags&ir.Private == 0 {
		p.guard = staysInRange(w.Builder, extend, w.scalar(index), low, high)
	}
	return p
}

// staysInRange returns whether an I32 can move by low, which is not positive, and by high, without wrapping.
func staysInRange(b *ir.Builder, extend ir.Op, x *ir.Value, low, high int64) *ir.Value {
	switch {
	case extend == ir.SExt && low == 0:
		return b.Not(b.Do(ir.LtS, b.Const(ir.I32, math.MaxInt32-high), x))
	case extend == ir.SExt:
		x = b.With(ir.Add, x, 1<<31)
	}
	return b.Not(b.Do(ir.LtU, b.Const(ir.I32, math.MaxUint32-(high-low)), b.With(ir.Add, x, low)))
}

// A row is some adjoining elements, counted from a base.
type row struct{ first, length int64 }

// cover returns the rows that hold the given elements, with no gap in one wider than the slack.
func cover(elements []int64, slack int64) (rows []row) {
	for _, e := range slices.Compact(slices.Sorted(slices.Values(elements))) {
		if last := len(rows) - 1; last >= 0 && e-(rows[last].first+rows[last].length) <= slack {
			rows[last].length = e - rows[last].first + 1
		} else {
			rows = append(rows, row{e, 1})
		}
	}
	return rows
}

// evenRows returns rows whose lengths are powers of two, which hold the same elements. Unless they may reach further, some overlap.
func evenRows(rows []row, mayReach bool) (even []row) {
	for _, r := range rows {
		switch length := int64(1) << (bits.Len64(uint64(r.length)) - 1); {
		case length == r.length:
			even = append(even, r)
		case mayReach:
			even = append(even, row{r.first, 2 * length})
		default:
			even = append(even, row{r.first, length}, row{r.first + r.length - length, length})
		}
	}
	return even
}

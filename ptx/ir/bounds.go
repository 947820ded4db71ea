package ir

import "math/bits"

// reach is how many operations back Bound and LowZeros look.
const reach = 6

// Bound returns a number that v, taken as unsigned, is never above.
func Bound(v *Value) uint64 { return bound(v, reach) }

// IsNatural reports whether the sign of v is sure to be clear.
func IsNatural(v *Value) bool { return v.Type.Element() != I128 && Bound(v) <= v.Type.Unsigned(-1)>>1 }

func bound(v *Value, depth int) uint64 {
	const maxThreads = 1024
	most := v.Type.Unsigned(-1)
	if n, ok := v.Constant(); ok {
		return v.Type.Unsigned(n)
	}
	if depth == 0 || v.Type.Element() >= I128 {
		return most
	}
	arg := func(i int) uint64 { return bound(v.Args[i], depth-1) }
	switch v.Op {
	case Lane:
		return WarpSize - 1
	case Thread:
		return maxThreads - 1
	case Read:
		switch {
		case v.Imm < FieldBlock || v.Imm == FieldIndex:
			return maxThreads
		case v.Imm == FieldBlock || v.Imm == FieldGridSize:
			return 1<<31 - 1
		case v.Imm < FieldIndex:
			return 1<<16 - 1
		case v.Imm == FieldBlockStart:
			return MaxGridWidth
		}
	case Add:
		if sum, carry := bits.Add64(arg(0), arg(1), 0); carry == 0 {
			return min(sum, most)
		}
	case Mul:
		if high, product := bits.Mul64(arg(0), arg(1)); high == 0 {
			return min(product, most)
		}
	case And, MinU:
		return min(arg(0), arg(1))
	case Or, Xor:
		return 1<<bits.Len64(arg(0)|arg(1)) - 1
	case ShrU:
		if n, ok := v.Args[1].Constant(); ok {
			return arg(0) >> (uint64(n) % uint64(v.Type.Bits()))
		}
		return arg(0)
	case DivU, RemU, ZExt, Trunc, Splat:
		return min(arg(0), most)
	case Select:
		return max(arg(1), arg(2))
	case PopCount, LeadingZeros, TrailingZeros:
		return uint64(v.Type.Bits())
	}
	return most
}

// LowZeros returns a number of low bits that are sure to be clear in v.
func LowZeros(v *Value) int { return lowZeros(v, reach) }

func lowZeros(v *Value, depth int) int {
	if depth == 0 {
		return 0
	}
	return ZerosFrom(v, func(a *Value) int { return lowZeros(a, depth-1) })
}

// ZerosFrom returns the low zeros of v, given those of its arguments.
func ZerosFrom(v *Value, of func(*Value) int) int {
	if n, ok := v.Constant(); ok {
		return bits.TrailingZeros64(uint64(n))
	}
	switch v.Op {
	case Read:
		return int(v.Aux)
	case Local:
		return bits.TrailingZeros64(uint64(v.Aux))
	case Add, Sub, Or, Xor:
		return min(of(v.Args[0]), of(v.Args[1]))
	case Mul:
		return min(of(v.Args[0])+of(v.Args[1]), 64)
	case And:
		return max(of(v.Args[0]), of(v.Args[1]))
	case Shl, Trunc, ZExt, SExt:
		return of(v.Args[0])
	case ShrS, ShrU:
		if n, ok := v.Args[1].Constant(); ok {
			return max(of(v.Args[0])-int(uint64(n)%uint64(v.Type.Bits())), 0)
		}
	case Select:
		return min(of(v.Args[1]), of(v.Args[2]))
	}
	return 0
}

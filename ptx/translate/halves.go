package translate

import "goffload/ptx/ir"

// Halves and bfloat16 are computed as singles, and rounded as they are assigned. A single
// has room enough that rounding twice changes no sum or product.

// decode returns the number of a type that has the given bits.
func decode(bits number, t ptxType) number {
	switch t {
	case "f16":
		return bits.convert(ir.FromHalf, t, 0)
	case "bf16":
		return bits.as(t, bits.to("u32").shl(16).cast("f32").Value)
	}
	return bits.cast(t)
}

// encode returns the bits of a float, and any other number as it is.
func encode(x number) number {
	const nan = 0x7fff
	switch {
	case x.t == "f16":
		return x.convert(ir.ToHalf, "u16", 0).unless(x.isNaN(), nan)
	case x.t == "bf16":
		return x.raw().add(0x7fff).add(x.raw().shr(16).and(1)).shr(16).unless(x.isNaN(), nan).to("u16")
	case x.t.isFloat():
		return x.raw()
	}
	return x
}

var halfFormats = map[ptxType]struct {
	fraction int64
	largest  float64
}{"f16": {10, 0x1.ffcp15}, "bf16": {7, 0x1.fep127}}

// narrow returns the bits of a double as a half, in any rounding.
func narrow(x number, t ptxType, rounding ir.Rounding) number {
	return x.call("goffload_narrow", "u32", x.b.Const(ir.I32, halfFormats[t].fraction), x.b.Const(ir.I32, rounding)).to("u16")
}

// flushHalf takes and returns bits.
func flushHalf(bits number, t ptxType) number {
	exponent := int64(0x7fff) >> halfFormats[t].fraction << halfFormats[t].fraction
	return bits.unless(bits.and(exponent).eq(0), bits.and(0x8000))
}

// sticky takes the rounded sum of x and y. If that is inexact it sets its last bit, and the
// result then rounds to a half as the exact sum would.
func sticky(sum, x, y number) number {
	fromY := sum.sub(x)
	missing := x.sub(sum.sub(fromY)).add(y.sub(fromY))
	overshot := missing.raw().xor(sum.raw()).shr(sum.Type.Bits() - 1)
	return sum.unless(missing.ne(0).and(missing.abs().le(sum.abs())), sum.withRaw(sum.raw().sub(overshot).or(1)))
}

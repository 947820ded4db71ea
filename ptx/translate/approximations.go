package translate

import (
	"math"
	"slices"

	"goffload/ptx/ir"
)

// PTX's approximate instructions, in arithmetic alone. So they have vector forms, and give the same on every processor.

// integral leaves the nearest whole number in a single's low bits when it is added.
const integral = 0x1.8p23

// exponential is 2 to the x, within 0.6 of the last place.
func exponential(x number, ftz bool) number {
	if !ftz {
		return exponentialAsDouble(x)
	}
	const ln2, ln2Rest = 0x1.62e43p-1, -0x1.05c61p-29
	whole := x.add(integral)
	f := x.sub(whole.sub(integral))
	// The first two terms are summed exactly, as head and its error. The others are a minimax fit on [-1/2, 1/2].
	head := f.fma(ln2, 1)
	rest := f.polynomial(0x1.fc2a12p-17, 0x1.4421fp-13, 0x1.5d8b7ep-10, 0x1.3b2a4ap-7, 0x1.c6b08ap-5, 0x1.ebfbep-3, ln2Rest)
	power := head.add(f.fma(rest, f.fma(ln2, f.like(1).sub(head))))
	scaled := x.withRaw(power.raw().add(whole.raw().shl(23)))
	return x.add(math.Inf(1)).unless(x.lt(128), scaled).unless(x.lt(-126), 0)
}

// exponentialAsDouble rounds only once, also to a subnormal result.
func exponentialAsDouble(x number) number {
	x = x.unless(x.lt(-200), -200).unless(x.gt(200), 200)
	whole := x.add(integral)
	series := []float64{1}
	for n := 1; n <= 8; n++ {
		series = slices.Insert(series, 0, series[0]*math.Ln2/float64(n))
	}
	power := toFloat(x.sub(whole.sub(integral)), "f64", ir.Nearest).polynomial(series...)
	return power.mul(whole.raw().add(1023).and(2047).to("u64").shl(52).cast("f64")).convert(ir.FConvert, x.t, ir.Nearest)
}

// logarithm is to the base 2, by the series of atanh on a fraction between the roots of 1/2 and 2.
func logarithm(x number, ftz bool) number {
	if !ftz {
		tiny := x.abs().lt(0x1p-126)
		return logarithm(x.unless(tiny, x.mul(0x1p24)), true).sub(x.like(0).unless(tiny, 24))
	}
	const rootOfHalf, scale = 0x3f3504f3, 2 * math.Log2E
	exponent := x.raw().sub(rootOfHalf).cast("s32").shr(23)
	fraction := x.withRaw(x.raw().sub(exponent.shl(23)))
	s := fraction.sub(1).div(fraction.add(1))
	result := s.fma(s.mul(s).polynomial(scale/9, scale/7, scale/5, scale/3, scale), exponent.convert(ir.FromS, x.t, ir.Nearest))
	return x.unless(x.lt(math.Inf(1)), result).unless(x.lt(0), math.NaN()).unless(x.eq(0), math.Inf(-1))
}

// sine is that of x + phase * pi. Like a GPU's, it loses its digits as x grows.
func sine(x number, phase float64) number {
	const pi, piNext, piLast = 0x1.921fb6p1, -0x1.777a5cp-24, -0x1.ee59dap-49
	whole := x.fma(1/math.Pi, phase).add(integral)
	turns := whole.sub(integral).sub(phase)
	r := turns.fma(-piLast, turns.fma(-piNext, turns.fma(-pi, x)))
	r = r.unless(r.abs().gt(2), 0)
	series := r.mul(r.mul(r).polynomial(1.0/6227020800, -1.0/39916800, 1.0/362880, -1.0/5040, 1.0/120, -1.0/6, 1))
	result := x.withRaw(series.raw().xor(whole.raw().shl(31)))
	if phase == 0 {
		return result.unless(x.eq(0), x)
	}
	return result
}

func hyperbolicTangent(x number) number {
	far := x.like(1).sub(x.like(2).div(exponential(x.abs().mul(2*math.Log2E), true).add(1)))
	return withSign(far, x).unless(x.abs().lt(0.25), x.mul(x.mul(x).polynomial(-17.0/315, 2.0/15, -1.0/3, 1)))
}

// reciprocalRoot corrects a single by a step of Newton's, which leaves it rounded to the nearest.
func reciprocalRoot(x number) number {
	y := x.like(1).div(x.do(ir.Sqrt))
	if x.t == "f64" {
		return y
	}
	root := x.mul(y)
	missing := x.fma(y, root.neg()).neg().fma(y, root.neg().fma(y, 1))
	return y.unless(missing.isNaN().not(), missing.mul(0.5).fma(y, y))
}

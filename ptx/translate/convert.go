package translate

import (
	"slices"

	"goffload/ptx/ir"
)

var integralRoundings = map[string]ir.Rounding{"rni": ir.Nearest, "rzi": ir.TowardZero, "rmi": ir.Downward, "rpi": ir.Upward}

func (in *instruction) convert() {
	switch {
	case in.has("tf32"):
		in.convertTF32()
	case in.has("pack"):
		in.convertAndPack()
	default:
		in.convertOne()
	}
}

// convertAndPack clamps two integers to a few bits each. The rest of the word comes from a third.
func (in *instruction) convertAndPack() {
	in.need("sat")
	t := in.needType(types{"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"})
	in.need("s32")
	bits, word := t.bits(), in.constant(0, "u32")
	if bits < 16 {
		in.arity(4)
		word = in.source(3, in.needType(types{"b32"}))
	} else {
		in.arity(3)
	}
	low, high := t.limits()
	for i := range 2 {
		word = word.shl(bits).or(in.source(1+i, "s32").clamp(low, int64(high)).and(1<<bits - 1))
	}
	in.result(word)
}

func (in *instruction) convertOne() {
	in.arity(2)
	to, from := in.needType(convertible), in.needType(convertible)
	mode := in.takeFloatMode(from)
	x := in.input(floatMode{ftz: mode.ftz && from == "f32"}, 1, from) // cvt flushes only singles
	if mode.ftz = mode.ftz && to == "f32"; from == "f64" || to == "bf16" {
		in.Flags = 0
	}
	if rounding := in.take("rni", "rzi", "rmi", "rpi"); rounding != "" && from.isFloat() && (rounding != "rzi" || to.isFloat()) {
		x = x.convert(ir.Round, from, integralRoundings[rounding])
	}
	switch {
	case to.isHalf():
		in.output(mode, in.toHalf(x, to, mode.rounding))
	case to.isFloat():
		in.output(mode, toFloat(x, to, mode.rounding))
	case from.isFloat():
		in.Flags = ir.Flushing
		in.result(toInteger(x, to))
	case mode.sat:
		in.result(saturate(x, to))
	default:
		in.result(x.to(to))
	}
}

func toFloat(x number, t ptxType, rounding ir.Rounding) number {
	switch {
	case x.Type == t.computed():
		return x.as(t, x.Value)
	case x.t.bits() < 32 && !x.t.isFloat():
		return x.to("s32").convert(ir.FromS, t, ir.Nearest)
	case t == "f64" && x.t.bits() < 64: // it is exact
		rounding = ir.Nearest
	}
	result := x.convert(x.choose(ir.FConvert, ir.FromS, ir.FromU), t, rounding)
	if x.t[0] == 'u' && rounding == ir.Downward { // a processor may subtract to convert, and so round zero down to minus zero
		return result.abs()
	}
	return result
}

// toHalf leaves the rounding to the assignment where that would be the only one.
func (in *instruction) toHalf(x number, t ptxType, rounding ir.Rounding) number {
	switch {
	case rounding == ir.Nearest && (x.Type == ir.F32 || x.t.bits() <= 16 || t == "f16" && !x.t.isFloat()):
		x = toFloat(x, "f32", ir.Nearest)
	case x.t.bits() == 64 && !x.t.isFloat():
		upper, lower := toFloat(x.shr(32), "f64", ir.Nearest).mul(0x1p32), toFloat(x.to("u32"), "f64", ir.Nearest)
		x = sticky(upper.add(lower), upper, lower)
	default:
		x = toFloat(x, "f64", ir.Nearest)
	}
	if largest := halfFormats[t].largest; in.has("satfinite") {
		x = x.unless(x.gt(largest), largest).unless(x.lt(-largest), -largest)
	}
	if x.t == "f64" {
		return decode(narrow(x, t, rounding), t)
	}
	return x.as(t, x.Value)
}

// toInteger rounds towards zero, and clamps to the range of the type.
func toInteger(x number, t ptxType) number {
	low, high := t.limits()
	var nan int64
	if x.t == "f64" || t.bits() == 64 {
		nan = 1 << (t.bits() - 1)
	}
	var result number
	switch {
	case t.bits() < 32:
		result = x.convert(ir.ToS, "s32", 0).to(t)
	case t.isSigned():
		result = x.convert(ir.ToS, t, 0)
	default:
		result = x.convert(ir.ToU, t, 0)
	}
	return result.unless(x.ge(float64(high)), int64(high)).unless(x.le(float64(low)), low).unless(x.isNaN(), nan)
}

// fp8Fractions are the bits of fraction in the pairs of 8-bit floats.
var fp8Fractions = map[string]int64{"e4m3x2": 3, "e5m2x2": 2}

func (in *instruction) convertsFP8() bool {
	return in.Opcode == "cvt" && slices.ContainsFunc(in.left, func(m string) bool { return fp8Fractions[m] != 0 })
}

func (in *instruction) convertFP8() {
	in.need("rn")
	narrows := in.has("satfinite")
	fraction, other := fp8Fractions[in.need("e4m3x2", "e5m2x2")], in.need("f32", "f16x2")
	var upper, lower number
	switch {
	case narrows && other == "f32":
		in.arity(3)
		upper, lower = in.source(1, "f32"), in.source(2, "f32")
	case narrows:
		in.arity(2)
		upper, lower = decode(in.source(1, "u32").shr(16).to("u16"), "f16"), decode(in.source(1, "u16"), "f16")
	case other == "f16x2":
		in.arity(2)
		pair := in.source(1, "u16")
		in.result(widenFP8(pair.shr(8), fraction).to("u32").shl(16).or(widenFP8(pair.and(255), fraction).to("u32")))
		return
	default:
		in.refuse()
	}
	narrowed := func(x number) number { return x.call("goffload_narrow_fp8", "u32", in.Const(ir.I32, fraction)) }
	in.result(narrowed(upper).shl(8).or(narrowed(lower)).to("u16"))
}

// widenFP8 returns the bits of a half. With 3 bits of fraction there is no infinity.
func widenFP8(bits number, fraction int64) number {
	if fraction == 2 {
		return encode(decode(bits.shl(8), "f16"))
	}
	moved := bits.and(0x80).shl(8).or(bits.and(0x7f).shl(7))
	return encode(decode(moved, "f16").mul(0x1p8)).unless(bits.and(0x7f).eq(0x7f), 0x7fff)
}

package lower

import "fmt"

// integralRoundings are the libm functions behind cvt's roundings to an integer.
var integralRoundings = map[string]string{"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}

func (in *instruction) convert() {
	in.arity(2)
	to, from := in.needType(convertible), in.needType(convertible)
	mode := in.takeFloatMode()
	value := in.source(1, from)
	if from == "f32" { // cvt flushes only singles
		value = mode.flush(from, value)
	}
	mode.ftz = mode.ftz && to == "f32"
	if rounding := in.take("rni", "rzi", "rmi", "rpi"); rounding != "" && (rounding != "rzi" || to.isFloat()) { // a cast does that
		value = fmt.Sprintf("__builtin_%s%s(%s)", integralRoundings[rounding], from.mathSuffix(), value)
	}
	if to.isHalf() && !from.isFloat() && from.bits() == 64 {
		value = fmt.Sprintf("sticky_sum((f64)(%[1]s >> 32) * 0x1p32, (u32)%[1]s)", value)
	}
	if to.isHalf() && in.has("satfinite") {
		value = fmt.Sprintf("finite_%s(%s)", to, value)
	}
	if to.isFloat() {
		in.compute(mode, to, []typed{{from, value}}, func(x []string) string { return "(" + to.c() + ")" + x[0] })
		return
	}
	low, high := to.limits()
	switch {
	case from.isFloat():
		nan := "0"
		if from == "f64" || to.bits() == 64 {
			nan = fmt.Sprintf("1ull << %d", to.bits()-1)
		}
		in.scoped(func() {
			in.emit("%s x = %s;", from, value)
			in.result(to, fmt.Sprintf("CLAMP_FLOAT(%s, x, %s, %s, %s)", to, low, high, nan))
		})
	case mode.sat:
		in.result(to, fmt.Sprintf("clamp(%s, %s, %s)", value, low, high))
	default:
		in.result(to, value)
	}
}

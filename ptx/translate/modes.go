package translate

import "goffload/ptx/ir"

// A floatMode holds the modifiers that floating-point instructions share.
type floatMode struct {
	rounding       ir.Rounding
	ftz, sat, relu bool
}

var roundings = map[string]ir.Rounding{"rz": ir.TowardZero, "rm": ir.Downward, "rp": ir.Upward}

func (in *instruction) takeFloatMode(t ptxType) floatMode {
	return floatMode{roundings[in.take("rn", "rz", "rm", "rp")], in.takeFlush(t), in.has("sat"), in.has("relu")}
}

// takeFlush also tells the builder whether the instruction could run on a processor that flushes.
func (in *instruction) takeFlush(t ptxType) bool {
	ftz := in.has("ftz")
	if ftz || t == "f16" { // no half is a subnormal single
		in.Flags = ir.Flushing
	}
	return ftz
}

// input returns operand i, flushed if the mode says so.
func (in *instruction) input(mode floatMode, i int, t ptxType) number {
	switch {
	case !mode.ftz || !t.isFloat():
		return in.source(i, t)
	case t.isHalf():
		return decode(flushHalf(in.bits(in.Operands[i], t), t), t)
	}
	return in.source(i, t).do(ir.Flush)
}

// output assigns a result under a mode.
func (in *instruction) output(mode floatMode, x number) {
	if mode.sat && x.t.isFloat() {
		x = x.do(ir.Saturate)
	}
	if mode.relu {
		x = x.unless(x.le(0), 0)
	}
	switch {
	case !mode.ftz || !x.t.isFloat():
	case x.t.isHalf():
		x = flushHalf(encode(x), x.t)
	default:
		x = x.do(ir.Flush)
	}
	in.result(x)
}

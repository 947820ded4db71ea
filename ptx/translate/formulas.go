package translate

import (
	"math"
	"slices"
	"strings"
	"sync"

	"goffload/ptx/ir"
)

// A formula is an instruction that computes one value from others.
type formula struct {
	// mnemonic leaves out the type and, for floats, rounding, ftz, sat and relu.
	mnemonic string
	types    types
	// signature gives the types of the sources: T is the instruction's type, U its unsigned twin and W twice as wide.
	signature string
	compute   func(sources) number
}

type sources struct {
	a, b, c, d number
	rounding   ir.Rounding
	ftz        bool
}

// rounded is the formula of an operation that takes the instruction's rounding.
func rounded(op ir.Op) func(sources) number {
	return func(s sources) number {
		args := slices.DeleteFunc([]*ir.Value{s.a.Value, s.b.Value, s.c.Value}, func(v *ir.Value) bool { return v == nil })
		return s.a.with(s.a.b.New(ir.Value{Op: op, Type: s.a.Type, Imm: s.rounding, Args: args}))
	}
}

func reciprocal(s sources) number {
	return rounded(ir.FDiv)(sources{a: s.a.like(1), b: s.a, rounding: s.rounding})
}

func permuteAs(selectors uint64) func(sources) number {
	return func(s sources) number {
		return permute(s.a, s.b, s.a.to("u64").like(int64(selectors)).shr(s.c.and(3).mul(16)).to("u32"))
	}
}

func dotAs(width, from int, second ptxType) func(sources) number {
	return func(s sources) number { return dot(s.a, width, s.b.shr(from).to(second)).add(s.c) }
}

// formulas is a function so that a command which lowers nothing does not build the table.
func formulas() []formula {
	b32, s32 := types{"b32"}, types{"s32"}
	logical := slices.Concat(predicate, untyped)
	return []formula{
		{"neg", slices.Concat(signed, reals), "T", func(s sources) number { return s.a.neg() }},
		{"abs", slices.Concat(signed, reals), "T", func(s sources) number { return s.a.abs() }},
		{"min", slices.Concat(integers, reals), "T T", func(s sources) number { return s.a.min(s.b) }},
		{"max", slices.Concat(integers, reals), "T T", func(s sources) number { return s.a.max(s.b) }},
		{"selp", values, "T T pred", func(s sources) number { return s.b.unless(s.c, s.a) }},

		// Integers.
		{"add", integers, "T T", func(s sources) number { return s.a.add(s.b) }},
		{"sub", integers, "T T", func(s sources) number { return s.a.sub(s.b) }},
		{"add.sat", s32, "T T", func(s sources) number { return saturate(s.a.to("s64").add(s.b.to("s64")), "s32") }},
		{"sub.sat", s32, "T T", func(s sources) number { return saturate(s.a.to("s64").sub(s.b.to("s64")), "s32") }},
		{"mul.lo", integers, "T T", func(s sources) number { return s.a.mul(s.b) }},
		{"mul.hi", integers, "T T", func(s sources) number { return high(s.a, s.b) }},
		{"mul.wide", types{"u16", "s16", "u32", "s32"}, "T T", func(s sources) number { return wide(s.a, s.b) }},
		{"mad.lo", integers, "T T T", func(s sources) number { return s.a.mul(s.b).add(s.c) }},
		{"mad.hi", integers, "T T T", func(s sources) number { return high(s.a, s.b).add(s.c) }},
		{"mad.wide", types{"u16", "s16", "u32", "s32"}, "T T W", func(s sources) number { return wide(s.a, s.b).add(s.c) }},
		{"mad.hi.sat", s32, "T T T", func(s sources) number { return saturate(high(s.a, s.b).to("s64").add(s.c.to("s64")), "s32") }},
		{"mul24.lo", int32s, "T T", func(s sources) number { return low24(s.a).mul(low24(s.b)) }},
		{"mul24.hi", int32s, "T T", func(s sources) number { return high24(s.a, s.b) }},
		{"mad24.lo", int32s, "T T T", func(s sources) number { return low24(s.a).mul(low24(s.b)).add(s.c) }},
		{"mad24.hi", int32s, "T T T", func(s sources) number { return high24(s.a, s.b).add(s.c) }},
		// T is the first of two types.
		{"dp4a.u32", int32s, "T U U", dotAs(8, 0, "u32")},
		{"dp4a.s32", int32s, "T U U", dotAs(8, 0, "s32")},
		{"dp2a.lo.u32", int32s, "T U U", dotAs(16, 0, "u32")},
		{"dp2a.lo.s32", int32s, "T U U", dotAs(16, 0, "s32")},
		{"dp2a.hi.u32", int32s, "T U U", dotAs(16, 16, "u32")},
		{"dp2a.hi.s32", int32s, "T U U", dotAs(16, 16, "s32")},
		{"sad", integers, "T T T", func(s sources) number { return s.a.max(s.b).sub(s.a.min(s.b)).add(s.c) }},
		{"div", integers, "T T", func(s sources) number { return divide(s.a, s.b, ir.DivS, ir.DivU) }},
		{"rem", integers, "T T", func(s sources) number { return divide(s.a, s.b, ir.RemS, ir.RemU) }},
		{"min.relu", signed, "T T", func(s sources) number { return s.a.min(s.b).max(0) }},
		{"max.relu", signed, "T T", func(s sources) number { return s.a.max(s.b).max(0) }},

		// Bits.
		{"and", logical, "T T", func(s sources) number { return s.a.and(s.b) }},
		{"or", logical, "T T", func(s sources) number { return s.a.or(s.b) }},
		{"xor", logical, "T T", func(s sources) number { return s.a.xor(s.b) }},
		{"not", logical, "T", func(s sources) number { return s.a.not() }},
		{"cnot", untyped, "T", func(s sources) number { return s.a.eq(0).to(s.a.t) }},
		{"lop3", b32, "T T T u8", func(s sources) number { return truthTable(s.d, s.a, s.b, s.c) }},
		{"shl", untyped, "T u32", func(s sources) number { return shiftLeft(s.a, s.b) }},
		{"shr", slices.Concat(untyped, integers), "T u32", func(s sources) number { return shiftRight(s.a, s.b) }},
		{"shf.l.wrap", b32, "T T T", func(s sources) number { return funnel(s.a, s.b, s.c.like(32).sub(s.c.and(31))) }},
		{"shf.r.wrap", b32, "T T T", func(s sources) number { return funnel(s.a, s.b, s.c.and(31)) }},
		{"shf.l.clamp", b32, "T T T", func(s sources) number { return funnel(s.a, s.b, s.c.like(32).sub(s.c.min(32))) }},
		{"shf.r.clamp", b32, "T T T", func(s sources) number { return funnel(s.a, s.b, s.c.min(32)) }},
		{"popc", words, "T", func(s sources) number { return s.a.do(ir.PopCount).to("u32") }},
		{"clz", words, "T", func(s sources) number { return s.a.do(ir.LeadingZeros).to("u32") }},
		{"brev", words, "T", func(s sources) number { return s.a.do(ir.Reverse) }},
		{"bfind", longs, "T", func(s sources) number { return signBits(s.a).neg().add(s.a.t.bits() - 1) }},
		{"bfind.shiftamt", longs, "T", func(s sources) number { return signBits(s.a).unless(signBits(s.a).eq(s.a.t.bits()), -1) }},
		{"bfe", longs, "T u32 u32", func(s sources) number { return extract(s.a, s.b.and(255), s.c.and(255)) }},
		{"bfi", words, "T T u32 u32", func(s sources) number { return insert(s.a, s.b, s.c.and(255), s.d.and(255)) }},
		{"szext.wrap", int32s, "T u32", func(s sources) number { return extract(s.a, s.b.like(0), s.b.and(31)) }},
		{"szext.clamp", int32s, "T u32", func(s sources) number { return extract(s.a, s.b.like(0), s.b.min(32)) }},
		{"bmsk.wrap", b32, "T T", func(s sources) number { return lowBits(s.a, s.b.and(31)).shl(s.a.and(31)) }},
		{"bmsk.clamp", b32, "T T", func(s sources) number { return shiftLeft(lowBits(s.a, s.b), s.a) }},
		{"prmt", b32, "T T T", func(s sources) number { return permute(s.a, s.b, s.c) }},
		{"prmt.f4e", b32, "T T T", permuteAs(0x6543543243213210)},
		{"prmt.b4e", b32, "T T T", permuteAs(0x0123701267015670)},
		{"prmt.rc8", b32, "T T T", permuteAs(0x3333222211110000)},
		{"prmt.ecl", b32, "T T T", permuteAs(0x3333322232113210)},
		{"prmt.ecr", b32, "T T T", permuteAs(0x3210221011100000)},
		{"prmt.rc16", b32, "T T T", permuteAs(0x3232101032321010)},
		{"fns", b32, "T T T", func(s sources) number { return s.a.call("goffload_find_nth_set", "u32", s.b.Value, s.c.Value) }},

		// Floats.
		{"add", reals, "T T", rounded(ir.FAdd)},
		{"sub", reals, "T T", rounded(ir.FSub)},
		{"mul", reals, "T T", rounded(ir.FMul)},
		{"fma", floats, "T T T", rounded(ir.FMA)},
		{"mad", floats, "T T T", rounded(ir.FMA)},
		{"fma", halves, "T T T", func(s sources) number { return sticky(s.a.fma(s.b, s.c), s.a.mul(s.b), s.c) }},
		{"div", floats, "T T", rounded(ir.FDiv)},
		{"div.full", f32, "T T", rounded(ir.FDiv)},
		{"div.approx", f32, "T T", func(s sources) number {
			return s.a.div(s.b.unless(s.b.abs().gt(0x1p126), s.b.mul(0x1p126))) // it gives zero for so large a divisor
		}},
		{"rcp", floats, "T", reciprocal},
		{"rcp.approx", floats, "T", reciprocal},
		{"sqrt", floats, "T", rounded(ir.Sqrt)},
		{"sqrt.approx", f32, "T", rounded(ir.Sqrt)},
		{"rsqrt.approx", floats, "T", func(s sources) number { return reciprocalRoot(s.a) }},
		{"sin.approx", f32, "T", func(s sources) number { return sine(s.a, 0) }},
		{"cos.approx", f32, "T", func(s sources) number { return sine(s.a, 0.5) }},
		{"tanh.approx", shortReals, "T", func(s sources) number { return hyperbolicTangent(s.a) }},
		{"lg2.approx", f32, "T", func(s sources) number { return logarithm(s.a, s.ftz) }},
		{"ex2.approx", shortReals, "T", func(s sources) number { return exponential(s.a, s.ftz) }},
		{"copysign", floats, "T T", func(s sources) number { return withSign(s.b, s.a) }},
		{"min.NaN", shortReals, "T T", func(s sources) number { return orNaN(s.a.min(s.b), s) }},
		{"max.NaN", shortReals, "T T", func(s sources) number { return orNaN(s.a.max(s.b), s) }},
		{"testp.finite", floats, "T", func(s sources) number { return s.a.abs().lt(math.Inf(1)) }},
		{"testp.infinite", floats, "T", func(s sources) number { return s.a.abs().eq(math.Inf(1)) }},
		{"testp.number", floats, "T", func(s sources) number { return s.a.isNaN().not() }},
		{"testp.notanumber", floats, "T", func(s sources) number { return s.a.isNaN() }},
		{"testp.normal", floats, "T", func(s sources) number { return s.a.abs().lt(math.Inf(1)).and(s.a.do(ir.Flush).eq(s.a)) }},
		{"testp.subnormal", floats, "T", func(s sources) number { return s.a.do(ir.Flush).ne(s.a) }},
	}
}

func withSign(magnitude, sign number) number {
	return sign.withRaw(magnitude.abs().raw().or(sign.raw().xor(sign.abs().raw())))
}

func orNaN(x number, s sources) number {
	return x.unless(s.a.do(ir.Unordered, s.b), x.like(int64(0x7fffffff)))
}

var formulasByMnemonic = sync.OnceValue(func() map[string]formula {
	index := map[string]formula{}
	for _, f := range formulas() {
		for _, t := range f.types {
			index[f.mnemonic+"."+t] = f
		}
	}
	return index
})

var operandTypes = slices.Concat(predicate, values, halves)

func (in *instruction) formula() {
	if in.Opcode == "addc" || in.Opcode == "subc" || in.Opcode == "madc" || slices.Contains(in.left, "cc") {
		in.carryChain()
		return
	}
	t := in.needType(operandTypes)
	var mode floatMode
	if t.isFloat() {
		mode = in.takeFloatMode(t)
	}
	f, ok := formulasByMnemonic()[strings.Join(slices.Concat([]string{in.Opcode}, in.left, []string{string(t)}), ".")]
	if !ok || t.isHalf() && mode.rounding != ir.Nearest {
		in.refuse()
	}
	signature := strings.Fields(f.signature)
	in.left = nil
	in.arity(1 + len(signature))
	var x [4]number
	for i, name := range signature {
		as := ptxType(name)
		switch name {
		case "T":
			as = t
		case "U":
			as = t.unsigned()
		case "W":
			as = t.wide()
		}
		x[i] = in.input(mode, 1+i, as)
	}
	in.output(mode, f.compute(sources{x[0], x[1], x[2], x[3], mode.rounding, mode.ftz}))
}

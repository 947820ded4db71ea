package translate

import (
	"strings"

	"goffload/ptx/ir"
)

func high(x, y number) number   { return x.do(x.choose(0, ir.MulHiS, ir.MulHiU), y) }
func wide(x, y number) number   { return x.to(x.t.wide()).mul(y.to(x.t.wide())) }
func high24(x, y number) number { return wide(low24(x), low24(y)).shr(16).to(x.t) }

func low24(x number) number {
	if ir.Bound(x.Value) < 1<<23 {
		return x
	}
	return x.shl(8).shr(8)
}

// saturate converts an integer to the nearest of another type.
func saturate(x number, t ptxType) number {
	low, high := t.limits()
	ownLow, ownHigh := x.t.limits()
	if low > ownLow {
		x = x.max(low)
	}
	if high < ownHigh {
		x = x.min(int64(high))
	}
	return x.to(t)
}

// divide must not trap, though PTX leaves open what a division by zero gives.
func divide(x, y number, signed, unsigned ir.Op) number {
	if x.t.bits() == 16 {
		return divide(x.to(x.t.wide()), y.to(x.t.wide()), signed, unsigned).to(x.t)
	}
	isZero := y.eq(0)
	traps := isZero
	if low, _ := x.t.limits(); x.t.isSigned() {
		traps = traps.or(y.eq(-1).and(x.eq(low)))
	}
	return x.do(x.choose(0, signed, unsigned), y.unless(traps, 1)).unless(isZero, -1)
}

// The shifts take a count of 32 bits, which may be past the width.
func shiftLeft(x, count number) number {
	return x.shl(count.and(x.t.bits()-1)).unless(count.ge(x.t.bits()), 0)
}

func shiftRight(x, count number) number {
	if x.t.isSigned() {
		return x.shr(count.min(x.t.bits() - 1))
	}
	return x.shr(count.and(x.t.bits()-1)).unless(count.ge(x.t.bits()), 0)
}

// funnel shifts two joined words right, by up to 32.
func funnel(low, high, count number) number {
	return shiftRight(low, count).or(shiftLeft(high, count.like(32).sub(count)))
}

func lowBits(like, count number) number { return shiftLeft(like.like(-1), count).not() }

// signBits counts the high bits that only repeat the sign.
func signBits(x number) number {
	if x.t.isSigned() {
		x = x.xor(x.shr(x.t.bits() - 1))
	}
	return x.do(ir.LeadingZeros).to("u32")
}

func extract(x, at, length number) number {
	if !x.t.isSigned() {
		return shiftRight(x, at).and(lowBits(x, length))
	}
	spare := length.like(x.t.bits()).sub(length.min(x.t.bits()))
	return shiftRight(shiftLeft(shiftRight(x, at), spare), spare)
}

func insert(x, into, at, length number) number {
	field := shiftLeft(lowBits(x, length), at)
	return into.and(field.not()).or(shiftLeft(x, at).and(field))
}

// part returns the bits of a word from a constant place, extended by its sign.
func part(x number, at, width int) number {
	if x.t.isSigned() {
		return x.shl(32 - at - width).shr(32 - width)
	}
	return x.shr(at).and(1<<width - 1)
}

// dot multiplies the parts of x with the low bytes of y.
func dot(x number, width int, y number) number {
	if signs := map[bool]int64{true: 1}; width == 8 {
		return x.with(x.b.New(ir.Value{Op: ir.Dot, Type: ir.I32, Imm: signs[x.t.isSigned()] + 2*signs[y.t.isSigned()], Args: []*ir.Value{x.Value, y.Value}}))
	}
	sum := x.like(0)
	for i := range 32 / width {
		sum = sum.add(part(x, i*width, width).mul(part(y, 8*i, 8)))
	}
	return sum
}

func permute(x, y, selectors number) number {
	result := x.like(0)
	for i := range 4 {
		selector := selectors.shr(4 * i)
		chosen := x.unless(selector.and(4).ne(0), y).shr(selector.and(3).mul(8))
		sign := chosen.shr(7).and(1).neg()
		result = result.or(chosen.unless(selector.and(8).ne(0), sign).and(255).shl(8 * i))
	}
	return result
}

// truthTable takes a bit of the table for each combination of the inputs, the first of which counts the most.
func truthTable(table number, inputs ...number) number {
	if len(inputs) == 0 {
		return table.and(1).to("b32").neg()
	}
	clear, set := truthTable(table, inputs[1:]...), truthTable(table.shr(1<<(len(inputs)-1)), inputs[1:]...)
	return clear.xor(inputs[0].and(clear.xor(set)))
}

// carryChain is add, sub and mad with a carry in or out. As in the hardware, a subtraction
// sets the carry if it did not borrow; nvcc's own code adds that.
func (in *instruction) carryChain() {
	t, sets := in.needType(longs), in.has("cc")
	name, takes := strings.CutSuffix(in.Opcode, "c")
	var x, y number
	switch name {
	case "add", "sub":
		in.arity(3)
		x, y = in.source(1, t.unsigned()), in.source(2, t.unsigned())
	case "mad":
		in.arity(4)
		x, y = in.source(1, t).mul(in.source(2, t)), in.source(3, t.unsigned())
		if in.need("lo", "hi") == "hi" {
			x = high(in.source(1, t), in.source(2, t))
		}
	default:
		in.refuse()
	}
	carry := in.constant(0, "pred")
	if name == "sub" {
		y, carry = y.not(), carry.not()
	}
	if takes {
		carry = carry.with(in.Get(in.carry.Variable))
	}
	partial := y.add(x)
	sum := partial.add(carry.to(y.t))
	if in.result(sum); sets {
		in.Set(in.carry.Variable, partial.lt(y).or(sum.lt(partial)).Value)
	}
}

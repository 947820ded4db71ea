package translate

import "goffload/ptx/ir"

// A number is a value with a PTX type, which chooses among the operations for
// floats, signed and unsigned integers. Where a method takes any, that is a number or a Go constant.
type number struct {
	*ir.Value
	b *ir.Builder
	t ptxType
}

func (x number) with(v *ir.Value) number          { return number{v, x.b, x.t} }
func (x number) as(t ptxType, v *ir.Value) number { return number{v, x.b, t} }

// like returns an operand of x's type.
func (x number) like(y any) number {
	switch y := y.(type) {
	case int:
		if x.t.isFloat() {
			return x.like(float64(y))
		}
		return x.like(int64(y))
	case int64:
		return x.with(x.b.Const(x.Type, y))
	case float64:
		return x.with(x.b.Float(x.Type, y))
	}
	return y.(number)
}

func (x number) do(op ir.Op, others ...any) number {
	args := []*ir.Value{x.Value}
	for _, y := range others {
		args = append(args, x.like(y).Value)
	}
	result := x.with(x.b.Do(op, args...))
	if result.Type == ir.Bool {
		result.t = "pred"
	}
	return result
}

func (x number) choose(float, signed, unsigned ir.Op) ir.Op {
	switch {
	case x.t.isFloat():
		return float
	case x.t.isSigned():
		return signed
	}
	return unsigned
}

func (x number) add(y any) number      { return x.do(x.choose(ir.FAdd, ir.Add, ir.Add), y) }
func (x number) sub(y any) number      { return x.do(x.choose(ir.FSub, ir.Sub, ir.Sub), y) }
func (x number) mul(y any) number      { return x.do(x.choose(ir.FMul, ir.Mul, ir.Mul), y) }
func (x number) div(y any) number      { return x.do(x.choose(ir.FDiv, ir.DivS, ir.DivU), y) }
func (x number) min(y any) number      { return x.do(x.choose(ir.FMin, ir.MinS, ir.MinU), y) }
func (x number) max(y any) number      { return x.do(x.choose(ir.FMax, ir.MaxS, ir.MaxU), y) }
func (x number) eq(y any) number       { return x.do(x.choose(ir.FEq, ir.Eq, ir.Eq), y) }
func (x number) lt(y any) number       { return x.do(x.choose(ir.FLt, ir.LtS, ir.LtU), y) }
func (x number) gt(y any) number       { return x.like(y).lt(x) }
func (x number) ge(y any) number       { return x.like(y).le(x) }
func (x number) fma(y, z any) number   { return x.do(ir.FMA, y, z) }
func (x number) and(y any) number      { return x.do(ir.And, y) }
func (x number) or(y any) number       { return x.do(ir.Or, y) }
func (x number) xor(y any) number      { return x.do(ir.Xor, y) }
func (x number) not() number           { return x.xor(-1) }
func (x number) shl(y any) number      { return x.do(ir.Shl, x.like(y).to(x.t)) }
func (x number) shr(y any) number      { return x.do(x.choose(0, ir.ShrS, ir.ShrU), x.like(y).to(x.t)) }
func (x number) isNaN() number         { return x.do(ir.Unordered, x) }
func (x number) clamp(y, z any) number { return x.max(y).min(z) }

func (x number) le(y any) number {
	if x.t.isFloat() {
		return x.do(ir.FLe, y)
	}
	return x.gt(y).not()
}

func (x number) ne(y any) number {
	if x.t.isFloat() {
		return x.do(ir.FNe, y)
	}
	return x.eq(y).not()
}

func (x number) neg() number {
	if x.t.isFloat() {
		return x.do(ir.FNeg)
	}
	return x.like(0).sub(x)
}

func (x number) abs() number {
	if x.t.isFloat() {
		return x.do(ir.FAbs)
	}
	return x.max(x.neg())
}

// unless returns y where the condition holds, and x elsewhere.
func (x number) unless(condition number, y any) number {
	return x.with(x.b.Do(ir.Select, condition.Value, x.like(y).Value, x.Value))
}

// to truncates an integer, or extends it by its own sign.
func (x number) to(t ptxType) number {
	return x.as(t, x.b.Resize(x.choose(0, ir.SExt, ir.ZExt), t.stored(), x.Value))
}

// cast takes the same bits as another type, which is not a half.
func (x number) cast(t ptxType) number {
	return x.as(t, x.b.Convert(ir.Bitcast, t.computed(), x.Value))
}

// raw returns the bits in which x is computed.
func (x number) raw() number { return x.cast(ptxType("u").sized(x.Type.Bits())) }

// withRaw returns the number of x's type that has those bits.
func (x number) withRaw(bits number) number {
	return x.with(x.b.Convert(ir.Bitcast, x.Type, bits.Value))
}

// convert applies a conversion of the IR's.
func (x number) convert(op ir.Op, t ptxType, rounding ir.Rounding) number {
	return x.as(t, x.b.New(ir.Value{Op: op, Type: t.computed().Like(x.Type), Imm: rounding, Args: []*ir.Value{x.Value}}))
}

// call calls a pure function of C, on x and others.
func (x number) call(name string, result ptxType, others ...*ir.Value) number {
	args := append([]*ir.Value{x.Value}, others...)
	return x.as(result, x.b.New(ir.Value{Op: ir.Call, Type: result.computed(), Flags: ir.Bare | ir.Invariant, Name: name, Args: args}))
}

// polynomial takes the coefficients from the highest power down.
func (x number) polynomial(coefficients ...float64) number {
	sum := x.like(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = sum.fma(x, c)
	}
	return sum
}

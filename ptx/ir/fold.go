package ir

import (
	"math"
	"math/bits"
)

// Evaluate returns the result of v's operation on integers, for one lane of constant arguments.
func Evaluate(v *Value, args ...int64) (result int64, ok bool) {
	from := v.Args[0].Type
	if v.Type.Element() == I128 || from.Element() == I128 {
		return 0, false
	}
	x, y := args[0], args[len(args)-1]
	ux, uy, width := from.Unsigned(x), from.Unsigned(y), uint64(from.Bits())
	if DivS <= v.Op && v.Op <= RemU && y == 0 {
		return 0, false
	}
	pick := func(condition bool, then, otherwise int64) int64 {
		if condition {
			return then
		}
		return otherwise
	}
	switch v.Op {
	case Add:
		result = x + y
	case Sub:
		result = x - y
	case Mul:
		result = x * y
	case And:
		result = x & y
	case Or:
		result = x | y
	case Xor:
		result = x ^ y
	case MinS:
		result = min(x, y)
	case MaxS:
		result = max(x, y)
	case MinU:
		result = int64(min(ux, uy))
	case MaxU:
		result = int64(max(ux, uy))
	case Eq:
		result = pick(x == y, 1, 0)
	case LtS:
		result = pick(x < y, 1, 0)
	case LtU:
		result = pick(ux < uy, 1, 0)
	case DivS:
		result = x / y
	case RemS:
		result = x % y
	case DivU:
		result = int64(ux / uy)
	case RemU:
		result = int64(ux % uy)
	case Shl:
		result = x << (uy % width)
	case ShrS:
		result = x >> (uy % width)
	case ShrU:
		result = int64(ux >> (uy % width))
	case PopCount:
		result = int64(bits.OnesCount64(ux))
	case Select:
		result = pick(x != 0, args[1], y)
	case ZExt:
		result = int64(ux)
	case Trunc, SExt, Bitcast:
		result = x
	default:
		return 0, false
	}
	return v.Type.Wrap(result), true
}

// fold returns a simpler value with the result of v, or nil.
func (b *Builder) fold(v *Value) *Value {
	switch {
	case v.Op == Splat && v.Args[0].Op == Const:
		return b.Const(v.Type, v.Args[0].Imm)
	case v.Op == Unpack && v.Args[0].Op == Const:
		lanes := make([]int64, v.Type.Lanes())
		for i := range lanes {
			lanes[i] = v.Args[0].Imm >> i
		}
		return b.Consts(Bool, lanes)
	case v.Op == Extract && v.Args[0].Op == Splat:
		return v.Args[0].Args[0]
	case !v.Op.IsArithmetic():
		return nil
	}
	var numbers [3]int64
	all := true
	for i, a := range v.Args {
		n, ok := a.Constant()
		numbers[i], all = n, all && ok
	}
	if all {
		if result, ok := Evaluate(v, numbers[:len(v.Args)]...); ok {
			return b.Const(v.Type, result)
		}
	}
	switch {
	case v.Op > Bitcast:
		return b.foldFloat(v)
	case v.Op >= Trunc:
		return b.foldConversion(v)
	case v.Op == Select:
		return b.foldSelect(v)
	case len(v.Args) == 1 || v.Args[0].Type.Element() == I128:
		return nil
	}
	if n, ok := v.Args[1].Constant(); ok {
		if folded := b.foldWith(v, n); folded != nil {
			return folded
		}
	}
	return b.foldBinary(v)
}

// foldWith is for an operation whose second argument is the constant n.
func (b *Builder) foldWith(v *Value, n int64) *Value {
	x, t, u := v.Args[0], v.Args[0].Type, v.Args[0].Type.Unsigned(n)
	isPower := u != 0 && u&(u-1) == 0
	switch op := v.Op; {
	case n == 0 && (op == Add || op == Or || op == Xor || op == ShrS || op == ShrU), n == -1 && op == And, n == 1 && (op == Mul || op == DivS):
		return x
	case n == 0 && (op == Mul || op == And), n == -1 && op == Or:
		return v.Args[1]
	case op == Sub:
		return b.With(Add, x, -n)
	case op == Shl:
		return b.With(Mul, x, 1<<(u%uint64(t.Bits())))
	case op == DivU && isPower:
		return b.With(ShrU, x, int64(bits.TrailingZeros64(u)))
	case op == RemU && isPower:
		return b.With(And, x, n-1)
	case op == x.Op && (op == Add || op == Mul || op == And || op == Xor) && x.Args[1].Op == Const:
		return b.Do(op, x.Args[0], b.Do(op, x.Args[1], v.Args[1]))
	case (op == Or || op == And) && t.Element() != Bool && bits.Len64(u) <= LowZeros(x):
		if op == And {
			return b.Const(t, 0)
		}
		return b.With(Add, x, n)
	case op == And && u&(u+1) == 0 && Bound(x) <= u:
		return x
	case op == ShrU && Bound(x)>>(u%64) == 0:
		return b.Const(t, 0)
	case op == ShrU && x.Op == Or: // these two take apart what was packed
		if high := otherArg(x, func(a *Value) bool { return Bound(a)>>(u%64) == 0 }); high != nil {
			return b.Do(ShrU, high, v.Args[1])
		}
	case op == ShrU && x.Op == Mul && u < uint64(t.Bits()) && x.Args[1].Is(1<<u) && Bound(x.Args[0]) <= t.Unsigned(-1)>>u:
		return x.Args[0]
	case op == LtU && (n == 0 || Bound(x) < u), op == Eq && Bound(x) < u:
		if op == Eq || n == 0 {
			return b.Const(v.Type, 0)
		}
		return b.Const(v.Type, 1)
	case op == Eq && n == 0 && x.Op == ZExt && x.Args[0].Type.Element() == Bool:
		return b.Not(x.Args[0])
	}
	return nil
}

var unsignedTwins = map[Op]Op{LtS: LtU, DivS: DivU, RemS: RemU, ShrS: ShrU}

func (b *Builder) foldBinary(v *Value) *Value {
	x, y := v.Args[0], v.Args[1]
	if Shl <= v.Op && v.Op <= ShrU && x.Is(0) {
		return x
	}
	switch op := v.Op; op {
	case Eq:
		if x.Type.Element() == Bool {
			return b.Not(b.Do(Xor, x, y))
		}
	case And, Or:
		if x == y {
			return x
		}
	case Sub, Xor:
		if x == y {
			return b.Const(v.Type, 0)
		}
	case LtS, LtU, DivS, RemS, ShrS:
		// n < y is !(y < n+1), which has its constant on the right.
		if n, ok := x.Constant(); ok && (op == LtU && n != -1 || op == LtS && x.Type.Wrap(n+1) > n) {
			return b.Not(b.With(op, y, n+1))
		}
		if op != LtU && IsNatural(x) && (op == ShrS || y.Op == Const && IsNatural(y)) {
			return b.Do(unsignedTwins[op], x, y)
		}
	}
	return nil
}

func (b *Builder) foldSelect(v *Value) *Value {
	c, x, y := v.Args[0], v.Args[1], v.Args[2]
	switch {
	case c.Is(1), x == y, y.Op == Undef:
		return x
	case c.Is(0), x.Op == Undef:
		return y
	case c.Op == Xor && c.Args[1].Is(1):
		return b.Do(Select, c.Args[0], y, x)
	case !v.Type.IsFloat() && x.Is(1) && y.Is(0):
		return b.Convert(ZExt, v.Type, c)
	}
	return nil
}

func (b *Builder) foldConversion(v *Value) *Value {
	x := v.Args[0]
	switch {
	case x.Type == v.Type:
		return x
	case x.Op == Undef && v.Op == Bitcast:
		return b.Undef(v.Type)
	case x.Op == v.Op, v.Op == SExt && x.Op == ZExt:
		return b.Convert(x.Op, v.Type, x.Args[0])
	case v.Op == Trunc && (x.Op == ZExt || x.Op == SExt):
		return b.Resize(x.Op, v.Type, x.Args[0])
	case v.Op == SExt && x.Type.Element() != Bool && IsNatural(x):
		return b.Convert(ZExt, v.Type, x)
	case v.Op == Trunc && x.Op == Or && x.Type.Element() != I128:
		if low := otherArg(x, func(a *Value) bool { return LowZeros(a) >= v.Type.Bits() }); low != nil {
			return b.Convert(Trunc, v.Type, low)
		}
	}
	return nil
}

// otherArg returns one of two arguments if the other is of no account, and else nil.
func otherArg(v *Value, isOfNoAccount func(*Value) bool) *Value {
	for i, a := range v.Args {
		if isOfNoAccount(a) {
			return v.Args[1-i]
		}
	}
	return nil
}

func (b *Builder) foldFloat(v *Value) *Value {
	x := v.Args[0]
	n, isConstant := x.Float()
	switch {
	case v.Op == Flush && (x.Op == Flush || x.Op == FromHalf || isConstant && (n == 0 || math.Abs(n) >= 0x1p-126)):
		return x
	case v.Op == FNeg && isConstant && n == n:
		return b.Float(v.Type, -n)
	case v.Op == FMA && v.Imm == Downward:
		return b.foldFloor(v)
	}
	return nil
}

// foldFloor rounds down without a change of the processor's mode. If the addend dwarfs the product, the nearest
// result less the addend is exact, and a second FMA gives the sign of the error. Math libraries find a floor this way.
func (b *Builder) foldFloor(v *Value) *Value {
	x, y, z := v.Args[0], v.Args[1], v.Args[2]
	fraction := x
	if x.Op == Flush {
		fraction = x.Args[0]
	}
	scale, ok := y.Float()
	addend, also := z.Float()
	if fraction.Op != Saturate || !ok || !also || !(1 <= scale && 4*scale <= addend && addend < 0x1p100) {
		return nil
	}
	defer func(flags Flags) { b.Flags = flags }(b.Flags)
	b.Flags = v.Flags
	nearest := b.Do(FMA, x, y, z)
	above := b.Do(FLt, b.Do(FMA, x, y, b.Do(FSub, z, nearest)), b.Const(v.Type, 0))
	integer := v.Type.AsInteger()
	return b.Convert(Bitcast, v.Type, b.Do(Add, b.Convert(Bitcast, integer, nearest), b.Convert(SExt, integer, above)))
}

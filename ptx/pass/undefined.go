package pass

import (
	"math"
	"math/bits"
	"slices"

	"goffload/bundler/cpuimage"
	"goffload/ptx/ir"
)

// A shadow says which bits of a value are undefined, and where they came from. The origin is zero if there are none.
type shadow struct {
	bits, origin *ir.Value
	isWhole      bool // it has all bits or none
}

type tracker struct {
	teller
	suspects map[*ir.Value]bool // the values that may be undefined
	shadows  map[*ir.Value]shadow
	awaited  map[*ir.Value]shadow // by a phi that comes before the value
}

// trackUndefined computes a shadow beside each value, much as MemorySanitizer does. Optimized code computes with what it has
// loaded only in case, and then throws that away. So the checker hears of a value only when it decides something, or is stored.
func trackUndefined(f *ir.Func) {
	f.Tidy()
	t := &tracker{teller{ir.NewBuilder(f)}, suspectsIn(f), map[*ir.Value]shadow{}, map[*ir.Value]shadow{}}
	for _, b := range f.Blocks {
		var added []*ir.Value
		for _, phi := range b.Phis() {
			if t.suspects[phi] {
				added = append(added, t.phi(phi)...)
			}
		}
		b.Values = slices.Insert(b.Values, 0, added...)
	}
	for v, s := range t.shadows {
		t.define(v, s)
	}
	f.Rewrite(func(v *ir.Value) bool {
		return v.Op != ir.Phi && (t.suspects[v] || isChecked(v) || v.Op == ir.Decide)
	}, func(b *ir.Builder, v *ir.Value) *ir.Value {
		t.Builder = b
		t.track(v)
		return nil
	})
	for v := range f.Values {
		for i, a := range v.Args {
			if a.Op == ir.Undef {
				v.Args[i] = f.Const(a.Type, 0)
			}
		}
	}
	for _, b := range f.Blocks {
		if b.Control != nil && b.Control.Op == ir.Undef {
			b.Control = f.Const(b.Control.Type, 0)
		}
	}
}

func isShuffle(v *ir.Value) bool { return v.Op == ir.Exchange && v.Imm == ir.WaitShuffle }

func suspectsIn(f *ir.Func) map[*ir.Value]bool {
	passesOn := func(v *ir.Value) bool {
		return v != nil && (v.Op.IsArithmetic() || v.Op == ir.Phi || v.Op == ir.Call && v.Has(ir.Bare) && v.Type.IsFloat())
	}
	var work []*ir.Value
	for v := range f.Values {
		if isChecked(v) && v.Op != ir.Store || isShuffle(v) || passesOn(v) && slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Op == ir.Undef }) {
			work = append(work, v)
		}
	}
	suspects, users := map[*ir.Value]bool{}, f.Users()
	for ; len(work) > 0; work = work[1:] {
		if v := work[0]; !suspects[v] {
			suspects[v] = true
			work = append(work, slices.DeleteFunc(users[v.ID], func(user *ir.Value) bool { return !passesOn(user) })...)
		}
	}
	return suspects
}

func (t *tracker) of(v *ir.Value) shadow {
	switch bits := v.Type.AsInteger(); {
	case v.Op == ir.Undef:
		return shadow{t.Const(bits, -1), t.long(cpuimage.Copied | cpuimage.NeverSet), true}
	case t.suspects[v]:
		return t.shadows[v]
	default:
		return shadow{t.Const(bits, 0), t.long(0), true}
	}
}

func (t *tracker) define(v *ir.Value, s shadow) {
	if early, ok := t.awaited[v]; ok {
		early.bits.Become(s.bits)
		early.origin.Become(s.origin)
	}
	t.shadows[v] = s
}

func (t *tracker) phi(v *ir.Value) []*ir.Value {
	bits := t.NewValue(ir.Value{Op: ir.Phi, Type: v.Type.AsInteger(), Block: v.Block})
	origin := t.NewValue(ir.Value{Op: ir.Phi, Type: ir.I64, Block: v.Block})
	for _, a := range v.Args {
		s, ok := t.awaited[a]
		if !t.suspects[a] {
			s = t.of(a)
		} else if !ok {
			s = shadow{bits: t.NewValue(ir.Value{Type: bits.Type}), origin: t.NewValue(ir.Value{Type: ir.I64})}
			t.awaited[a] = s
		}
		bits.Args, origin.Args = append(bits.Args, s.bits), append(origin.Args, s.origin)
	}
	t.shadows[v] = shadow{bits, origin, v.Type == ir.Bool}
	return []*ir.Value{bits, origin}
}

func (t *tracker) track(v *ir.Value) {
	switch {
	case v.Op == ir.Decide:
		t.require(v.Args[0], cpuimage.BranchEvent)
	case isShuffle(v):
		t.give(t.of(v.Args[0]))
		t.tell(cpuimage.OfferEvent)
		t.keep(v)
		t.tell(cpuimage.TakeEvent)
		t.take(v)
	case isChecked(v):
		if t.require(v.Args[0], cpuimage.AddressEvent); v.Op != ir.Load {
			t.Store(ir.Private, t.field(cpuimage.CheckerValue), v.Args[1])
			t.give(t.of(v.Args[1]))
		}
		if t.keep(v); v.Op != ir.Store {
			t.take(v)
		}
	default:
		t.keep(v)
		t.define(v, t.arithmetic(v))
	}
}

func (t *tracker) require(v *ir.Value, event cpuimage.Event) {
	origin := t.of(v).origin
	t.Seldom(t.NonZero(origin), func() { t.tell(event, origin) }, nil)
}

func (t *tracker) give(s shadow) {
	t.Store(ir.Private, t.field(cpuimage.CheckerUndefined), s.bits)
	t.Store(ir.Private, t.field(cpuimage.CheckerOrigin), s.origin)
}

func (t *tracker) take(v *ir.Value) {
	t.define(v, shadow{bits: t.Load(v.Type.AsInteger(), ir.Private, t.field(cpuimage.CheckerUndefined)), origin: t.Load(ir.I64, ir.Private, t.field(cpuimage.CheckerOrigin))})
}

// either returns an origin of any of them.
func (t *tracker) either(values ...*ir.Value) *ir.Value {
	origin := t.long(0)
	for _, v := range values {
		if other := t.of(v).origin; origin.Is(0) {
			origin = other
		} else if !other.Is(0) {
			origin = t.Do(ir.MaxU, origin, other)
		}
	}
	return origin
}

func (t *tracker) computed(origin *ir.Value) *ir.Value { return t.With(ir.And, origin, math.MaxInt64) }

func (t *tracker) whole(of ir.Type, origin *ir.Value) shadow {
	return shadow{t.Convert(ir.SExt, of.AsInteger(), t.NonZero(origin)), origin, true}
}

// partly is for bits that may have turned out defined.
func (t *tracker) partly(bits, origin *ir.Value) shadow {
	some := bits
	if bits.Type == ir.I128 {
		some = t.Do(ir.Or, t.Convert(ir.Trunc, ir.I64, bits), t.Convert(ir.Trunc, ir.I64, t.With(ir.ShrU, bits, 64)))
	}
	if some.Type != ir.Bool {
		some = t.NonZero(some)
	}
	return shadow{bits, t.Do(ir.Select, some, origin, t.long(0)), bits.Type == ir.Bool}
}

// arithmetic is exact for what packs and unpacks, so that padding stays apart from the fields beside it.
func (t *tracker) arithmetic(v *ir.Value) shadow {
	origin := t.either(v.Args...)
	if v.Op == ir.Call {
		return t.whole(v.Type, t.computed(origin))
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	sx, sy := t.of(x), t.of(y)
	n, isConstant := y.Constant()
	switch op := v.Op; {
	case op == ir.Bitcast, op == ir.FNeg, op == ir.FAbs:
		return sx
	case op == ir.ZExt, op == ir.SExt:
		return shadow{t.Convert(op, v.Type, sx.bits), sx.origin, sx.isWhole && op == ir.SExt}
	case op == ir.Trunc:
		return t.partly(t.Convert(op, v.Type, sx.bits), origin)
	case op == ir.Select:
		return t.choice(v)
	case op == ir.And, op == ir.Or:
		if op == ir.Or {
			x, y = t.Not(x), t.Not(y)
		}
		return t.partly(t.Do(ir.Or, t.Do(ir.And, sx.bits, t.Do(ir.Or, y, sy.bits)), t.Do(ir.And, x, sy.bits)), origin)
	case op == ir.Add && isConstant && bits.Len64(x.Type.Unsigned(n)) <= ir.LowZeros(x): // it stands for an Or
		return sx
	case op == ir.Xor:
		return shadow{t.Do(ir.Or, sx.bits, sy.bits), t.computed(origin), sx.isWhole && sy.isWhole}
	case ir.Shl <= op && op <= ir.ShrU && sy.origin.Is(0), op == ir.Mul && isConstant && x.Type.Unsigned(n)&(x.Type.Unsigned(n)-1) == 0:
		return t.partly(t.Do(op, sx.bits, y), origin)
	case ir.Shl <= op && op <= ir.ShrU:
		return t.partly(t.Do(ir.Or, t.Do(op, sx.bits, y), t.whole(v.Type, sy.origin).bits), origin)
	case sx.isWhole && sy.isWhole:
	case op == ir.Add, op == ir.Sub, op == ir.Mul: // a carry goes only upwards
		some := t.Do(ir.Or, sx.bits, sy.bits)
		return shadow{bits: t.Do(ir.Or, some, t.Do(ir.Sub, t.Const(some.Type, 0), some)), origin: t.computed(origin)}
	case op == ir.Eq:
		isOpen := t.With(ir.Eq, t.AndNot(t.Do(ir.Xor, x, y), t.Do(ir.Or, sx.bits, sy.bits)), 0)
		return t.whole(v.Type, t.Do(ir.Select, isOpen, t.computed(origin), t.long(0)))
	case op == ir.LtU, op == ir.LtS:
		if op == ir.LtS {
			sign := int64(1) << (x.Type.Bits() - 1)
			x, y = t.With(ir.Xor, x, sign), t.With(ir.Xor, y, sign)
		}
		isOpen := t.Do(ir.Xor, t.Do(ir.LtU, t.AndNot(x, sx.bits), t.Do(ir.Or, y, sy.bits)), t.Do(ir.LtU, t.Do(ir.Or, x, sx.bits), t.AndNot(y, sy.bits)))
		return t.whole(v.Type, t.Do(ir.Select, isOpen, t.computed(origin), t.long(0)))
	}
	return t.whole(v.Type, t.computed(origin))
}

func (t *tracker) choice(v *ir.Value) shadow {
	condition, x, y := t.of(v.Args[0]), t.of(v.Args[1]), t.of(v.Args[2])
	chosen := shadow{t.Do(ir.Select, v.Args[0], x.bits, y.bits), t.Do(ir.Select, v.Args[0], x.origin, y.origin), x.isWhole && y.isWhole}
	if condition.origin.Is(0) {
		return chosen
	}
	asBits := func(x *ir.Value) *ir.Value { return t.Convert(ir.Bitcast, x.Type.AsInteger(), x) }
	differing := t.Do(ir.Or, t.Do(ir.Xor, asBits(v.Args[1]), asBits(v.Args[2])), t.Do(ir.Or, x.bits, y.bits))
	return t.partly(t.Do(ir.Select, condition.bits, differing, chosen.bits), t.Do(ir.Select, condition.bits, t.computed(condition.origin), chosen.origin))
}

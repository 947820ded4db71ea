package translate

import (
	"slices"
	"strings"
)

var (
	comparisonNames = strings.Fields("eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan")
	opposites       = map[string]string{"equ": "ne", "neu": "eq", "ltu": "ge", "leu": "gt", "gtu": "le", "geu": "lt", "num": "nan"}
)

// comparison is false for a NaN, unless its name ends in u.
func (in *instruction) comparison(name string, x, y number) number {
	if opposite := opposites[name]; opposite != "" {
		return in.comparison(opposite, x, y).not()
	}
	switch name {
	case "eq":
		return x.eq(y)
	case "ne":
		return x.ne(y)
	case "lt", "lo":
		return x.lt(y)
	case "le", "ls":
		return x.le(y)
	case "gt", "hi":
		return x.gt(y)
	case "ge", "hs":
		return x.ge(y)
	}
	if !x.t.isFloat() {
		in.refuse()
	}
	return x.isNaN().or(y.isNaN())
}

// compare returns the comparison of operands 1 and 2, and its opposite. Each is combined with operand 3, if there is one.
func (in *instruction) compare() (holds, fails number) {
	connective := in.take("and", "or", "xor")
	in.arity(3 + min(len(connective), 1))
	t := in.needType(slices.Concat(values, halves))
	mode := floatMode{ftz: in.takeFlush(t)}
	holds = in.comparison(in.need(comparisonNames...), in.input(mode, 1, t), in.input(mode, 2, t))
	if connective == "" {
		return holds, holds.not()
	}
	combine, other := map[string]func(number, any) number{"and": number.and, "or": number.or, "xor": number.xor}[connective], in.source(3, "pred")
	return combine(holds, other), combine(holds.not(), other)
}

func (in *instruction) setPredicate() { in.results(in.compare()) }

func (in *instruction) set() {
	t, truth := in.needType(slices.Concat(types{"u16", "s16", "u32", "s32"}, shortReals)), -1
	if t.isFloat() {
		truth = 1
	}
	holds, _ := in.compare()
	in.result(in.constant(0, t).unless(holds, truth))
}

// selectBySign is slct.
func (in *instruction) selectBySign() {
	in.arity(4)
	t, by := in.needType(values), in.needType(types{"s32", "f32"})
	in.result(in.source(2, t).unless(in.input(floatMode{ftz: in.takeFlush(by)}, 3, by).ge(0), in.source(1, t)))
}

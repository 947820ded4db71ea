package lower

import (
	"fmt"
	"maps"
	"slices"
)

// comparisons are C over two operands. The plain ones are false for a NaN, and
// those that end in u are true.
var comparisons = map[string]string{
	"eq": "%s == %s", "ne": "%[1]s < %[2]s || %[1]s > %[2]s",
	"lt": "%s < %s", "le": "%s <= %s", "gt": "%s > %s", "ge": "%s >= %s",
	"lo": "%s < %s", "ls": "%s <= %s", "hi": "%s > %s", "hs": "%s >= %s",
	"equ": "!(%[1]s < %[2]s || %[1]s > %[2]s)", "neu": "%s != %s",
	"ltu": "!(%s >= %s)", "leu": "!(%s > %s)", "gtu": "!(%s <= %s)", "geu": "!(%s < %s)",
	"num": "%[1]s == %[1]s && %[2]s == %[2]s", "nan": "%[1]s != %[1]s || %[2]s != %[2]s",
}

var (
	comparisonNames = slices.Collect(maps.Keys(comparisons))
	connectives     = map[string]string{"and": "&", "or": "|", "xor": "^"}
)

// compare declares "holds", the comparison of operands 1 and 2. It returns what
// combines a truth value with operand 3, if the instruction has one.
func (in *instruction) compare() (combine string) {
	connective := connectives[in.take("and", "or", "xor")]
	if connective == "" {
		in.arity(3)
	} else {
		in.arity(4)
		in.emit("pred other = %s;", in.source(3, "pred"))
		combine = " " + connective + " other"
	}
	t, mode := in.needType(slices.Concat(values, halves)), floatMode{ftz: in.has("ftz")}
	a, b := mode.flush(t, in.source(1, t)), mode.flush(t, in.source(2, t))
	in.emit("pred holds = "+comparisons[in.need(comparisonNames...)]+";", a, b)
	return combine
}

func (in *instruction) setPredicate() {
	in.scoped(func() {
		combine := in.compare()
		in.results("pred", "holds"+combine, "(!holds)"+combine)
	})
}

func (in *instruction) set() {
	t, truth := in.needType(slices.Concat(types{"u16", "s16", "u32", "s32"}, shortReals)), -1
	if t.isFloat() {
		truth = 1
	}
	in.scoped(func() { in.result(t, fmt.Sprintf("(holds%s) ? %d : 0", in.compare(), truth)) })
}

// selectBySign is slct.
func (in *instruction) selectBySign() {
	in.arity(4)
	mode, t, by := floatMode{ftz: in.has("ftz")}, in.needType(values), in.needType(types{"s32", "f32"})
	in.result(t, fmt.Sprintf("%s >= 0 ? %s : %s", mode.flush(by, in.source(3, by)), in.source(1, t), in.source(2, t)))
}

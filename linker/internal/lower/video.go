package lower

import (
	"fmt"
	"strings"
)

// videoOperations are C over a and b, which are wider than any element. The
// instructions work on a whole word or, with a 2 or a 4 after their name, on its parts.
var videoOperations = map[string]string{
	"vadd": "a + b", "vsub": "a - b", "vabsdiff": "a < b ? b - a : a - b", "vmin": "a < b ? a : b", "vmax": "a > b ? a : b",
	"vavrg": "(a + b + (a + b >= 0)) >> 1", "vshl": "a << b", "vshr": "a >> b", "vset": "",
}

// video takes no selectors of bytes, which refuse the instruction as unknown registers.
func (in *instruction) video() {
	name := strings.TrimRight(in.Opcode, "24")
	operation, width := videoOperations[name], map[string]int{"": 32, "2": 16, "4": 8}[in.Opcode[len(name):]]
	element := func() ptxType { return ptxType(fmt.Sprint(in.need(int32s...)[:1], width)) }
	to := ptxType(fmt.Sprint("u", width))
	if name == "vset" {
		operation = fmt.Sprintf(comparisons[in.need(comparisonNames...)], "a", "b")
	} else {
		to = element()
	}
	a, b := element(), element()
	if strings.HasPrefix(name, "vsh") {
		operation = strings.Replace(operation, "b", map[string]string{"clamp": "clamp(b, 0, 32)", "wrap": "(b & 31)"}[in.need("clamp", "wrap")], 1)
	}
	if low, high := to.limits(); in.has("sat") {
		operation = fmt.Sprintf("clamp(%s, %s, %s)", operation, low, high)
	}
	initial, combine := "0", fmt.Sprintf("d | (s128)(%s)part << at", to.unsigned())
	switch second := in.take("add", "min", "max"); {
	case second != "":
		in.arity(4)
		initial = in.source(3, to[:1]+"32")
		combine = strings.NewReplacer("a", "d", "b", "part").Replace(videoOperations["v"+second])
	case width == 32:
		in.arity(3)
	default:
		in.arity(4)
	}
	in.scoped(func() {
		in.emit("s128 d = %s;", initial)
		in.emit("for (u32 at = 0; at < 32; at += %d) {", width)
		in.emit("s128 a = (%s)(%s >> at), b = (%s)(%s >> at), part = %s;", a, in.source(1, "u32"), b, in.source(2, "u32"), operation)
		in.emit("d = %s; }", combine)
		in.result("u32", "d")
	})
}

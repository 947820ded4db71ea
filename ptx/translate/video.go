package translate

import (
	"math"
	"strings"
)

// videoOperations take numbers that are wider than any element. The instructions
// work on a whole word or, with a 2 or a 4 after their name, on its parts.
var videoOperations = map[string]func(x, y number) number{
	"vadd":     func(x, y number) number { return x.add(y) },
	"vsub":     func(x, y number) number { return x.sub(y) },
	"vabsdiff": func(x, y number) number { return x.sub(y).abs() },
	"vmin":     func(x, y number) number { return x.min(y) },
	"vmax":     func(x, y number) number { return x.max(y) },
	"vavrg":    func(x, y number) number { return x.add(y).add(x.add(y).ge(0).to(x.t)).shr(1) },
	"vshl":     func(x, y number) number { return x.unless(y.eq(32), x.min(math.MaxInt32)).shl(y) },
	"vshr":     func(x, y number) number { return x.shr(y) },
	"vset":     nil,
}

// video takes no selectors of bytes, which refuse the instruction as unknown registers.
func (in *instruction) video() {
	name := strings.TrimRight(in.Opcode, "24")
	operation, width := videoOperations[name], map[string]int{"": 32, "2": 16, "4": 8}[in.Opcode[len(name):]]
	to, roomy := ptxType("u32"), ptxType("s32")
	if width == 32 {
		roomy = "s64"
	}
	if name == "vset" {
		comparison := in.need(comparisonNames...)
		operation = func(x, y number) number { return in.comparison(comparison, x, y).to(roomy) }
	} else {
		to = in.needType(int32s)
	}
	first, second, limit := in.needType(int32s), in.needType(int32s), ""
	if strings.HasPrefix(name, "vsh") {
		limit = in.need("clamp", "wrap")
	}
	saturates, combine, total := in.has("sat"), videoOperations["v"+in.take("add", "min", "max")], in.constant(0, roomy)
	if combine == nil && width == 32 {
		in.arity(3)
	} else if in.arity(4); combine != nil {
		total = in.source(3, to).to(roomy)
	}
	for at := 0; at < 32; at += width {
		x, y := part(in.source(1, first), at, width).to(roomy), part(in.source(2, second), at, width).to(roomy)
		switch limit {
		case "clamp":
			y = y.clamp(0, 32)
		case "wrap":
			y = y.and(31)
		}
		result := operation(x, y)
		if saturates {
			result = saturate(result, to.sized(width)).to(roomy)
		}
		if combine != nil {
			total = combine(total, result)
		} else {
			total = total.or(result.and(1<<width - 1).shl(at))
		}
	}
	in.result(total.to("u32"))
}

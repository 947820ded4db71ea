package translate

import (
	"slices"
	"strconv"
	"strings"

	"goffload/ptx"
)

var packedTypes = types{"f16x2", "bf16x2", "u16x2", "s16x2", "f32x2"}

// packedType returns the type of an element, if the instruction computes on pairs.
func (in *instruction) packedType() ptxType {
	i := slices.IndexFunc(in.left, func(m string) bool { return slices.Contains(packedTypes, m) })
	if i < 0 || len(in.Operands) < 2 || in.Opcode == "atom" || in.Opcode == "red" {
		return ""
	}
	return ptxType(strings.TrimSuffix(in.left[i], "x2"))
}

// eachElement translates an instruction on pairs as two on their elements.
func (in *instruction) eachElement(t ptxType) {
	in.scope = newScope(in.scope)
	pair := func() ptx.Operand {
		both := ptx.Operand{Kind: ptx.Vector}
		for range 2 {
			name := "element " + strconv.Itoa(len(in.scope.names)) // no PTX can spell it
			in.scope.names[name] = in.newRegister(t.stored())
			both.Elements = append(both.Elements, ptx.Operand{Name: name})
		}
		return both
	}
	do := func(opcode string, modifiers []string, operands ...ptx.Operand) {
		in.instruction(&ptx.Instruction{Opcode: opcode, Modifiers: modifiers, Operands: operands})
	}
	whole := []string{"b" + strconv.Itoa(2*t.bits())}
	result, sources := in.Operands[0], in.Operands[1:]
	if in.Opcode != "setp" {
		result = pair()
	} else if result.Kind != ptx.Pair {
		in.refuse()
	}
	lanes := [2][]ptx.Operand{{result.Elements[0]}, {result.Elements[1]}}
	for i, o := range sources {
		switch {
		case in.Opcode == "cvt" && len(sources) == 2: // the first makes the upper element
			lanes[1-i] = append(lanes[1-i], o)
		case in.Opcode == "cvt":
			in.refuse()
		case strings.HasPrefix(in.Opcode, "set") && i == 2: // a predicate
			lanes[0], lanes[1] = append(lanes[0], o), append(lanes[1], o)
		default:
			parts := pair()
			do("mov", whole, parts, o)
			lanes[0], lanes[1] = append(lanes[0], parts.Elements[0]), append(lanes[1], parts.Elements[1])
		}
	}
	for i, m := range in.left {
		in.left[i] = strings.TrimSuffix(m, "x2")
	}
	for _, operands := range lanes {
		do(in.Opcode, in.left, operands...)
	}
	if in.Opcode != "setp" {
		do("mov", whole, in.Operands[0], result)
	}
	in.scope, in.left = in.scope.parent, nil
}

package dialect

import (
	"slices"

	"goffload/driver/internal/lex"
)

func (*pass) widenCast(f finding) {
	const wide = "(__UINTPTR_TYPE__)"
	for _, c := range slices.Backward(f.at) {
		switch {
		case c.is("("):
			c.partner().append(wide)
		case c.is("reinterpret_cast"):
			operand := c.next().anglePartner().next()
			c.replace("static_cast")
			operand.append(wide + "(")
			operand.partner().prepend(")")
		case lex.IsWord(c.text()) && c.next().is("(") && c.is("int", "unsigned", "uint32_t", "int32_t"):
			c.next().append(wide + "(")
			c.next().partner().prepend(")")
		default:
			continue
		}
		return
	}
}

func (*pass) comparePointers(f finding) {
	first(operands(first(f.at, "<", ">")), "0", "NULL", "nullptr").replace("(const volatile void *)0")
}

func (*pass) compareWithNull(f finding) {
	first(operands(first(f.at, "==", "!=", "=", "!")), `'\0'`).replace("0")
}

// operands returns the tokens on the right and on the left of a comparison.
func operands(operator cursor) []cursor {
	right := operator.next()
	if right.is("=") {
		right = right.next()
	}
	return []cursor{right, operator.prev()}
}

// stepByBytes puts an object from dialect.h beside the operator, since the error does not say where the operands end.
func (*pass) stepByBytes(f finding) {
	switch c := first(f.at, "+", "-"); {
	case c.next().is("="):
		c.next().append(" __goffload_bytes() = ")
	case c.next().text() != c.text(): // nvcc refuses ++
		c.prepend("+ __goffload_bytes() ")
	}
}

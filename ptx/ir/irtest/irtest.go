// Package irtest reads the text that ir.Func prints, so that a test of a pass can be a few lines of it.
package irtest

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"goffload/ptx/ir"
)

type parser struct {
	*testing.T
	f      *ir.Func
	values map[string]*ir.Value
}

// Parse returns a function, which has to be valid. Its values may have any names but p0, p1 and so on.
func Parse(t *testing.T, text string) *ir.Func {
	t.Helper()
	var lines [][]string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.Fields(line))
	}
	p := parser{T: t, values: map[string]*ir.Value{}}
	p.f = ir.NewFunc(lines[0][1], p.typeNamed(lines[0][2]))
	for _, name := range lines[0][3:] {
		p.f.Params = append(p.f.Params, p.typeNamed(name))
	}
	for _, words := range lines[2:] {
		if strings.HasSuffix(words[0], ":") {
			p.f.NewBlock()
		} else if len(words) > 2 && words[2] == "=" {
			p.values[words[0]] = p.f.NewValue(ir.Value{Type: p.typeNamed(words[1])})
		}
	}
	var b *ir.Block
	for _, words := range lines[1:] {
		switch first := words[0]; {
		case strings.HasSuffix(first, ":"):
			b = p.blocks(strings.TrimSuffix(first, ":"))[0]
			b.Preds = p.blocks(words[1:]...)
		case first == "jump":
			b.Succs = p.blocks(words[1])
		case first == "branch" || first == "return" && len(words) > 1:
			b.Control, b.Succs = p.operand(words[1]), p.blocks(words[2:]...)
		case p.values[first] != nil:
			p.operation(b, p.values[first], words[3:])
		case first != "return":
			p.operation(b, p.f.NewValue(ir.Value{}), words)
		}
	}
	if err := p.f.Verify(); err != nil {
		t.Fatal(err)
	}
	return p.f
}

// Expect fails unless a function is valid and prints as the text does once it is parsed.
func Expect(t *testing.T, f *ir.Func, text string) {
	t.Helper()
	if err := f.Verify(); err != nil {
		t.Fatalf("%v\n%s", err, f)
	}
	if got, want := f.String(), Parse(t, text).String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func (p parser) numbers(list string) (all []int64) {
	for word := range strings.SplitSeq(list, ",") {
		n, err := strconv.ParseInt(word, 0, 64)
		if err != nil {
			p.Fatal(err)
		}
		all = append(all, n)
	}
	return all
}

func (p parser) blocks(names ...string) (all []*ir.Block) {
	for _, name := range names {
		all = append(all, p.f.Blocks[p.numbers(name[1:])[0]])
	}
	return all
}

func (p parser) typeNamed(name string) ir.Type {
	element, lanes, isVector := strings.Cut(name, "x")
	for t := range ir.F64 + 1 {
		if t.String() == element && isVector {
			return t.Vector(int(p.numbers(lanes)[0]))
		} else if t.String() == element {
			return t
		}
	}
	p.Fatalf("there is no type %s", name)
	return ir.Void
}

func (p parser) operand(word string) *ir.Value {
	switch name, number, isConstant := strings.Cut(word, ":"); {
	case number == "undef":
		return p.f.Undef(p.typeNamed(name))
	case strings.Contains(number, ","):
		return p.f.Consts(p.typeNamed(name).Element(), p.numbers(number))
	case isConstant:
		return p.f.Const(p.typeNamed(name), p.numbers(number)[0])
	case p.values[word] != nil:
		return p.values[word]
	}
	return p.f.Param(int(p.numbers(strings.TrimPrefix(word, "p"))[0]))
}

func (p parser) operation(b *ir.Block, v *ir.Value, words []string) {
	names := strings.Split(words[0], ".")
	for v.Op.String() != names[0] {
		if v.Op++; v.Op.String() == "" {
			p.Fatalf("there is no operation %s", names[0])
		}
	}
	for flag := ir.Flags(1); flag != 0; flag <<= 1 {
		if slices.Contains(names[1:], strings.TrimPrefix(flag.String(), ".")) {
			v.Flags |= flag
		}
	}
	for _, word := range words[1:] {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "imm":
			v.Imm = p.numbers(value)[0]
		case "aux":
			v.Aux = p.numbers(value)[0]
		case "table":
			v.Table = p.numbers(value)
		case "name":
			v.Name = value
		default:
			v.Args = append(v.Args, p.operand(word))
		}
	}
	v.Block, b.Values = b, append(b.Values, v)
}

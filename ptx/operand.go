package ptx

import (
	"math"
	"strconv"
	"strings"
)

func (p *parser) operands(closing string) []Operand {
	var all []Operand
	p.list(closing, func() {
		o := p.operand()
		if p.accept("|") {
			o = Operand{Kind: Pair, Elements: []Operand{o, p.operand()}}
		}
		all = append(all, o)
	})
	return all
}

func (p *parser) operand() Operand {
	switch {
	case p.accept("{"):
		return Operand{Kind: Vector, Elements: p.operands("}")}
	case p.accept("("):
		return Operand{Kind: List, Elements: p.operands(")")}
	case p.accept("["):
		o := Operand{Kind: Address}
		if p.atName() {
			o.Name = p.next()
		} else {
			o.Value = p.integer()
		}
		if o.Value += p.offset(); p.accept(",") {
			if o.Kind, o.Elements = Texel, []Operand{p.operand()}; o.Elements[0].Kind == Vector {
				o.Elements = o.Elements[0].Elements
			}
		}
		p.expect("]")
		return o
	case p.accept("!"):
		return Operand{Name: p.name(), Not: true}
	case p.accept("WARP_SZ"):
		return Operand{Kind: Integer, Value: 32}
	case p.atName():
		return Operand{Name: p.next(), Value: p.offset()}
	}
	return p.number()
}

// offset reads what may follow a name: +8, -8 or +-8.
func (p *parser) offset() int64 {
	if p.accept("+") || p.token == "-" {
		return p.integer()
	}
	return 0
}

func (p *parser) integer() int64 {
	o := p.number()
	if o.Kind != Integer {
		p.fail("expected an integer")
	}
	return o.Value
}

func (p *parser) number() Operand {
	negative := p.accept("-")
	o, ok := parseNumber(p.token)
	if !ok || !p.atNumber() {
		p.fail("expected a number, found %q", p.token)
	}
	p.next()
	switch {
	case !negative:
	case o.Kind == Integer:
		o.Value = -o.Value
	case o.Kind == Float32:
		o.Value ^= 1 << 31
	default:
		o.Value ^= math.MinInt64
	}
	return o
}

func parseNumber(word string) (Operand, bool) {
	prefix := strings.ToLower(word[:min(2, len(word))])
	if prefix == "0f" || prefix == "0d" {
		kind, digits := Float32, 8
		if prefix == "0d" {
			kind, digits = Float64, 16
		}
		bits, err := strconv.ParseUint(word[2:], 16, 64)
		return Operand{Kind: kind, Value: int64(bits)}, err == nil && len(word) == 2+digits
	}
	if n, err := strconv.ParseUint(strings.TrimSuffix(word, "U"), 0, 64); err == nil {
		return Operand{Kind: Integer, Value: int64(n)}, true
	}
	f, err := strconv.ParseFloat(word, 64)
	return Operand{Kind: Float64, Value: int64(math.Float64bits(f))}, err == nil && strings.ContainsAny(word, ".eE")
}

// Bits returns the bits that a numeric operand has as a value of the PTX type.
func (o Operand) Bits(typeName string) uint64 {
	var value float64
	switch {
	case typeName != "f32" && typeName != "f64",
		typeName == "f32" && o.Kind == Float32,
		typeName == "f64" && o.Kind == Float64:
		return uint64(o.Value)
	case o.Kind == Float32:
		value = float64(math.Float32frombits(uint32(o.Value)))
	case o.Kind == Float64:
		value = math.Float64frombits(uint64(o.Value))
	default:
		value = float64(o.Value)
	}
	if typeName == "f32" {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

package ptx

import (
	"encoding/binary"
	"strconv"
)

// maxSize limits a variable, so that sums of sizes cannot overflow.
const maxSize = 1 << 40

var typeSizes = map[string]int64{
	"pred": 1,
	"b8":   1, "u8": 1, "s8": 1,
	"b16": 2, "u16": 2, "s16": 2, "f16": 2, "bf16": 2,
	"b32": 4, "u32": 4, "s32": 4, "f32": 4, "f16x2": 4, "bf16x2": 4,
	"b64": 8, "u64": 8, "s64": 8, "f64": 8,
	"b128": 16,
}

// declaration reads one statement that declares variables.
func (p *parser) declaration() []*Variable {
	var all []*Variable
	v := &Variable{}
	err := p.tolerate(func() {
		common := p.attributes()
		p.list(";", func() {
			v = new(common)
			all = append(all, v)
			p.declarator(v)
			if p.accept("=") {
				p.initializer(v)
				v.Size = max(v.Size, int64(len(v.Data)))
			}
		})
	})
	if err != nil {
		v.Err = err
		if len(all) == 0 {
			all = append(all, v)
		}
	}
	return all
}

// attributes reads the directives before a name.
func (p *parser) attributes() Variable {
	v := Variable{Lanes: 1}
	for pointee := false; p.atDirective(); {
		switch word := p.next()[1:]; {
		case word == "ptr": // what follows describes the memory pointed to
			pointee = true
		case word == "align":
			n := p.integer()
			if n < 1 || n > maxSize || n&(n-1) != 0 {
				p.fail("bad alignment %d", n)
			}
			if !pointee {
				v.Align = n
			}
		case word == "attribute":
			p.next()
			v.Managed = p.next() == ".managed"
			p.skipThrough(")")
		case word == "v2" || word == "v4":
			v.Lanes, _ = strconv.Atoi(word[1:])
		case pointee:
		case v.Space == "":
			v.Space = word
		default:
			v.Type = word
		}
	}
	v.Size = typeSizes[v.Type] * int64(v.Lanes)
	v.Align = max(v.Align, v.Size, 1)
	return v
}

func (p *parser) declarator(v *Variable) {
	v.Name = p.name()
	if typeSizes[v.Type] == 0 {
		v.Err = &syntaxError{p.at, "type ." + v.Type}
	}
	if p.accept("<") {
		v.Range = int(p.integer())
		p.expect(">")
	}
	for p.accept("[") {
		n := int64(0) // an open dimension
		if p.token != "]" {
			n = p.integer()
		}
		if n < 0 || n > 0 && v.Size > maxSize/n {
			p.fail("%s is too large", v.Name)
		}
		v.Size *= n
		p.expect("]")
	}
}

func (p *parser) initializer(v *Variable) {
	if p.accept("{") {
		p.list("}", func() {
			if p.token == "{" {
				p.fail("nested initial values")
			}
			p.initializer(v)
		})
		return
	}
	size := typeSizes[v.Type]
	var bits uint64
	if p.atName() {
		if size != 8 {
			p.fail("an address in a value of type .%s", v.Type)
		}
		name := p.next()
		if name == "generic" && p.accept("(") {
			name = p.name()
			p.expect(")")
		}
		v.Pointers = append(v.Pointers, Pointer{len(v.Data), name, p.offset()})
	} else {
		bits = p.number().Bits(v.Type)
	}
	var element [16]byte
	binary.LittleEndian.PutUint64(element[:], bits)
	v.Data = append(v.Data, element[:size]...)
}

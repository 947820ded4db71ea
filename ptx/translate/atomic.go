package translate

import (
	"fmt"
	"strings"

	"goffload/ptx"
	"goffload/ptx/ir"
)

var atomicNames = strings.Fields("add and or xor exch min max inc dec cas")

// update returns what an atomic stores, given the old value and its operands.
func update(name string, old, x, y number) number {
	switch name {
	case "add":
		return old.add(x)
	case "and":
		return old.and(x)
	case "or":
		return old.or(x)
	case "xor":
		return old.xor(x)
	case "min":
		return old.min(x)
	case "max":
		return old.max(x)
	case "inc":
		return old.add(1).unless(old.ge(x), 0)
	case "dec":
		return old.sub(1).unless(old.eq(0).or(old.gt(x)), x)
	case "arrive":
		return arrive(old, x, y)
	case "cas":
		return old.unless(old.eq(x), y)
	}
	return x
}

// updateFunction returns update as a function on bits. Their width may hold a pair of the type.
func (m *Module) updateFunction(name string, t ptxType, bits ptxType, flushes bool) *ir.Func {
	key := fmt.Sprint(name, ".", t, ".", bits, ".", flushes)
	if f := m.builtIn[key]; f != nil {
		return f
	}
	b := ir.NewBuilder(ir.NewFunc(key, bits.stored(), bits.stored(), bits.stored(), bits.stored()))
	flush := func(x number) number {
		if b.Flags = 0; flushes {
			b.Flags = ir.Flushing
			return x.do(ir.Flush)
		}
		return x
	}
	result := number{b.Const(bits.stored(), 0), b, bits}
	for at := 0; at < bits.bits(); at += t.bits() {
		operand := func(i int) number { return flush(decode(result.with(b.Param(i)).shr(at).to(t.unsigned()), t)) }
		result = result.or(encode(flush(update(name, operand(0), operand(1), operand(2)))).to(bits).shl(at))
	}
	b.Return(result.Value)
	b.ToSSA()
	m.builtIn[key] = b.Func
	return b.Func
}

// atomic takes a vector element by element, which is all that PTX promises.
func (in *instruction) atomic() {
	space, _ := in.takeAccess()
	name, t := in.need(atomicNames...), ptxType(in.take(values...))
	element := t
	if t == "" {
		half, isPair := strings.CutSuffix(in.need("f16", "bf16", "f16x2", "bf16x2"), "x2")
		if element, t = ptxType(half), "u16"; isPair {
			t = "u32"
		}
		in.need("noftz")
	}
	operands, count := in.Operands, 2
	if in.Opcode == "atom" && len(operands) > 0 {
		operands = operands[1:]
	}
	if name == "cas" {
		count = 3
	}
	if len(operands) != count || element.isFloat() && name != "add" && name != "exch" {
		in.refuse()
	}
	address, flags := in.address(operands[0], space)
	if flags &= ir.Shared; space == "" {
		flags |= ir.Generic
	}
	// PTX flushes singles, but not in shared memory.
	callee := in.module.updateFunction(name, element, t.unsigned(), t == "f32" && name == "add" && space == "global")
	var native ir.Op
	if result := callee.Blocks[0].Control; callee.Size() == 1 && result.Op.Commutes() {
		native = result.Op
	}
	results := []ptx.Operand{in.Operands[0]}
	if in.Operands[0].Kind == ptx.Vector {
		results = in.Operands[0].Elements
	}
	elements := in.elements(operands[1])
	if in.Opcode == "atom" && len(results) != len(elements) {
		in.refuse()
	}
	var olds []number
	for i, o := range elements {
		x, y := in.bits(o, t), in.constant(0, t.unsigned())
		if name == "cas" {
			y = in.bits(operands[2], t)
		}
		args := []*ir.Value{address.add(i * t.bits() / 8).Value, x.Value, y.Value}
		olds = append(olds, x.with(in.New(ir.Value{Op: ir.Atomic, Type: x.Type, Flags: flags, Imm: int64(native), Callee: callee, Args: args})))
	}
	for i, old := range olds {
		if in.Opcode == "atom" {
			in.assign(results[i], old)
		}
	}
}

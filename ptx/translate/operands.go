package translate

import (
	"strings"

	"goffload/ptx"
	"goffload/ptx/ir"
)

func (t *translator) number(v *ir.Value, as ptxType) number { return number{v, t.Builder, as} }
func (t *translator) constant(n int64, as ptxType) number {
	return t.number(t.Const(as.computed(), n), as)
}
func (t *translator) field(f ir.Field) number {
	return t.number(t.Read(f), ptxType("u").sized(ir.FieldType(f).Bits()))
}
func (t *translator) index() number  { return t.field(ir.FieldIndex).add(t.number(t.lane(), "u32")) }
func (t *translator) laneID() number { return t.index().and(ir.WarpSize - 1) }
func (t *translator) clock() number {
	return t.number(t.New(ir.Value{Op: ir.Clock, Type: ir.I64}), "u64")
}

// special returns a read-only register that the CPU device provides.
func (t *translator) special(name string) number {
	stem, axis, _ := strings.Cut(name, ".")
	if i := int64(strings.Index("xyz", axis)); len(axis) == 1 && i >= 0 {
		switch stem {
		case "%tid":
			return t.number(t.New(ir.Value{Op: ir.Thread, Type: ir.I32, Imm: i, Args: []*ir.Value{t.lane()}}), "u32")
		case "%ntid":
			return t.field(ir.FieldBlockSize + i)
		case "%ctaid":
			return t.field(ir.FieldBlock + i)
		case "%nctaid":
			return t.field(ir.FieldGridSize + i)
		}
	}
	shifted := func(n int64) number { return t.constant(n, "u32").shl(t.laneID()) }
	switch name {
	case "%laneid":
		return t.laneID()
	case "%warpid":
		return t.index().div(ir.WarpSize)
	case "%nwarpid":
		return t.constant(32, "u32")
	case "%smid":
		return t.field(ir.FieldWorker)
	case "%nsmid":
		return t.field(ir.FieldWorkers)
	case "%lanemask_eq":
		return shifted(1)
	case "%lanemask_lt":
		return shifted(1).sub(1)
	case "%lanemask_le":
		return shifted(2).sub(1)
	case "%lanemask_gt":
		return shifted(-2)
	case "%lanemask_ge":
		return shifted(-1)
	case "%dynamic_smem_size":
		return t.field(ir.FieldDynamicSize)
	case "%total_smem_size", "%aggr_smem_size":
		return t.field(ir.FieldDynamicOffset).add(t.field(ir.FieldDynamicSize))
	case "%envreg0":
		return t.constant(0, "u32")
	case "%envreg1":
		return t.field(ir.FieldWorkspace).shr(32)
	case "%envreg2":
		return t.field(ir.FieldWorkspace)
	case "%clock_hi", "%globaltimer_hi":
		return t.clock().shr(32)
	case "%clock", "%clock64", "%globaltimer", "%globaltimer_lo":
		return t.clock()
	}
	x, ok := t.clusterRegister(name)
	if !ok {
		refuse("the PTX register or symbol %s", name)
	}
	return x
}

// source returns operand i as a number of the given type.
func (in *instruction) source(i int, t ptxType) number { return in.value(in.Operands[i], t) }

func (in *instruction) value(o ptx.Operand, t ptxType) number { return decode(in.bits(o, t), t) }

// bits returns an operand as an unsigned integer of the type's width.
func (in *instruction) bits(o ptx.Operand, t ptxType) number {
	as := t.unsigned()
	if t == "pred" {
		as = t
	}
	switch o.Kind {
	case ptx.Integer, ptx.Float32, ptx.Float64:
		if t == "pred" && o.Value != 0 {
			return in.constant(1, as)
		}
		return in.constant(int64(o.Bits(string(t))), "u64").to(as)
	case ptx.Name:
		x := in.number(in.named(o.Name), "u").add(o.Value)
		if t == "pred" {
			x = x.ne(0)
		}
		if o.Not {
			x = x.eq(0)
		}
		return x.to(as)
	}
	in.refuse()
	return number{}
}

// named returns the value of a register, or the address of a variable within its own state space. An address
// in shared memory is an offset, which fits the 32 bits that PTX may keep it in; all others are the host's.
func (t *translator) named(name string) *ir.Value {
	switch symbol := t.lookup(name).(type) {
	case register:
		return t.Get(symbol.Variable)
	case local:
		return symbol.address
	case *ptx.Variable:
		return t.sharedOffset(symbol)
	case *Variable:
		return t.variable(symbol)
	case *function:
		if !symbol.addressed { // it stands where no address can
			refuse("a use of function %s as a number", name)
		}
		return t.symbol(symbol.symbol())
	}
	return t.special(name).Value
}

func (t *translator) symbol(name string) *ir.Value {
	return t.New(ir.Value{Op: ir.Symbol, Type: ir.I64, Name: name})
}

func (t *translator) variable(v *Variable) *ir.Value {
	switch {
	case v.Refusal != "":
		panic(refusal(v.Refusal))
	case v.Managed:
		return t.Load(ir.I64, ir.Invariant, t.symbol(v.PointerSymbol()))
	}
	return t.symbol(v.Symbol())
}

// result assigns to the first operand.
func (in *instruction) result(x number) { in.assign(in.Operands[0], x) }

// assign extends the number if the register is wider than its type.
func (in *instruction) assign(o ptx.Operand, x number) {
	if o.Kind == ptx.Name && o.Name == "_" {
		return
	}
	r, ok := in.lookup(o.Name).(register)
	if !ok || o.Kind != ptx.Name {
		in.refuse()
	}
	x = encode(x)
	in.Set(r.Variable, in.Resize(x.choose(0, ir.SExt, ir.ZExt), r.holds, x.Value))
}

// results assigns to "d" or to "d|p".
func (in *instruction) results(x, flag number) {
	if d := in.Operands[0]; d.Kind == ptx.Pair {
		in.assign(d.Elements[0], x)
		in.assign(d.Elements[1], flag)
		return
	}
	in.result(x)
}

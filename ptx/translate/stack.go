package translate

import "goffload/ptx/ir"

// maxDynamicStack is what alloca can give in one call of a function.
const maxDynamicStack = 64 << 10

// A dynamicStack is a part of the frame, and how much of that is in use.
type dynamicStack struct {
	start *ir.Value
	used  ir.Variable
}

func (t *translator) dynamicStack() dynamicStack {
	if t.stack.start == nil {
		t.stack = dynamicStack{t.entry.Local(maxDynamicStack, 64), t.NewVariable(t.Const(ir.I64, 0), nil)}
	}
	return t.stack
}

func (in *instruction) allocate() {
	in.take("local")
	t, align, s := in.needType(types{"u32", "u64"}), int64(8), in.dynamicStack()
	if len(in.Operands) > 2 {
		align = max(in.Operands[2].Value, align)
	}
	start := in.number(s.start, "u64")
	address, size := start.add(start.with(in.Get(s.used))).add(align-1).and(-align), in.source(1, t).to("u64")
	end := address.sub(start).add(size.min(2 * maxDynamicStack))
	in.Seldom(end.gt(maxDynamicStack).Value, func() { in.trap(ir.StackOverflow, "a function asked alloca for more than 64 KiB") }, nil)
	in.Set(s.used, end.Value)
	in.result(address)
}

func (in *instruction) saveStack() {
	in.arity(1)
	in.needType(types{"u32", "u64"})
	in.result(in.number(in.Get(in.dynamicStack().used), "u64"))
}

func (in *instruction) restoreStack() {
	in.arity(1)
	in.Set(in.dynamicStack().used, in.source(0, in.needType(types{"u32", "u64"})).to("u32").to("u64").Value)
}

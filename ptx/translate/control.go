package translate

import (
	"goffload/ptx"
	"goffload/ptx/ir"
)

func (in *instruction) branch() {
	in.take("uni")
	in.arity(1)
	in.Jump(in.label(in.Operands[0].Name))
	in.Block = in.NewBlock()
}

func (in *instruction) indexedBranch() {
	in.need("idx")
	in.take("uni")
	in.arity(2)
	table, ok := in.lookup(in.Operands[1].Name).(*ptx.BranchTargets)
	if !ok {
		in.refuse()
	}
	index := in.source(0, "u32")
	in.Seldom(index.ge(len(table.Labels)).Value, func() { in.trap(ir.BadInstruction, "an indexed branch went past its table") }, nil)
	var search func(from, to int)
	search = func(from, to int) {
		if middle := (from + to) / 2; middle > from {
			in.If(index.lt(middle).Value, func() { search(from, middle) }, func() { search(middle, to) })
		} else if from < to {
			in.Jump(in.label(table.Labels[from]))
			in.Block = in.NewBlock()
		}
	}
	search(0, len(table.Labels))
}

func (in *instruction) ret() {
	in.take("uni")
	in.Return(nil)
}

func (in *instruction) exit() {
	if !in.function.Kernel {
		in.New(ir.Value{Op: ir.Exit})
	}
	in.Return(nil)
}

func (in *instruction) breakOff() { in.trap(ir.Trapped, "it executed a trap") }

// call reads "call (results), callee, (arguments), prototype".
func (in *instruction) call() {
	in.take("uni")
	args := []*ir.Value{in.lane()}
	var target *ptx.Operand
	for _, o := range in.Operands {
		if o.Kind != ptx.List && target == nil {
			target = &o
		}
		for _, element := range o.Elements {
			argument, ok := in.lookup(element.Name).(local)
			if !ok {
				refuse("a call that passes a register instead of a .param variable")
			}
			args = append(args, argument.address)
		}
	}
	if target == nil {
		in.refuse()
	}
	switch callee, direct := in.lookup(target.Name).(*function); {
	case !direct:
		in.New(ir.Value{Op: ir.Call, Args: append(args, in.value(*target, "u64").Value)})
	case callee.Kernel || len(args) != 1+len(callee.Returns)+len(callee.Params):
		refuse("a call that does not match the declaration of %s", callee.Name)
	default:
		in.Call(in.module.code(callee), args...)
	}
}

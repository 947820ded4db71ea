package translate

import (
	"slices"

	"goffload/ptx"
	"goffload/ptx/ir"
)

// A translator builds the body of one function.
type translator struct {
	*ir.Builder
	entry     *ir.Builder // for what has to reach every block
	module    *Module
	function  *function
	scope     *scope
	carry     register
	stack     dynamicStack
	near      ptx.Location // the last in the function's own file
	frameSize int64        // of the variables in scope
}

func (m *Module) translate(f *function) (why refusal) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if why, ok = r.(refusal); !ok {
				panic(r)
			}
		}
	}()
	t := &translator{Builder: ir.NewBuilder(f.code), entry: ir.NewBuilder(f.code), module: m, function: f, scope: newScope(m.scope)}
	if !f.Defined {
		t.external()
		return ""
	}
	t.carry = t.newRegister(ir.Bool)
	offsets, _ := layOutParams(f.Params)
	for i, v := range slices.Concat(f.Returns, f.Params) {
		switch {
		case v.Space != "param" || v.Err != nil || f.Kernel && len(f.Returns) > 0:
			refuse("parameter %s, which is not plain data in .param space", v.Name)
		case f.Kernel:
			t.scope.names[v.Name] = local{t.With(ir.Add, t.Read(ir.FieldParams), offsets[i]), true}
		default:
			t.scope.names[v.Name] = local{address: t.Param(1 + i)}
		}
	}
	t.fallInto(&ir.Block{})
	t.clearReserved()
	t.statements(f.Body)
	return ""
}

func (t *translator) statements(statements ptx.Block) {
	t.scope = newScope(t.scope)
	frameSize := t.frameSize
	for _, s := range statements {
		switch s := s.(type) {
		case ptx.Label:
			if t.scope.names[string(s)] != nil {
				refuse("two labels named %s", s)
			}
			t.scope.names[string(s)] = &ir.Block{}
		case *ptx.BranchTargets:
			t.scope.names[s.Name] = s
		}
	}
	for _, s := range statements {
		switch s := s.(type) {
		case ptx.Label:
			t.fallInto(t.label(string(s)))
		case *ptx.Variable:
			if _, isLabel := t.scope.names[s.Name].(*ir.Block); isLabel {
				refuse("a label and a variable named %s", s.Name)
			}
			t.declare(s)
		case *ptx.Instruction:
			t.instruction(s)
		case ptx.Block:
			t.statements(s)
		}
	}
	t.scope, t.frameSize = t.scope.parent, frameSize
}

func (t *translator) instruction(source *ptx.Instruction) {
	in := &instruction{translator: t, Instruction: source, left: slices.Clone(source.Modifiers)}
	if source.Err != nil {
		in.refuse()
	}
	if t.module.options.Lines && source.Location.Line > 0 {
		t.Line = ir.Line{File: int32(source.Location.File), Number: int32(source.Location.Line)}
	}
	if t.module.options.Checks != NoChecks {
		t.describe(source)
	}
	if source.Guard == nil {
		in.translate()
		return
	}
	guard := in.value(*source.Guard, "pred").Value
	if t.module.options.Checks == AllChecks {
		t.New(ir.Value{Op: ir.Decide, Args: []*ir.Value{guard}})
	}
	t.If(guard, in.translate, nil)
}

func (in *instruction) translate() {
	if in.convertsFP8() {
		in.convertFP8()
	} else if element := in.packedType(); element != "" {
		in.eachElement(element)
	} else if translate := families[in.Opcode]; translate != nil {
		translate(in)
	} else {
		in.formula()
	}
	if in.Flags = 0; len(in.left) > 0 {
		in.refuse()
	}
}

func (t *translator) label(name string) *ir.Block {
	b, ok := t.lookup(name).(*ir.Block)
	if !ok {
		refuse("a branch to %s, which is not a label", name)
	}
	return b
}

// fallInto places a block, so that blocks keep the order of the text.
func (t *translator) fallInto(b *ir.Block) {
	t.Jump(b)
	b.Index, t.Blocks, t.Block = len(t.Blocks), append(t.Blocks, b), b
}

// lane returns which thread of its group is running.
func (t *translator) lane() *ir.Value {
	if t.function.Kernel {
		return t.New(ir.Value{Op: ir.Lane, Type: ir.I32})
	}
	return t.Param(0)
}

func (t *translator) trap(status int64, cause string) {
	t.New(ir.Value{Op: ir.Trap, Imm: status, Name: cause})
	t.Return(nil)
}

package lower

import (
	"slices"
	"strings"

	"goffload/linker/internal/ptx"
)

func (in *instruction) branch() {
	in.take("uni")
	in.arity(1)
	in.jump(in.label(in.Operands[0].Name))
}

func (in *instruction) indexedBranch() {
	in.need("idx")
	in.take("uni")
	in.arity(2)
	table, ok := in.lookup(in.Operands[1].Name).(*ptx.BranchTargets)
	if !ok {
		in.refuse()
	}
	in.block.selector = in.source(0, "u32")
	for _, name := range table.Labels {
		in.block.targets = append(in.block.targets, in.label(name))
	}
	in.fallInto(&block{})
	in.fault("BAD_INSTRUCTION", "an indexed branch went past its table")
}

func (in *instruction) ret() {
	in.take("uni")
	in.jump(in.returnTo)
}

func (in *instruction) exit() {
	if in.inKernel() {
		in.jump(nil)
	} else {
		in.fault("BAD_INSTRUCTION", "the CPU device cannot run the PTX instruction exit in a function that is called recursively or through a pointer")
	}
}

func (in *instruction) trap() { in.fault("TRAPPED", "it executed a trap") }

// call reads "call (results), callee, (arguments), prototype". In C, a function
// takes the thread and then the address of each result and each argument.
func (in *instruction) call() {
	in.take("uni")
	var arguments []local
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
			arguments = append(arguments, argument)
		}
	}
	if target == nil {
		in.refuse()
	}
	list := "&self"
	for _, a := range arguments {
		list += ", " + string(a)
	}

	callee, direct := in.lookup(target.Name).(*function)
	switch {
	case !direct:
		in.indirect = true
		in.emit("((void (*)(%s))%s)(%s);",
			"const struct thread *"+strings.Repeat(", u8 *", len(arguments)), in.value(*target, "u64"), list)
	case callee.Kernel || len(arguments) != len(callee.Returns)+len(callee.Params):
		refuse("a call that does not match the declaration of %s", callee.Name)
	case in.inlines(callee):
		after := &block{}
		in.function(callee, arguments, after)
		in.fallInto(after)
	default:
		in.module.reach(callee)
		in.calls = append(in.calls, callee)
		in.emit("%s(%s);", callee.cName, list)
	}
}

// inlineLimit is a number of instructions. Inlining could grow a function exponentially.
const inlineLimit = 100_000

// inlines reports whether a call is to become part of its caller. A kernel whose
// waits are all its own needs no stack for each thread.
func (t *translator) inlines(callee *function) bool {
	return callee.pauses && t.size < inlineLimit && !slices.Contains(t.stack, callee)
}

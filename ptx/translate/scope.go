package translate

import (
	"strconv"
	"strings"

	"goffload/ptx"
	"goffload/ptx/ir"
)

// A scope maps PTX's names to a register, an *ir.Block for a label, a *ptx.BranchTargets, a *function,
// a *Variable, a *ptx.Variable in shared memory, or a local.
type scope struct {
	parent *scope
	names  map[string]any
	ranges map[string]*ptx.Variable // %r<8> under "%r"
}

// A local is the address of a variable of one thread, or of a kernel's parameter.
type local struct {
	address  *ir.Value
	readOnly bool
}

// A register holds an integer of its width, whatever that stands for.
type register struct {
	ir.Variable
	holds ir.Type
}

func newScope(parent *scope) *scope {
	return &scope{parent, map[string]any{}, map[string]*ptx.Variable{}}
}

// lookup returns what a name stands for, or nil. The registers of a range come
// into being when first named, since a range may be far larger than its use.
func (t *translator) lookup(name string) any {
	prefix := strings.TrimRight(name, "0123456789")
	for s := t.scope; s != nil; s = s.parent {
		if symbol, ok := s.names[name]; ok {
			return symbol
		}
		if v := s.ranges[prefix]; v != nil {
			if n, err := strconv.Atoi(name[len(prefix):]); err == nil && n < v.Range {
				s.names[name] = t.declaredRegister(v)
				return s.names[name]
			}
		}
	}
	return nil
}

// newRegister starts it at zero, since PTX may copy a value that was never set.
func (t *translator) newRegister(holds ir.Type) register {
	if t.module.options.Checks == AllChecks {
		return register{t.NewVariable(t.Undef(holds), nil), holds}
	}
	return register{t.NewVariable(t.Const(holds, 0), nil), holds}
}

func (t *translator) declaredRegister(v *ptx.Variable) register {
	holds := ir.Integer(8 * int(v.Size))
	if v.Lanes != 1 || holds == ir.Void {
		refuse("vector register %s", v.Name)
	}
	if v.Type == "pred" {
		holds = ir.Bool
	}
	return t.newRegister(holds)
}

// maxFrame is the local memory that CUDA allows a thread.
const maxFrame = 512 << 10

func (t *translator) declare(v *ptx.Variable) {
	switch {
	case v.Err != nil:
		refuse("a declaration that goffload cannot read (%v)", v.Err)
	case v.Space == "reg" && v.Range > 0:
		t.scope.ranges[v.Name] = v
	case v.Space == "reg":
		t.scope.names[v.Name] = t.declaredRegister(v)
	case v.Space == "shared":
		t.scope.names[v.Name] = v
	case v.Space == "local" || v.Space == "param":
		if t.frameSize += v.Size; t.frameSize > maxFrame || v.Align > maxAlign {
			refuse("more than %d KiB of local memory for a thread, or an alignment above %d", maxFrame>>10, maxAlign)
		}
		t.scope.names[v.Name] = local{address: t.entry.Local(v.Size, v.Align)}
	default:
		refuse("a .%s variable inside a function", v.Space)
	}
}

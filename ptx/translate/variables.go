package translate

import (
	"fmt"

	"goffload/ptx"
)

// A Variable is one in global or constant memory.
type Variable struct {
	*ptx.Variable
	// Symbols has what each of its Pointers leads to.
	Symbols []string
	Refusal string // of the functions that use it
}

// Symbol names the variable's memory.
func (v *Variable) Symbol() string { return v.Name + ".variable" }

// PointerSymbol names the way to a managed variable, which the runtime points at a copy that all devices share.
func (v *Variable) PointerSymbol() string { return v.Name + ".managed" }

// maxAlign is the alignment of a page, the most that the loader and the runtime give.
const maxAlign = 4096

// checkVariables resolves their pointers, and refuses those that cannot be defined.
func (m *Module) checkVariables() {
	pointedToBy := map[*Variable][]*Variable{}
	var refused []*Variable
	for _, v := range m.Variables {
		ok := v.Err == nil && !v.Extern && v.Align <= maxAlign && (v.Space == "global" || v.Space == "const")
		for _, p := range v.Pointers {
			switch to := m.scope.names[p.Symbol].(type) {
			case *Variable:
				pointedToBy[to] = append(pointedToBy[to], v)
				ok = ok && !to.Managed // its address is no constant
				v.Symbols = append(v.Symbols, to.Symbol())
			case *function:
				to.addressed = true
				v.Symbols = append(v.Symbols, to.symbol())
			default:
				ok = false
			}
		}
		if !ok {
			v.Refusal, refused = fmt.Sprintf("the declaration or the initial value of variable %s", v.Name), append(refused, v)
		}
	}
	for ; len(refused) > 0; refused = refused[1:] {
		for _, v := range pointedToBy[refused[0]] {
			if v.Refusal == "" {
				v.Refusal, refused = refused[0].Refusal, append(refused, v)
			}
		}
	}
}

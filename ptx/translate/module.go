// Package translate turns PTX's functions into IR, each as what one thread does.
//
// Most instructions are a row in formulas.go, and the others belong to a family in instructions.go.
// What cannot be translated is no error here. The kernels that would run it are refused, with the reason.
package translate

import (
	"fmt"
	"slices"

	"goffload/ptx"
	"goffload/ptx/ir"
)

// A refusal says what a function contains that the CPU device cannot run. The translator unwinds with it.
type refusal string

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// Options say what the translation is for.
type Options struct {
	Lines    bool // values get their source's lines
	RedZones bool // shared variables lie apart
	Checks   Checks
}

// Checks are those that the code is to make for goffload check.
type Checks uint8

const (
	NoChecks Checks = iota
	BoundsChecks
	AllChecks
)

// A Module translates functions as they are asked for.
type Module struct {
	Variables []*Variable
	Kernels   []*ptx.Function

	options   Options
	scope     *scope
	functions []*function
	builtIn   map[string]*ir.Func // what atomics and products of matrices call
	shared    sharedVariables
	files     map[int]string
	sites     uint32
}

// A function is a kernel or a device function. The latter takes its lane, and then
// the address of each result and each argument.
type function struct {
	*ptx.Function
	code    *ir.Func
	refusal refusal
	// What its text names.
	calls               []*function
	shared              []*ptx.Variable
	indirect, addressed bool
}

// New declares all that a module has.
func New(source *ptx.Module, options Options) *Module {
	m := &Module{options: options, files: source.Files, scope: newScope(nil), builtIn: map[string]*ir.Func{}}
	for _, v := range source.Variables {
		if m.scope.names[v.Name] != nil {
			continue
		}
		if m.scope.names[v.Name] = v; v.Space != "shared" {
			g := &Variable{Variable: v}
			m.scope.names[v.Name], m.Variables = g, append(m.Variables, g)
		}
	}
	m.reserveShared()
	for _, source := range source.Functions {
		f := &function{Function: source}
		m.scope.names[f.Name], m.functions = f, append(m.functions, f)
		if f.Kernel && f.Defined {
			m.Kernels = append(m.Kernels, source)
		}
	}
	aliased := map[string]any{}
	for alias, name := range source.Aliases {
		if f, ok := m.scope.names[name].(*function); ok {
			aliased[alias] = f
		}
	}
	for alias, f := range aliased {
		if known, ok := m.scope.names[alias].(*function); m.scope.names[alias] == nil || ok && !known.Defined {
			m.scope.names[alias] = f
		}
	}
	for _, f := range m.functions {
		m.survey(f, f.Body)
	}
	m.checkVariables()
	m.layOutCommonShared()
	return m
}

// survey notes what a function names, so that none has to be translated for another's sake.
func (m *Module) survey(f *function, statements ptx.Block) {
	for _, s := range statements {
		switch s := s.(type) {
		case ptx.Block:
			m.survey(f, s)
		case *ptx.Variable:
			if s.Space == "shared" {
				f.shared = append(f.shared, s)
			}
		case *ptx.Instruction:
			direct := false
			for _, o := range s.Operands {
				switch named := m.scope.names[o.Name].(type) {
				case *ptx.Variable:
					if !slices.Contains(f.shared, named) {
						f.shared = append(f.shared, named)
					}
				case *function:
					if direct = s.Opcode == "call"; direct {
						f.calls = append(f.calls, named)
					} else {
						named.addressed = true
					}
				}
			}
			f.indirect = f.indirect || s.Opcode == "call" && !direct
		}
	}
}

// reach returns a function and all that it calls by name.
func (f *function) reach() []*function {
	all, seen := []*function{f}, map[*function]bool{f: true}
	for i := 0; i < len(all); i++ {
		for _, callee := range all[i].calls {
			if !seen[callee] {
				seen[callee], all = true, append(all, callee)
			}
		}
	}
	return all
}

// Addressed returns the functions that a pointer may lead to.
func (m *Module) Addressed() (functions []*ir.Func) {
	for _, f := range m.functions {
		if f.addressed && !f.Kernel {
			functions = append(functions, m.code(f))
		}
	}
	return functions
}

// UsesAddresses reports whether anything takes the address of a function, or calls through one.
func (m *Module) UsesAddresses() bool {
	return slices.ContainsFunc(m.functions, func(f *function) bool { return f.addressed || f.indirect })
}

// A Launchable is a kernel whose address device code takes.
type Launchable struct {
	Name, Symbol string
	ParamsSize   int64
}

func (m *Module) Launchables() (all []Launchable) {
	for _, f := range m.functions {
		if f.addressed && f.Kernel {
			_, size := layOutParams(f.Params)
			all = append(all, Launchable{f.Name, f.symbol(), size})
		}
	}
	return all
}

// AddressedSymbols returns the names of both kinds, and translates none.
func (m *Module) AddressedSymbols() (names []string) {
	for _, f := range m.functions {
		if f.addressed {
			names = append(names, f.symbol())
		}
	}
	return names
}

// A Kernel is a translated entry of a module.
type Kernel struct {
	*ptx.Function
	Code         *ir.Func // nil if it is refused
	Refusal      string
	ParamOffsets []int64
	ParamsSize   int64
	Shared       SharedLayout
}

// Kernel translates one of the module's Kernels, and what it calls.
func (m *Module) Kernel(source *ptx.Function) *Kernel {
	f := m.scope.names[source.Name].(*function)
	k := &Kernel{Function: source, Shared: m.layOutShared(f)}
	k.ParamOffsets, k.ParamsSize = layOutParams(f.Params)
	k.Code = m.code(f)
	for _, reached := range f.reach() {
		if reached.refusal != "" {
			k.Code, k.Refusal = nil, string(reached.refusal)
			break
		}
	}
	f.code = nil // nothing calls it
	return k
}

func layOutParams(params []*ptx.Variable) (offsets []int64, size int64) {
	for _, p := range params {
		size = alignUp(size, p.Align)
		offsets = append(offsets, size)
		size += p.Size
	}
	return offsets, size
}

func (f *function) symbol() string {
	if f.Kernel {
		return f.Name + ".launchable"
	}
	return f.Name + ".device"
}

// code returns a function's IR. One that is refused traps, since a pointer may still lead to it.
func (m *Module) code(f *function) *ir.Func {
	if f.code != nil {
		return f.code
	}
	var params []ir.Type
	if !f.Kernel {
		params = append([]ir.Type{ir.I32}, slices.Repeat([]ir.Type{ir.I64}, len(f.Returns)+len(f.Params))...)
	}
	f.code = ir.NewFunc(f.Name+".device", ir.Void, params...)
	if f.refusal = m.translate(f); f.refusal != "" {
		*f.code = *ir.NewFunc(f.Name+".device", ir.Void, params...)
		ir.NewBuilder(f.code).New(ir.Value{Op: ir.Trap, Imm: ir.BadInstruction, Name: "the CPU device does not support " + string(f.refusal)})
	}
	f.code.ToSSA()
	return f.code
}

func alignUp(n, alignment int64) int64 { return (n + alignment - 1) / alignment * alignment }

package translate

import (
	"slices"
	"strings"

	"goffload/headers"
	"goffload/ptx/ir"
)

// A signature is that of a C function.
type signature struct {
	name   string
	result ir.Type
	params []ir.Type
}

// services are the functions that a GPU's driver defines.
var services = map[string]signature{
	"vprintf":                       {"goffload_printf", ir.I32, []ir.Type{ir.I64, ir.I64}},
	"malloc":                        {"malloc", ir.I64, []ir.Type{ir.I64}},
	"__cuda_syscall_aligned_malloc": {"goffload_aligned_malloc", ir.I64, []ir.Type{ir.I64, ir.I64}},
	"free":                          {"free", ir.Void, []ir.Type{ir.I64}},
	"__assertfail":                  {"goffload_assert", ir.Void, []ir.Type{ir.I64, ir.I64, ir.I32, ir.I64, ir.I64}},
}

// graphServices are those that only a GPU has.
var graphServices = strings.Fields(`cudaGraphLaunch cudaGraphSetConditional cudaGraphKernelNodeSetParam
	cudaGraphKernelNodeSetEnabled cudaGraphKernelNodeSetGridDim cudaGraphKernelNodeUpdatesApply`)

// IsService reports whether a GPU's driver defines the function for every module.
func IsService(name string) bool {
	_, ok := services[name]
	return ok || slices.Contains(graphServices, name)
}

// mathSignature is for the math functions that are left undefined when no device
// math library is installed. They then come from the host's libm.
func mathSignature(name string) (s signature, ok bool) {
	m, ok := headers.MathFunction(name)
	plain := map[string]ir.Type{"void": ir.Void, "int": ir.I32, "long": ir.I64, "long long": ir.I64, "float": ir.F32, "double": ir.F64}
	convert := func(cType string) ir.Type {
		if headers.IsPointer(cType) {
			return ir.I64
		}
		t, known := plain[cType]
		ok = ok && known
		return t
	}
	s = signature{name: name, result: convert(m.Result)}
	for _, p := range m.Params {
		s.params = append(s.params, convert(p))
	}
	return s, ok
}

// external gives a function that the module only declares a body, which calls C.
func (t *translator) external() {
	f := t.function
	s, ok := services[f.Name]
	if !ok {
		s, ok = mathSignature(f.Name)
	}
	if !ok || f.Kernel || len(f.Params) != len(s.params) || len(f.Returns) != min(int(s.result), 1) {
		refuse("a call to %s, which is not defined", f.Name)
	}
	call := ir.Value{Op: ir.Call, Type: s.result, Name: s.name, Flags: ir.Bare}
	for i, p := range s.params {
		call.Args = append(call.Args, t.Load(p, 0, t.Param(1+len(f.Returns)+i)))
	}
	if f.Name == "__assertfail" { // it names the thread
		call.Flags, call.Args = 0, append([]*ir.Value{t.lane()}, call.Args[:4]...)
	}
	switch result := t.New(call); {
	case f.Name == "__assertfail":
		t.trap(ir.AssertionFailed, "an assertion failed")
	case s.result != ir.Void:
		t.Store(0, t.Param(1), result)
	}
}

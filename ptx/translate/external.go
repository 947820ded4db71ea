package translate

import (
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/headers"
	"goffload/ptx/ir"
)

// A signature is that of a C function. A parameter of no type is passed by its address.
type signature struct {
	name   string
	result ir.Type
	params []ir.Type
	// ofThread puts the group and the lane before them.
	ofThread bool
}

// spelled reads a result and parameters: l for 64 bits, i for 32, v for none, and after t those of a thread.
func spelled(name, letters string) signature {
	letters, ofThread := strings.CutPrefix(letters, "t")
	var all []ir.Type
	for _, letter := range letters {
		all = append(all, map[rune]ir.Type{'l': ir.I64, 'i': ir.I32, 'v': ir.Void}[letter])
	}
	return signature{name, all[0], all[1:], ofThread}
}

// services are the functions that a GPU's driver defines.
var services = map[string]signature{
	"vprintf":                       spelled("goffload_printf", "ill"),
	"malloc":                        spelled("goffload_malloc", "tll"),
	"__cuda_syscall_aligned_malloc": spelled("goffload_aligned_malloc", "tlll"),
	"free":                          spelled("goffload_free", "tvl"),
	"__assertfail":                  spelled("goffload_assert", "tvllill"),
	"cudaGraphSetConditional":       spelled("goffload_set_condition", "vli"),
}

// graphServices are those that only a GPU has.
var graphServices = strings.Fields(`cudaGraphLaunch cudaGraphKernelNodeSetParam
	cudaGraphKernelNodeSetEnabled cudaGraphKernelNodeSetGridDim cudaGraphKernelNodeUpdatesApply`)

// IsService reports whether a GPU's driver defines the function for every module.
func IsService(name string) bool {
	_, ok := services[name]
	return ok || slices.Contains(graphServices, name)
}

// deviceRuntime has the functions of NVIDIA's libcudadevrt, without their prefixes and suffixes.
var deviceRuntime = map[string]signature{
	"GetParameterBuffer": spelled("goffload_parameters", "tlll"), "GetParameterBufferV2": spelled("goffload_parameters_for", "tllvvi"),
	"LaunchDevice": spelled("goffload_launch", "tillvvil"), "LaunchDeviceV2": spelled("goffload_submit", "till"),
	"MemcpyAsync": spelled("goffload_copy", "tilllil"), "MemsetAsync": spelled("goffload_fill", "tilill"),
	"GetLastError": spelled("goffload_take_error", "ti"), "PeekAtLastError": spelled("goffload_peek_error", "ti"),
	"GetErrorString": spelled("goffload_error_text", "li"), "GetDevice": spelled("goffload_device", "til"),
	"Malloc": spelled("goffload_allocate", "till"), "Free": spelled("goffload_release", "til"),
	"StreamCreateWithFlags": spelled("goffload_new_handle", "ili"), "EventCreateWithFlags": spelled("goffload_new_handle", "ili"),
	"StreamDestroy": spelled("goffload_in_order", "il"), "EventDestroy": spelled("goffload_in_order", "il"),
	"EventRecord": spelled("goffload_in_order", "ill"), "StreamWaitEvent": spelled("goffload_in_order", "illi"),
}

func deviceRuntimeSignature(name string) (signature, bool) {
	stem, ok := strings.CutPrefix(strings.Replace(name, "__cudaCDP2", "cuda", 1), "cuda")
	s, known := deviceRuntime[strings.TrimSuffix(stem, "_ptsz")]
	return s, ok && known
}

// IsInDeviceRuntime reports whether a GPU takes a function from libcudadevrt.
func IsInDeviceRuntime(name string) bool {
	_, ok := deviceRuntimeSignature(name)
	return ok || strings.HasPrefix(name, "__cudaCDP2")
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
		s, ok = deviceRuntimeSignature(f.Name)
	}
	if !ok {
		s, ok = mathSignature(f.Name)
	}
	if !ok || f.Kernel || len(f.Params) != len(s.params) || len(f.Returns) != min(int(s.result), 1) {
		refuse("a call to %s, which is not defined", f.Name)
	}
	if t.module.options.Checks != NoChecks {
		t.Line.Site = &ir.Site{How: cpuimage.Reads | cpuimage.Writes}
	}
	call := ir.Value{Op: ir.Call, Type: s.result, Name: s.name, Flags: ir.Bare}
	if s.ofThread {
		call.Flags, call.Args = 0, []*ir.Value{t.lane()}
	}
	for i, p := range s.params {
		argument := t.Param(1 + len(f.Returns) + i)
		if p != ir.Void {
			argument = t.Load(p, 0, argument)
		}
		call.Args = append(call.Args, argument)
	}
	switch result := t.New(call); {
	case f.Name == "__assertfail":
		t.trap(ir.AssertionFailed, "an assertion failed")
	case s.result != ir.Void:
		t.Store(0, t.Param(1), result)
	}
}

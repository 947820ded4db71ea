// Package cudart is the CUDA runtime API over the driver API.
//
// It keeps what the driver does not know: the current device, the last error, and the host's names for kernels
// and variables. A call that differs from one of the driver's by no more than that is a row in relays.go.
package cudart

/*
#include <stdint.h>

static inline int32_t *last_error(void) {
  static _Thread_local int32_t code;
  return &code;
}
*/
import "C"

import (
	"sync"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/nvidia"
	"goffload/runtime/internal/platform"
)

// Calls returns the functions that are more than relays.
var Calls = sync.OnceValue(func() abi.Calls {
	return abi.Join(deviceCalls(), memoryCalls(), copyCalls(), fillCalls(), symbolCalls(), kernelCalls(), launchCalls(),
		arrayCalls(), textureCalls(), graphCalls(), interopCalls(), abi.Calls{
			"cudaPeekAtLastError": func() uint32 { return uint32(*C.last_error()) },
			"cudaGetLastError": func() uint32 {
				last := C.last_error()
				defer func() { *last = 0 }()
				return uint32(*last)
			},
		})
})

// Convention has the thread's context, which is then current, and the device that an ordinal names.
var Convention = abi.Convention{Objects: []abi.Object{abi.Implicit(current), abi.ByHandle(platform.Device)}}

// status turns the outcome of a call into its result and the thread's last error.
func status(err error) int32 {
	code := cu.CodeOf(err)
	if code != cu.NotReady {
		*C.last_error() = C.int32_t(code)
	}
	return int32(code)
}

// Bind returns what answers one of the runtime's functions.
func Bind(call api.Call, caller uintptr) abi.Binding {
	if call.Name == "cudaLaunchKernel" || call.Name == "__cudaLaunchKernel" {
		return abi.Bind(launchFromFrame(call), status)
	}
	if function := Calls()[call.Name]; function != nil {
		return abi.Bind(Convention.Must(function, call), status)
	}
	if r, ok := FindRelay(call); ok {
		return abi.Bind(r.function(call.Name), status)
	}
	return abi.Bind(leftOver(call, caller), status)
}

// leftOver is for a function that only NVIDIA's runtime has. That shares the driver's contexts and handles with this one.
func leftOver(call api.Call, caller uintptr) abi.Function {
	p, err := platform.Chosen()
	if err == nil && !p.IsGPU {
		err = cu.Missing(call.Name)
	}
	if err != nil {
		return abi.Failing(err)
	}
	address, err := nvidia.Symbol(api.Runtime, call.Symbol(), caller)
	if err != nil {
		return abi.Failing(cu.NotSupported.Explain("%v, or link with --goffload-runtime=vendor", err))
	}
	return abi.Forward(address, call)
}

func give[T any](out *T, value T) error {
	*out = value
	return nil
}

// giveUnless stores a result, if there is no error.
func giveUnless[T any](out *T, value T, err error) error {
	if err == nil {
		*out = value
	}
	return err
}

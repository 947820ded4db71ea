// Package libcuda gives programs CUDA's driver API: NVIDIA's own functions for a GPU, and else those of the CPU device.
package libcuda

import (
	"sync"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/nvidia"
	"goffload/runtime/internal/platform"
)

func status(err error) int32 { return int32(cu.CodeOf(err)) }

// Calls returns the functions that are not the back end's. Those work before cuInit.
func Calls() abi.Calls {
	return abi.Join(abi.Calls{
		"cuGetErrorName":   func(code int32, out *uintptr) error { return describe(code, out, 0) },
		"cuGetErrorString": func(code int32, out *uintptr) error { return describe(code, out, 1) },
		"cuGetProcAddress": func(name uintptr, out *uintptr, version int32, flags uint64) error {
			if err := FindFunction(name, out, version, flags, cu.Optional[int32]{}); err != nil || *out != 0 {
				return err
			}
			return cu.NotFound
		},
		"cuGetProcAddress_v2": FindFunction,
	})
}

// Bind chooses the back end only when the program starts the driver.
func Bind(call api.Call, _ uintptr) abi.Binding {
	if own := Calls()[call.Name]; own != nil {
		return abi.Bind(new(abi.Convention).Must(own, call), status)
	}
	binding := sync.OnceValue(func() abi.Binding { return bindChosen(call) })
	canCall := func() bool {
		return platform.IsChosen() || call.Name == "cuInit" || call.Name == "cuDriverGetVersion" || nvidia.IsLoaded()
	}
	if canCall() {
		return binding()
	}
	return abi.Binding{Handler: func(f *abi.Frame) {
		if !canCall() {
			f.Result = uintptr(cu.InitializationFailed)
		} else if b := binding(); b.Handler != nil {
			b.Handler(f)
		} else {
			f.Next = b.Address
		}
	}}
}

func bindChosen(call api.Call) abi.Binding {
	if p, err := platform.Chosen(); err == nil && p.IsGPU {
		if address, err := nvidia.Address(call.Symbol()); err == nil {
			return abi.Binding{Address: address}
		}
	}
	return abi.Bind(Function(call, call.Name), status)
}

// Function returns the back end's function for a row of the driver's table. The program knows it by a name.
func Function(call api.Call, name string) abi.Function {
	p, err := platform.Chosen()
	if err != nil {
		return abi.Failing(err)
	}
	if !p.IsGPU {
		if function := cpu.Function(call); function != nil {
			return function
		}
		return abi.Failing(cu.Missing(name))
	}
	address, err := nvidia.Address(call.Symbol())
	if err != nil {
		return abi.Failing(err)
	}
	return abi.Forward(address, call)
}

var descriptions = sync.OnceValue(func() map[int32][2]uintptr {
	all := map[int32][2]uintptr{0: {libc.NewString("CUDA_SUCCESS"), libc.NewString("no error")}}
	for _, e := range api.Errors() {
		if e.DriverName != "" {
			all[int32(e.Code)] = [2]uintptr{libc.NewString("CUDA_ERROR_" + e.DriverName), libc.NewString(e.Text)}
		}
	}
	return all
})

func describe(code int32, out *uintptr, which int) error {
	if *out = descriptions()[code][which]; *out == 0 {
		return cu.InvalidValue
	}
	return nil
}

// The flags of FindFunction, after zero.
const (
	ForLegacyStream = iota + 1
	ForPerThreadStream
)

// FindFunction is cuGetProcAddress. It gives the core's own entries, so that the back end is still to be chosen,
// and asks a GPU's driver only for what is newer than those.
func FindFunction(name uintptr, out *uintptr, version int32, flags uint64, result cu.Optional[int32]) error {
	const notFound = 1
	call, known := api.Newest(libc.String(name), int(version))
	if (!known || version > cu.Version13) && (platform.IsChosen() || nvidia.IsLoaded()) {
		if p, err := platform.Chosen(); err == nil && p.IsGPU {
			return cu.API.GetProcAddress(name, out, version, flags, result)
		}
	}
	if *out = 0; name == 0 || flags > ForPerThreadStream {
		return cu.InvalidValue
	}
	if call.PerThread = flags == ForPerThreadStream; known {
		*out = libc.Self().Symbol(call.Symbol())
	}
	result.Set(notFound * cu.Flag(*out == 0))
	return nil
}

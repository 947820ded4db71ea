// Package curand gives the CPU device cuRAND's host API. NVIDIA's library has the same
// generators for the host, which need no GPU, and here the device's memory is the host's.
package curand

import (
	"strings"
	"sync"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/nvidia"
	"goffload/runtime/internal/platform"
)

const launchFailure, initializationFailed = 201, 203

// streams has that of each generator for the device.
var streams sync.Map

func Bind(call api.Call, caller uintptr) abi.Binding {
	address, err := nvidia.Symbol(api.Rand, call.Name, caller)
	if err != nil {
		return abi.Bind(abi.Failing(cu.NotSupported.Explain("%v", err)), func(error) int32 { return initializationFailed })
	}
	p, err := platform.Chosen()
	switch {
	case err != nil || p.IsGPU:
	case call.Name == "curandCreateGenerator":
		return abi.Binding{Handler: create(caller)}
	case call.Name == "curandSetStream":
		return abi.Binding{Handler: func(f *abi.Frame) {
			if _, onDevice := streams.Load(f.Integers[0]); onDevice {
				streams.Store(f.Integers[0], cu.Stream(f.Integers[1]))
			} else {
				f.Next = address
			}
		}}
	case call.Name == "curandDestroyGenerator":
		return abi.Binding{Handler: func(f *abi.Frame) {
			streams.Delete(f.Integers[0])
			f.Next = address
		}}
	case strings.HasPrefix(call.Name, "curandGenerate"):
		return abi.Bind(inTurn(p, address), func(error) int32 { return launchFailure })
	}
	return abi.Binding{Address: address}
}

func create(caller uintptr) abi.Handler {
	call, _ := api.Rand.Find("curandCreateGeneratorHost")
	address, _ := nvidia.Symbol(api.Rand, call.Name, caller) // every version has it
	forward := abi.Forward(address, call)
	return func(f *abi.Frame) {
		if f.Result = uintptr(cu.CodeOf(forward(f))); f.Result == 0 {
			streams.Store(*libc.At[uintptr](f.Integers[0]), cu.DefaultStream)
		}
	}
}

// inTurn generates once the generator's stream has done its earlier work.
func inTurn(p *platform.Platform, address uintptr) abi.Function {
	return func(f *abi.Frame) (err error) {
		if s, onDevice := streams.Load(f.Integers[0]); onDevice {
			if _, err = p.Enter(); err == nil {
				err = cu.API.StreamSynchronize(s.(cu.Stream))
			}
		}
		if cu.CodeOf(err) == cu.CaptureUnsupported {
			return cu.Missing("cuRAND in a stream that is being captured")
		}
		if err == nil {
			check.Trust(f.Integers[1])
			check.Visit() // for good, since NVIDIA's function returns to the program
			f.Next = address
		}
		return err
	}
}

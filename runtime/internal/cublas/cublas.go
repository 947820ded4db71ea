// Package cublas is cuBLAS and cuBLASLt. For a GPU it leads to NVIDIA's. For the CPU device
// it gives OpenBLAS the work, in the order of a stream.
package cublas

import (
	"cmp"
	"errors"
	"fmt"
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

// A status is a cublasStatus_t.
type status int32

const (
	notInitialized  status = 1
	invalidValue    status = 7
	executionFailed status = 13
	notSupported    status = 15
)

func (s status) Error() string { return statusTexts[s][0] }

var statusTexts = map[status][2]string{
	0: {"SUCCESS", "success"}, notInitialized: {"NOT_INITIALIZED", "the library was not initialized"}, 3: {"ALLOC_FAILED", "an allocation failed"},
	invalidValue: {"INVALID_VALUE", "an argument has a value that is not allowed"}, 8: {"ARCH_MISMATCH", "the device lacks a feature"},
	11: {"MAPPING_ERROR", "the device's memory could not be reached"}, executionFailed: {"EXECUTION_FAILED", "the work could not be run"},
	14: {"INTERNAL_ERROR", "the library failed"}, notSupported: {"NOT_SUPPORTED", "the request is not supported"}, 16: {"LICENSE_ERROR", "a license is missing"},
}

// statusOf also takes the driver's errors.
func statusOf(err error) int32 {
	if s, ok := errors.AsType[status](err); ok {
		return int32(s)
	}
	byCode := map[cu.Code]status{cu.InvalidValue: invalidValue, cu.InvalidPitch: invalidValue, cu.NotSupported: notSupported, cu.InitializationFailed: notInitialized}
	return int32(cmp.Or(byCode[cu.CodeOf(err)], executionFailed))
}

func require(holds bool) error {
	if holds {
		return nil
	}
	return invalidValue
}

func give[T any](out *T, value T) error {
	*out = value
	return nil
}

// Calls returns the functions that are written out one by one.
var Calls = sync.OnceValue(func() abi.Calls {
	return abi.Join(handleCalls(), transferCalls(), productCalls(), vectorProductCalls(), mixedCalls(), descriptorCalls(), matmulCalls(), abi.Calls{
		"cublasGetStatusName cublasLtGetStatusName":     func(s status) uintptr { return libc.Lasting("CUBLAS_STATUS_" + cmp.Or(statusTexts[s][0], "UNKNOWN")) },
		"cublasGetStatusString cublasLtGetStatusString": func(s status) uintptr { return libc.Lasting(cmp.Or(statusTexts[s][1], "unknown status")) },
	})
})

var convention = abi.Convention{Objects: []abi.Object{abi.ByHandle(findHandle)}}

// Function returns the CPU device's for a row, or nil. The error says that its parameters are not the row's.
func Function(call api.Call) (abi.Function, error) {
	name := strings.TrimSuffix(call.Name, "_64")
	if function := Calls()[name]; function != nil {
		return convention.Adapt(function, call)
	}
	if function := extension(name); function != nil {
		return convention.Adapt(function, call)
	}
	return findRoutine(name, call)
}

func Bind(call api.Call, caller uintptr) abi.Binding {
	p, err := platform.Chosen()
	if err == nil && p.IsGPU {
		library := api.BLAS
		if strings.HasPrefix(call.Name, "cublasLt") {
			library = api.BLASLt
		}
		var address uintptr
		if address, err = nvidia.Symbol(library, call.Name, caller); err == nil {
			return abi.Binding{Address: address}
		}
	}
	function, errRow := Function(call)
	switch {
	case strings.Contains(call.Name, "GetStatus"): // programs call these to report any of what follows
	case err != nil || errRow != nil:
		function = abi.Failing(cu.InitializationFailed.Explain("%v", cmp.Or(err, errRow)))
	case function == nil:
		function = abi.Failing(cu.Missing(call.Name))
	}
	if unchecked := function; check.On() {
		function = func(f *abi.Frame) error {
			for _, word := range f.Words(call) {
				check.Trust(uintptr(word))
			}
			return unchecked(f)
		}
	}
	return abi.Bind(function, statusOf)
}

func unsupportedTypes(types ...dataType) error {
	return cu.Missing(fmt.Sprint("this cuBLAS function with the cudaDataType values ", types))
}

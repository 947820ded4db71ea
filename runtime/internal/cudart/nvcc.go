package cudart

// #include "types.h"
import "C"

import (
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// What nvcc's host code calls, and clang's does not.

// A kernel's handle is its stub, which stays good on every device and after a reset.
//
//export __cudaGetKernel
func __cudaGetKernel(out *uintptr, stub uintptr) status {
	if out == nil {
		return finish(device.InvalidValue)
	}
	*out = stub
	return 0
}

//export __cudaLaunchKernel
func __cudaLaunchKernel(stub uintptr, grid, block C.dim3, arguments uintptr, shared uint64, stream uintptr) status {
	return cudaLaunchKernel(stub, grid, block, arguments, shared, stream)
}

// __cudaInitModule precedes the host's first use of a __managed__ variable, which cannot fail.
//
//export __cudaInitModule
func __cudaInitModule(wrapper uintptr) bool {
	if s := onDevice(func(c *context) error { return c.bindManaged(registry.module(wrapper)) }); s != 0 {
		libc.Fatal("the host uses a __managed__ variable, and no device can hold it (%v)", device.Code(s))
	}
	return true
}

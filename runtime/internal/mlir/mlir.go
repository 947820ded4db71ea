// Package mlir is the runtime that MLIR's gpu dialect is lowered to calls of, on CUDA's devices.
//
// MLIR 19 and 22 leave out the last argument of mgpuModuleLoadJIT, so that is never read.
package mlir

/*
static inline int *default_device(void) {
  static _Thread_local int ordinal;
  return &ordinal;
}
*/
import "C"

import (
	"bytes"
	"math"

	"goffload/bundler/fatbin"
	"goffload/runtime/internal/client"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/platform"
)

func current() *device.Device {
	d, err := platform.Device(int32(*C.default_device()))
	client.Check("MLIR's runtime has no device", err)
	return d
}

func do(call string, calls func() error) { client.Check(call, current().Do(calls)) }

//export mgpuSetDefaultDevice
func mgpuSetDefaultDevice(ordinal int32) {
	_, err := platform.Device(ordinal)
	client.Check("mgpuSetDefaultDevice", err)
	*C.default_device() = C.int(ordinal)
}

//export mgpuModuleLoad
func mgpuModuleLoad(data uintptr, size uint64) uintptr {
	const call = "mgpuModuleLoad"
	image := libc.Slice[byte](data, int(size))
	if _, err := fatbin.Size(image); err == nil {
		return client.Load(call, current(), device.Image{Fatbinary: image})
	}
	if bytes.HasPrefix(image, []byte("BC\xC0\xDE")) {
		libc.Fatal("%s: no device loads bitcode; use gpu-module-to-binary{format=isa}", call)
	}
	return client.Load(call, current(), device.Image{Bare: image})
}

//export mgpuModuleLoadJIT
func mgpuModuleLoadJIT(ptx uintptr) uintptr {
	return client.Load("mgpuModuleLoadJIT", current(), device.Image{Bare: []byte(libc.String(ptx))})
}

// mgpuModuleUnload only checks the handle; see client.Modules.
//
//export mgpuModuleUnload
func mgpuModuleUnload(module uintptr) { client.Modules.Get("mgpuModuleUnload", module) }

//export mgpuModuleGetFunction
func mgpuModuleGetFunction(module, name uintptr) uintptr {
	return client.FindKernel("mgpuModuleGetFunction", module, libc.String(name))
}

//export mgpuLaunchKernel
func mgpuLaunchKernel(kernel, gridX, gridY, gridZ, blockX, blockY, blockZ uintptr, shared int32, stream, arguments, extra uintptr) {
	const call = "mgpuLaunchKernel"
	if extra != 0 || shared < 0 || max(gridX, gridY, gridZ, blockX, blockY, blockZ) > math.MaxInt32 {
		libc.Fatal("%s: a size is out of range, or the arguments are not an array of pointers", call)
	}
	k := client.Kernels.Get(call, kernel)
	if min(gridX, gridY, gridZ, blockX, blockY, blockZ) == 0 { // as for a dynamic shape with no elements
		return
	}
	if shared > 0 { // what it may have without asking depends on its static shared memory
		allowed, err := k.Attribute(cu.KernelMaxDynamicShared)
		if err == nil && int(shared) > allowed {
			err = k.SetAttribute(cu.KernelMaxDynamicShared, shared)
		}
		client.Check(call, err)
	}
	client.Check(call, k.Launch(device.Launch{
		Grid: [3]uint32{uint32(gridX), uint32(gridY), uint32(gridZ)}, Block: [3]uint32{uint32(blockX), uint32(blockY), uint32(blockZ)},
		Shared: uint64(shared), Stream: cu.Stream(stream), Pointers: arguments,
	}))
}

//export mgpuStreamCreate
func mgpuStreamCreate() uintptr {
	var s cu.Stream
	do("mgpuStreamCreate", func() error { return cu.API.StreamCreate(&s, cu.NonBlocking, 0) })
	return uintptr(s)
}

//export mgpuStreamDestroy
func mgpuStreamDestroy(stream uintptr) {
	client.CheckRelease("mgpuStreamDestroy", current().Do(func() error { return cu.API.StreamDestroy(cu.Stream(stream)) }))
}

//export mgpuStreamSynchronize
func mgpuStreamSynchronize(stream uintptr) {
	client.Check("mgpuStreamSynchronize", current().FinishStream(cu.Stream(stream)))
}

//export mgpuStreamWaitEvent
func mgpuStreamWaitEvent(stream, event uintptr) {
	do("mgpuStreamWaitEvent", func() error { return cu.API.StreamWaitEvent(cu.Stream(stream), event, 0) })
}

//export mgpuEventCreate
func mgpuEventCreate() uintptr {
	var event uintptr
	do("mgpuEventCreate", func() error { return cu.API.EventCreate(&event, cu.EventWithoutTiming) })
	return event
}

//export mgpuEventDestroy
func mgpuEventDestroy(event uintptr) {
	client.CheckRelease("mgpuEventDestroy", current().Do(func() error { return cu.API.EventDestroy(event) }))
}

//export mgpuEventSynchronize
func mgpuEventSynchronize(event uintptr) {
	do("mgpuEventSynchronize", func() error { return cu.API.EventSynchronize(event) })
}

//export mgpuEventRecord
func mgpuEventRecord(event, stream uintptr) {
	do("mgpuEventRecord", func() error { return cu.API.EventRecord(event, cu.Stream(stream)) })
}

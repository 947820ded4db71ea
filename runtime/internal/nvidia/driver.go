// Package nvidia is the back end for NVIDIA's GPUs. It loads the driver at run
// time and works in each device's primary context. Its streams, events and
// addresses are the driver's own.
package nvidia

import (
	"fmt"
	"sync"
	"unsafe"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// A function is an entry point of the driver.
type function uintptr

// driver holds the entry points, under the names that cuda.h gives them.
var driver struct {
	init, driverGetVersion, deviceGetCount, deviceGet                         function
	deviceGetName, deviceGetUUID, deviceTotalMem, deviceGetAttribute          function
	primaryCtxRetain, primaryCtxRelease, primaryCtxReset                      function
	ctxSetCurrent, ctxSynchronize                                             function
	moduleLoadDataEx, moduleUnload, moduleGetFunction, moduleGetGlobal        function
	launchKernel, funcGetAttribute, funcSetAttribute                          function
	memGetInfo, memAlloc, memAllocManaged, memHostAlloc, memFree, memFreeHost function
	memHostGetDevicePointer, memcpy, memcpyAsync, memsetD8, memsetD8Async     function
	streamCreate, streamDestroy, streamSynchronize, streamQuery               function
	streamWaitEvent, eventCreate, eventDestroy, eventRecord                   function
	eventSynchronize, eventQuery, eventElapsedTime                            function
}

var symbols = map[string]*function{
	"cuInit":                       &driver.init,
	"cuDriverGetVersion":           &driver.driverGetVersion,
	"cuDeviceGetCount":             &driver.deviceGetCount,
	"cuDeviceGet":                  &driver.deviceGet,
	"cuDeviceGetName":              &driver.deviceGetName,
	"cuDeviceGetUuid_v2":           &driver.deviceGetUUID,
	"cuDeviceTotalMem_v2":          &driver.deviceTotalMem,
	"cuDeviceGetAttribute":         &driver.deviceGetAttribute,
	"cuDevicePrimaryCtxRetain":     &driver.primaryCtxRetain,
	"cuDevicePrimaryCtxRelease_v2": &driver.primaryCtxRelease,
	"cuDevicePrimaryCtxReset_v2":   &driver.primaryCtxReset,
	"cuCtxSetCurrent":              &driver.ctxSetCurrent,
	"cuCtxSynchronize":             &driver.ctxSynchronize,
	"cuModuleLoadDataEx":           &driver.moduleLoadDataEx,
	"cuModuleUnload":               &driver.moduleUnload,
	"cuModuleGetFunction":          &driver.moduleGetFunction,
	"cuModuleGetGlobal_v2":         &driver.moduleGetGlobal,
	"cuLaunchKernel":               &driver.launchKernel,
	"cuFuncGetAttribute":           &driver.funcGetAttribute,
	"cuFuncSetAttribute":           &driver.funcSetAttribute,
	"cuMemGetInfo_v2":              &driver.memGetInfo,
	"cuMemAlloc_v2":                &driver.memAlloc,
	"cuMemAllocManaged":            &driver.memAllocManaged,
	"cuMemHostAlloc":               &driver.memHostAlloc,
	"cuMemFree_v2":                 &driver.memFree,
	"cuMemFreeHost":                &driver.memFreeHost,
	"cuMemHostGetDevicePointer_v2": &driver.memHostGetDevicePointer,
	"cuMemcpy":                     &driver.memcpy,
	"cuMemcpyAsync":                &driver.memcpyAsync,
	"cuMemsetD8_v2":                &driver.memsetD8,
	"cuMemsetD8Async":              &driver.memsetD8Async,
	"cuStreamCreate":               &driver.streamCreate,
	"cuStreamDestroy_v2":           &driver.streamDestroy,
	"cuStreamSynchronize":          &driver.streamSynchronize,
	"cuStreamQuery":                &driver.streamQuery,
	"cuStreamWaitEvent":            &driver.streamWaitEvent,
	"cuEventCreate":                &driver.eventCreate,
	"cuEventDestroy_v2":            &driver.eventDestroy,
	"cuEventRecord":                &driver.eventRecord,
	"cuEventSynchronize":           &driver.eventSynchronize,
	"cuEventQuery":                 &driver.eventQuery,
	"cuEventElapsedTime":           &driver.eventElapsedTime,
}

//go:uintptrescapes
func (f function) call(args ...uintptr) error {
	if code := device.Code(libc.Call(uintptr(f), args...)); code != 0 {
		return code
	}
	return nil
}

// A System is the driver and its GPUs.
type System struct {
	Version int // of the CUDA API that the driver supports: 12040 for 12.4
	GPUs    []*GPU
}

// Open starts the driver, once. The error says why no GPU can be used.
var Open = sync.OnceValues(func() (*System, error) {
	library, err := libc.Open("libcuda.so.1")
	if err != nil {
		return nil, device.InsufficientDriver.Explain("NVIDIA's driver is not installed (%v)", err)
	}
	for name, f := range symbols {
		if *f = function(library.Symbol(name)); *f == 0 {
			return nil, device.InsufficientDriver.Explain("NVIDIA's driver is too old to have %s", name)
		}
	}
	var version, count int32
	if err := driver.init.call(0); err != nil {
		return nil, explain(err, "NVIDIA's driver did not start")
	}
	if err := driver.driverGetVersion.call(uintptr(unsafe.Pointer(&version))); err != nil {
		return nil, explain(err, "NVIDIA's driver did not give its version")
	}
	if err := driver.deviceGetCount.call(uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, explain(err, "NVIDIA's driver did not list its GPUs")
	}
	if count == 0 {
		return nil, device.NoDevice.Explain("NVIDIA's driver found no GPU")
	}
	system := &System{Version: int(version)}
	for ordinal := range uintptr(count) {
		var handle int32
		if err := driver.deviceGet.call(uintptr(unsafe.Pointer(&handle)), ordinal); err != nil {
			return nil, explain(err, fmt.Sprintf("NVIDIA's driver did not open GPU %d", ordinal))
		}
		system.GPUs = append(system.GPUs, &GPU{handle: uintptr(handle), driverVersion: system.Version})
	}
	return system, nil
})

func explain(err error, what string) error {
	return device.CodeOf(err).Explain("%s (%v)", what, err)
}

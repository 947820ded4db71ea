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

// A function is an entry point of the driver. Every driver for CUDA 12 has them all.
type function struct {
	name    string
	address uintptr
}

var functions []*function

// entry declares a function under the name that cuda.h gives it.
func entry(name string) *function {
	functions = append(functions, &function{name: name})
	return functions[len(functions)-1]
}

//go:uintptrescapes
func (f *function) call(args ...uintptr) error {
	if code := device.Code(libc.Call(f.address, args...)); code != 0 {
		return code
	}
	return nil
}

func either(first bool, a, b *function) *function {
	if first {
		return a
	}
	return b
}

var (
	cuDeviceGet        = entry("cuDeviceGet")
	cuDeviceGetCount   = entry("cuDeviceGetCount")
	cuDriverGetVersion = entry("cuDriverGetVersion")
	cuInit             = entry("cuInit")
)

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
	for _, f := range functions {
		if f.address = library.Symbol(f.name); f.address == 0 {
			return nil, device.InsufficientDriver.Explain("NVIDIA's driver is too old to have %s", f.name)
		}
	}
	var version, count int32
	if err := cuInit.call(0); err != nil {
		return nil, explain(err, "NVIDIA's driver did not start")
	}
	if err := cuDriverGetVersion.call(uintptr(unsafe.Pointer(&version))); err != nil {
		return nil, explain(err, "NVIDIA's driver did not give its version")
	}
	if err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, explain(err, "NVIDIA's driver did not list its GPUs")
	}
	if count == 0 {
		return nil, device.NoDevice.Explain("NVIDIA's driver found no GPU")
	}
	system := &System{Version: int(version)}
	for ordinal := range uintptr(count) {
		var handle int32
		if err := cuDeviceGet.call(uintptr(unsafe.Pointer(&handle)), ordinal); err != nil {
			return nil, explain(err, fmt.Sprintf("NVIDIA's driver did not open GPU %d", ordinal))
		}
		system.GPUs = append(system.GPUs, &GPU{handle: uintptr(handle), driverVersion: system.Version})
	}
	return system, nil
})

func explain(err error, what string) error {
	return device.CodeOf(err).Explain("%s (%v)", what, err)
}

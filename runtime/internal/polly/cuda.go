package polly

import "C"

import (
	"goffload/runtime/internal/client"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/platform"
)

type cuda struct{ *device.Device }

func openCUDA() (cuda, error) {
	d, err := platform.Device(0)
	return cuda{d}, err
}

func (c cuda) kernel(image, name string) (uintptr, error) {
	const call = "polly_getKernel"
	return client.FindKernel(call, client.Load(call, c.Device, device.Image{Bare: []byte(image)}), name), nil
}

func (c cuda) allocate(size uint64) (uintptr, error) { return c.Alloc(device.Global, size, 0) }
func (c cuda) free(buffer uintptr) error             { return c.Free(device.Global, buffer) }
func (c cuda) finish() error                         { return c.Finish() }

func (c cuda) copy(buffer, host uintptr, size uint64, direction device.Direction) error {
	if direction == device.DeviceToHost {
		return c.Copy(host, buffer, size, direction, cu.Blocking)
	}
	return c.Copy(buffer, host, size, direction, cu.Blocking)
}

func (cuda) launch(kernel uintptr, l device.Launch) error {
	return client.Kernels.Get("polly_launchKernel", kernel).Launch(l)
}

//export polly_mallocManaged
func polly_mallocManaged(size uint64) (address uintptr) {
	c, err := openCUDA()
	if err == nil {
		address, err = c.Alloc(device.Managed, max(size, 1), 1) // attached to every stream
	}
	client.Check("polly_mallocManaged", err)
	return address
}

// Polly sends every call of free here, whoever allocated the memory.
//
//export polly_freeManaged
func polly_freeManaged(address uintptr) {
	c, err := openCUDA()
	var l device.Location
	if err == nil {
		l, err = c.Locate(address)
	}
	if err == nil && l.Kind == device.Managed {
		err = c.free(address)
	} else if err == nil {
		libc.Free(address)
	}
	client.CheckRelease("polly_freeManaged", err)
}

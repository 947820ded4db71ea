package cudart

import "C"

import (
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

const (
	hostAllocFlags = 1 | 2 | 4 // portable, mapped, write-combined
	attachGlobal   = 1
	attachHost     = 2
)

func allocate(out *uintptr, kind device.Memory, size uint64, flags uint32, flagsValid bool) status {
	return query(out, func(c *context) (uintptr, error) {
		*out = 0
		switch {
		case !flagsValid:
			return 0, device.InvalidValue
		case size == 0:
			return 0, nil
		}
		return c.Alloc(kind, size, flags)
	})
}

func release(kind device.Memory, address uintptr) status {
	return onDevice(func(c *context) error {
		if address == 0 { // programs free null to start the device
			_, err := c.FreeMemory()
			return err
		}
		return c.Free(kind, address)
	})
}

//export cudaMalloc
func cudaMalloc(out *uintptr, size uint64) status { return allocate(out, device.Global, size, 0, true) }

//export cudaMallocManaged
func cudaMallocManaged(out *uintptr, size uint64, flags uint32) status {
	return allocate(out, device.Managed, size, flags, flags == attachGlobal || flags == attachHost)
}

//export cudaMallocHost
func cudaMallocHost(out *uintptr, size uint64) status { return cudaHostAlloc(out, size, 0) }

//export cudaHostAlloc
func cudaHostAlloc(out *uintptr, size uint64, flags uint32) status {
	return allocate(out, device.Pinned, size, flags, flags&^hostAllocFlags == 0)
}

//export cudaHostGetDevicePointer
func cudaHostGetDevicePointer(out *uintptr, host uintptr, flags uint32) status {
	return query(out, func(c *context) (uintptr, error) {
		if flags != 0 {
			return 0, device.InvalidValue
		}
		return c.Mapped(host)
	})
}

//export cudaFree
func cudaFree(address uintptr) status { return release(device.Global, address) }

//export cudaFreeHost
func cudaFreeHost(address uintptr) status { return release(device.Pinned, address) }

//export cudaMemGetInfo
func cudaMemGetInfo(free, total *uint64) status {
	return query(free, func(c *context) (uint64, error) {
		if total == nil {
			return 0, device.InvalidValue
		}
		id, err := c.Identify()
		if err != nil {
			return 0, err
		}
		*total = id.Memory
		return c.FreeMemory()
	})
}

func (c *context) copy(to, from uintptr, size uint64, direction device.Direction, stream device.Stream) error {
	switch {
	case direction < device.HostToHost || direction > device.Inferred:
		return device.InvalidDirection
	case size == 0:
		return nil
	case libc.Tracing():
		libc.Report("copy %d bytes, %s", size, direction)
	}
	return c.Copy(to, from, size, direction, stream)
}

//export cudaMemcpy
func cudaMemcpy(to, from uintptr, size uint64, kind int32) status {
	return cudaMemcpyAsync(to, from, size, kind, uintptr(device.Blocking))
}

//export cudaMemcpyAsync
func cudaMemcpyAsync(to, from uintptr, size uint64, kind int32, stream uintptr) status {
	return onDevice(func(c *context) error { return c.copy(to, from, size, device.Direction(kind), device.Stream(stream)) })
}

//export cudaMemset
func cudaMemset(to uintptr, value int32, size uint64) status {
	return cudaMemsetAsync(to, value, size, uintptr(device.Blocking))
}

//export cudaMemsetAsync
func cudaMemsetAsync(to uintptr, value int32, size uint64, stream uintptr) status {
	return onDevice(func(c *context) error {
		if size == 0 {
			return nil
		}
		return c.Fill(to, byte(value), size, device.Stream(stream))
	})
}

package cudart

// #include "types.h"
import "C"

import (
	"math"
	"math/bits"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

const (
	hostAllocFlags = 1 | 2 | 4     // portable, mapped, write-combined
	registerFlags  = 1 | 2 | 4 | 8 // portable, mapped, I/O, read-only
	attachGlobal   = 1
	attachHost     = 2
	attachSingle   = 4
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
		address, _, err := c.Mapped(host)
		return address, err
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

// pitchAlignment suits every GPU, and textures too.
const pitchAlignment = 512

//export cudaMallocPitch
func cudaMallocPitch(out *uintptr, pitch *uint64, width, height uint64) status {
	rounded := (width + pitchAlignment - 1) &^ (pitchAlignment - 1)
	if rounded < width {
		rounded = width // it is too much anyway
	}
	optional(pitch, rounded)
	return allocate(out, device.Global, product(rounded, height), 0, pitch != nil)
}

// product saturates, so that a size which overflows is refused like any other that is too large.
func product(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}

//export cudaMalloc3D
func cudaMalloc3D(out *C.pitched, size C.extent) status {
	if out == nil {
		return finish(device.InvalidValue)
	}
	var address uintptr
	var pitch uint64
	s := cudaMallocPitch(&address, &pitch, uint64(size.width), product(uint64(size.height), uint64(size.depth)))
	*out = C.pitched{C.uintptr_t(address), C.size_t(pitch), size.width, size.height}
	return s
}

//export cudaMallocAsync
func cudaMallocAsync(out *uintptr, size uint64, stream uintptr) status {
	return query(out, func(c *context) (uintptr, error) {
		if size == 0 {
			return 0, nil
		}
		return c.AllocIn(device.Stream(stream), size)
	})
}

//export cudaFreeAsync
func cudaFreeAsync(address, stream uintptr) status {
	if address == 0 {
		return cudaFree(0)
	}
	return onDevice(func(c *context) error { return c.FreeIn(device.Stream(stream), address) })
}

//export cudaHostRegister
func cudaHostRegister(address uintptr, size uint64, flags uint32) status {
	return onDevice(func(c *context) error {
		if address == 0 || size == 0 || flags&^registerFlags != 0 {
			return device.InvalidValue
		}
		return c.Register(address, size, flags)
	})
}

//export cudaHostUnregister
func cudaHostUnregister(address uintptr) status {
	return onDevice(func(c *context) error { return c.Free(device.Registered, address) })
}

//export cudaHostGetFlags
func cudaHostGetFlags(out *uint32, host uintptr) status {
	return query(out, func(c *context) (uint32, error) {
		_, flags, err := c.Mapped(host)
		return flags, err
	})
}

// pointerAttributes is as much of cudaPointerAttributes as CUDA 12 has. CUDA 13 reserves more.
type pointerAttributes struct {
	memoryType, ordinal int32
	onDevice, onHost    uintptr
}

//export cudaPointerGetAttributes
func cudaPointerGetAttributes(out, address uintptr) status {
	return query(libc.At[pointerAttributes](out), func(c *context) (pointerAttributes, error) {
		const invalidDevice = -2
		l, err := c.Locate(address)
		if l.Kind == device.Unregistered {
			l.Ordinal = invalidDevice
		}
		memoryType := map[device.Memory]int32{device.Pinned: 1, device.Global: 2, device.Managed: 3}[l.Kind]
		return pointerAttributes{memoryType, int32(l.Ordinal), l.Device, l.Host}, err
	})
}

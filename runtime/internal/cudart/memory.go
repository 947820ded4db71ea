package cudart

import (
	"cmp"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/platform"
)

// pitched is a cudaPitchedPtr.
type pitched struct {
	address              uintptr
	pitch, width, height uint64
}

// pointerAttributes is as much of cudaPointerAttributes as CUDA 12 has. CUDA 13 reserves more.
type pointerAttributes struct {
	memoryType, ordinal int32
	onDevice, onHost    uintptr
}

func memoryCalls() abi.Calls {
	return abi.Calls{
		"cudaMalloc": func(_ *context, out *uintptr, size uint64) error { return allocateGlobal(out, size) },
		"cudaMallocManaged": func(_ *context, out *uintptr, size uint64, flags uint32) error {
			return allocate(out, size, flags == cu.AttachGlobal || flags == cu.AttachHost, func() error { return cu.API.MemAllocManaged(out, size, flags) })
		},
		"cudaMallocHost":  func(c *context, out *uintptr, size uint64) error { return c.allocatePinned(out, size, 0) },
		"cudaHostAlloc":   (*context).allocatePinned,
		"cudaMallocPitch": (*context).allocatePitched,
		"cudaMalloc3D": func(c *context, out *pitched, size cu.Extent) error {
			out.width, out.height = size.Width, size.Height
			return c.allocatePitched(&out.address, &out.pitch, size.Width, cu.Product(size.Height, size.Depth))
		},
		"cudaMallocAsync": func(_ *context, out *uintptr, size uint64, s cu.Stream) error {
			return allocate(out, size, true, func() error { return cu.API.MemAllocAsync(out, size, s) })
		},
		"cudaMallocFromPoolAsync": func(_ *context, out *uintptr, size uint64, pool uintptr, s cu.Stream) error {
			return allocate(out, size, true, func() error { return cu.API.MemAllocFromPool(out, size, pool, s) })
		},
		"cudaFree":     func(_ *context, address uintptr) error { return release(address, cu.API.MemFree) },
		"cudaFreeHost": func(_ *context, address uintptr) error { return release(address, cu.API.MemFreeHost) },
		"cudaFreeAsync": func(_ *context, address uintptr, s cu.Stream) error {
			return release(address, func(uintptr) error { return cu.API.MemFreeAsync(address, s) })
		},
		"cudaHostGetFlags": func(c *context, out *uint32, host uintptr) error {
			if l, err := c.Locate(host); cu.API.MemHostGetFlags(out, host) != nil { // registered memory may have none
				*out = 0
				return cmp.Or(err, map[bool]error{true: cu.InvalidValue}[l.Kind != device.Pinned])
			}
			return nil
		},
		"cudaPointerGetAttributes": func(c *context, out *pointerAttributes, address uintptr) error {
			l, err := c.Locate(address)
			memoryType := map[device.Memory]int32{device.Pinned: 1, device.Global: 2, device.Managed: 3}[l.Kind]
			return giveUnless(out, pointerAttributes{memoryType, int32(l.Ordinal), l.Device, l.Host}, err)
		},

		// CUDA 13 gives the plain names to the forms that end in _v2 here, and its loader forwards accordingly.
		"cudaMemAdvise": (*context).advise,
		"cudaMemAdvise_v2": func(c *context, address uintptr, size uint64, advice uint32, where cu.Location) error {
			return c.advise(address, size, advice, where.Ordinal())
		},
		"cudaMemPrefetchAsync": (*context).prefetch,
		"cudaMemPrefetchAsync_v2": func(c *context, address uintptr, size uint64, where cu.Location, flags uint32, s cu.Stream) error {
			if flags != 0 {
				return cu.InvalidValue
			}
			return c.prefetch(address, size, where.Ordinal(), s)
		},
	}
}

// allocate gives null for no bytes, which the driver would refuse.
func allocate(out *uintptr, size uint64, flagsAreValid bool, call func() error) error {
	switch *out = 0; {
	case !flagsAreValid:
		return cu.InvalidValue
	case size == 0:
		return nil
	}
	return call()
}

func allocateGlobal(out *uintptr, size uint64) error {
	return allocate(out, size, true, func() error { return cu.API.MemAlloc(out, size) })
}

func (*context) allocatePinned(out *uintptr, size uint64, flags uint32) error {
	return allocate(out, size, flags&^cu.HostAllocFlags == 0, func() error { return cu.API.MemHostAlloc(out, size, flags) })
}

func (*context) allocatePitched(out *uintptr, pitch *uint64, width, height uint64) error {
	*pitch = cu.Pitch(width)
	return allocateGlobal(out, cu.Product(*pitch, height))
}

// release takes null, which programs free to start the device and to see whether that has failed.
func release(handle uintptr, free func(uintptr) error) error {
	if handle == 0 {
		return cu.API.MemGetInfo(cu.Some(new(uint64)), cu.Some(new(uint64)))
	}
	return free(handle)
}

// placeOf returns the driver's name for a device or the host.
func placeOf(ordinal int32) (int32, error) {
	if ordinal == cu.HostOrdinal {
		return ordinal, nil
	}
	d, err := platform.Device(ordinal)
	if err != nil {
		return 0, err
	}
	return d.Handle, nil
}

func (*context) advise(address uintptr, size uint64, advice uint32, ordinal int32) error {
	const firstWithPlace, unsetPreferredLocation = 3, 4
	if advice < firstWithPlace || advice == unsetPreferredLocation {
		ordinal = cu.HostOrdinal
	}
	place, err := placeOf(ordinal)
	if err != nil {
		return err
	}
	return cu.API.MemAdvise(address, size, advice, place)
}

func (*context) prefetch(address uintptr, size uint64, ordinal int32, s cu.Stream) error {
	place, err := placeOf(ordinal)
	if err != nil {
		return err
	}
	return cu.API.MemPrefetch(address, size, place, s)
}

package device

import (
	"runtime"

	"goffload/runtime/internal/cu"
)

// Memory is a kind of allocation.
type Memory uint8

// The kinds of memory.
const (
	Global     Memory = iota
	Managed           // freed as Global
	Pinned            // the host's
	Registered        // the host's, and the program's own
	Unregistered
)

// Alloc takes the flags of the driver's call for that kind.
func (d *Device) Alloc(kind Memory, size uint64, flags uint32) (address uintptr, err error) {
	err = d.Do(func() error {
		switch kind {
		case Managed:
			return cu.API.MemAllocManaged(&address, size, flags)
		case Pinned:
			return cu.API.MemHostAlloc(&address, size, flags)
		}
		return cu.API.MemAlloc(&address, size)
	})
	return address, err
}

func (d *Device) Free(kind Memory, address uintptr) error {
	free := [...]func(uintptr) error{Global: cu.API.MemFree, Managed: cu.API.MemFree, Pinned: cu.API.MemFreeHost, Registered: cu.API.MemHostUnregister}[kind]
	return d.Do(func() error { return free(address) })
}

// A Location is what is known of an address.
type Location struct {
	Kind         Memory // Registered memory counts as Pinned
	Ordinal      int
	Device, Host uintptr // at which each side sees it, or zero
}

func (d *Device) Locate(address uintptr) (Location, error) {
	asked := [...]cu.PointerAttribute{cu.PointerMemoryType, cu.PointerIsManaged, cu.PointerOrdinal, cu.PointerOnDevice, cu.PointerOnHost}
	values, places := new([len(asked)]uint64), [len(asked)]*uint64{}
	var pinner runtime.Pinner
	pinner.Pin(values)
	defer pinner.Unpin()
	for i := range values {
		places[i] = &values[i]
	}
	err := d.Do(func() error { return cu.API.PointerGetAttributes(uint32(len(asked)), &asked[0], &places[0], address) })
	l := Location{Ordinal: int(int32(values[2])), Device: uintptr(values[3]), Host: uintptr(values[4])}
	switch memoryType := cu.MemoryType(values[0]); {
	case values[1] != 0:
		l.Kind = Managed
	case memoryType == cu.InHost:
		l.Kind = Pinned
	case memoryType != cu.InDevice:
		l = Location{Kind: Unregistered, Ordinal: cu.InvalidOrdinal, Host: address}
	}
	return l, err
}

// A Direction says which ends of a copy are on the device.
type Direction int32

// The directions, as in cudaMemcpyKind.
const (
	HostToHost Direction = iota
	HostToDevice
	DeviceToHost
	DeviceToDevice
	Inferred
)

func (d Direction) String() string {
	return [...]string{"host to host", "host to device", "device to host", "device to device", "direction inferred"}[d]
}

// Ends returns the types of memory that a copy is to and from. A GPU's driver knows where an address lies, and is left to tell.
func (s *System) Ends(direction Direction) (to, from cu.MemoryType) {
	if s.IsGPU || direction == Inferred {
		return cu.Unified, cu.Unified
	}
	return cu.InHost + cu.MemoryType(direction&1), cu.InHost + cu.MemoryType(direction>>1)
}

// CopyInContext is Copy for a thread that has the context.
func (s *System) CopyInContext(to, from uintptr, size uint64, direction Direction, stream cu.Stream) error {
	if s.IsGPU {
		direction = Inferred
	}
	return [...]func(uintptr, uintptr, uint64, cu.Stream) error{
		cu.API.Memcpy, cu.API.MemcpyHtoD, cu.API.MemcpyDtoH, cu.API.MemcpyDtoD, cu.API.Memcpy,
	}[direction](to, from, size, stream)
}

func (d *Device) Copy(to, from uintptr, size uint64, direction Direction, stream cu.Stream) error {
	return d.Do(func() error { return d.CopyInContext(to, from, size, direction, stream) })
}

package cu

import (
	"math"
	"math/bits"
)

// The flags of allocations.
const (
	HostAllocFlags = 1 | 2 | 4     // portable, mapped, write-combined
	RegisterFlags  = 1 | 2 | 4 | 8 // portable, mapped, I/O, read-only
	AttachGlobal   = 1
	AttachHost     = 2
	AttachSingle   = 4
)

// PitchAlignment suits every GPU, and textures too.
const PitchAlignment = 512

// Pitch returns that of rows of a width.
func Pitch(width uint64) uint64 {
	return max(width, (width+PitchAlignment-1)&^(PitchAlignment-1)) // what overflows is too much anyway
}

// Product saturates, so that a size which overflows is refused like any other that is too large.
func Product(factors ...uint64) uint64 {
	product := uint64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(product, factor)
		if product = low; high != 0 {
			product = math.MaxUint64
		}
	}
	return product
}

// A MemoryType is a CUmemorytype.
type MemoryType uint32

// The types of memory.
const (
	InHost MemoryType = iota + 1
	InDevice
	InArray
	Unified
)

// A PointerAttribute is a CUpointer_attribute.
type PointerAttribute int32

// The attributes of an address.
const (
	PointerContext PointerAttribute = iota + 1
	PointerMemoryType
	PointerOnDevice
	PointerOnHost
	_
	PointerSyncs
	PointerBufferID
	PointerIsManaged
	PointerOrdinal
	PointerIsShareable
	PointerRangeStart
	PointerRangeSize
	PointerIsMapped
	PointerHandleTypes
	PointerHasRDMA
	PointerAccess
	PointerPool
)

// A Location is a CUmemLocation.
type Location struct{ Type, ID int32 }

// The types of location. Those between are the host's too.
const (
	OnDevice     = 1
	OnHost       = 2
	LastLocation = 4
)

// The ordinals that are no device's.
const (
	HostOrdinal    = -1
	InvalidOrdinal = -2
)

// Ordinal returns that of the location's device, or one of those two.
func (l Location) Ordinal() int32 {
	switch {
	case l.Type == OnDevice && l.ID >= 0:
		return l.ID
	case l.Type >= OnHost && l.Type <= LastLocation:
		return HostOrdinal
	}
	return InvalidOrdinal
}

// An Extent is the size of a box.
type Extent struct{ Width, Height, Depth uint64 }

// Volume returns the product of its sides.
func (e Extent) Volume() uint64 { return Product(e.Width, e.Height, e.Depth) }

// A Copy is a CUDA_MEMCPY3D, or a CUDA_MEMCPY3D_PEER. Its width is in bytes.
type Copy struct {
	From, To End
	Size     Extent
}

// An End is either side of a Copy.
type End struct {
	X, Y, Z, Level               uint64
	Type                         MemoryType
	Host, Device, Array, Context uintptr
	Pitch, Height                uint64
}

// Linear returns an End that is not an array.
func Linear(t MemoryType, address uintptr, pitch, height uint64) End {
	if t == InHost {
		return End{Type: t, Host: address, Pitch: pitch, Height: height}
	}
	return End{Type: t, Device: address, Pitch: pitch, Height: height}
}

// Address returns that of an End that is not an array, before its position.
func (e *End) Address() uintptr {
	if e.Type == InHost {
		return e.Host
	}
	return e.Device
}

// A Fill is a CUDA_MEMSET_NODE_PARAMS. Its width is in elements.
type Fill struct {
	To                 uintptr
	Pitch              uint64
	Value, ElementSize uint32
	Width, Height      uint64
}

// PoolProperties is a CUmemPoolProps.
type PoolProperties struct {
	Type, HandleTypes uint32
	Location          Location
	_                 uintptr
	MaxSize           uint64
	_                 [56]byte
}

// An Access is a CUmemAccessDesc.
type Access struct {
	Location Location
	Flags    uint32
}

// The flags of an Access.
const (
	ReadOnly  = 1
	ReadWrite = 3
)

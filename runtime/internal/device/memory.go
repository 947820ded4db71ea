package device

// Memories is a device's memory, and the host's as far as the device knows it.
type Memories interface {
	FreeMemory() (uint64, error)
	Alloc(kind Memory, size uint64, flags uint32) (uintptr, error)
	Register(address uintptr, size uint64, flags uint32) error
	Free(kind Memory, address uintptr) error
	// AllocIn and FreeIn take effect in the order of a stream.
	AllocIn(stream Stream, size uint64) (uintptr, error)
	FreeIn(stream Stream, address uintptr) error

	Locate(address uintptr) (Location, error)
	// Mapped returns the address at which kernels see pinned memory, and its flags.
	Mapped(host uintptr) (address uintptr, flags uint32, err error)
	Hint(Hint, Stream) error

	Copy(to, from uintptr, size uint64, direction Direction, stream Stream) error
	CopyBox(to, from Pitched, size Extent, direction Direction, stream Stream) error
	Fill(Fill, Stream) error
}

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

// A Location is what is known of an address.
type Location struct {
	Kind         Memory // Registered memory counts as Pinned
	Ordinal      int
	Device, Host uintptr // at which each side sees it, or zero
}

// A Hint says how managed memory will be used.
type Hint struct {
	Kind    HintKind
	Address uintptr
	Size    uint64
	Value   uint32 // a cudaMemoryAdvise, or the flags to attach with
	Where   Device // nil for the host
}

// A HintKind names the call that gave a hint.
type HintKind uint8

// The kinds of hint.
const (
	Advise HintKind = iota
	Prefetch
	Attach
)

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

// Pitched memory has rows that are Pitch bytes apart, and slices of Height rows.
type Pitched struct {
	Address       uintptr
	Pitch, Height uint64
}

// At returns the address of a row.
func (p Pitched) At(row, slice uint64) uintptr {
	return p.Address + uintptr((slice*p.Height+row)*p.Pitch)
}

// An Extent is the size of a box, none of it zero. Its Width is in bytes.
type Extent struct{ Width, Height, Depth uint64 }

// A Fill sets Count elements in each of some rows.
type Fill struct {
	To                 uintptr
	Value              uint32
	Size               uint64 // of an element: 1, or with one row 2 or 4
	Count, Rows, Pitch uint64
}

// Bytes returns the fill that memset would do.
func Bytes(to uintptr, value byte, count uint64) Fill {
	return Fill{To: to, Value: uint32(value), Size: 1, Count: count, Rows: 1}
}

// Package device is the interface between the ABIs that programs call and the
// back ends that run their code. Its numbers are CUDA's, which spares the
// busiest ABI and NVIDIA's back end a translation each.
package device

// A Device has memory and runs kernels. Its methods may be called concurrently.
type Device interface {
	Identify() (Identity, error)
	Attribute(Attribute) (int, error)
	FreeMemory() (uint64, error)

	Load(Image) (Module, error)

	Alloc(kind Memory, size uint64, flags uint32) (uintptr, error)
	Free(kind Memory, address uintptr) error
	// Mapped returns the address at which kernels see pinned memory.
	Mapped(host uintptr) (uintptr, error)
	Copy(to, from uintptr, size uint64, direction Direction, stream Stream) error
	Fill(to uintptr, value byte, size uint64, stream Stream) error

	NewStream(flags uint32) (Stream, error)
	DestroyStream(Stream) error
	// FinishStream waits for a stream's work, or else returns NotReady.
	FinishStream(stream Stream, wait bool) error
	// Order makes a stream's later work wait for an event.
	Order(Stream, Event) error

	NewEvent(flags uint32) (Event, error)
	DestroyEvent(Event) error
	Record(Event, Stream) error
	// FinishEvent waits for an event, or else returns NotReady.
	FinishEvent(event Event, wait bool) error
	Elapsed(start, end Event) (milliseconds float32, err error)

	// Finish waits for all work.
	Finish() error
	// Reset frees all memory, streams and events. Modules are unloaded first.
	Reset() error
}

// Identity is what describes a device apart from its attributes.
type Identity struct {
	Name   string
	UUID   [16]byte
	Memory uint64
}

// An Image is device code as a program carries it, in one of two forms.
type Image struct {
	Fatbinary []byte // CUDA's
	Linker    string // with a fatbinary, the goffload that can lower its PTX
	Native    []byte // OpenMP's: a shared object for the CPU, and a cubin or PTX for a GPU
}

// A Module is an image loaded on a device.
type Module interface {
	// Kernel and Variable return NotFound for an unknown name.
	Kernel(name string) (Kernel, error)
	Variable(name string) (address uintptr, size uint64, err error)
	Unload()
}

// A Kernel is an entry point of a module.
type Kernel interface {
	Launch(*Launch) error
	Attribute(KernelAttribute) (int, error)
	SetAttribute(KernelAttribute, int) error
}

// A Launch is one run of a kernel.
type Launch struct {
	Grid, Block [3]uint32
	Shared      uint64
	Stream      Stream
	// Pointers is the address of CUDA's array of pointers to the arguments.
	Pointers uintptr
	// Words are OpenMP's arguments, which all have the size of a pointer.
	Words []uintptr
}

// Memory is a kind of allocation.
type Memory uint8

// The kinds of memory.
const (
	Global  Memory = iota
	Managed        // freed as Global
	Pinned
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

// A Stream is a back end's handle for a queue of work.
type Stream uintptr

// The streams that always exist.
const (
	DefaultStream Stream = iota
	LegacyStream
	PerThreadStream

	// Blocking makes a copy or a fill behave like cudaMemcpy or cudaMemset.
	Blocking = ^Stream(0)
)

// An Event is a back end's handle for a point in a stream.
type Event uintptr

// EventWithoutTiming is a flag of NewEvent.
const EventWithoutTiming = 2

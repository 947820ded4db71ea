package cu

import "unsafe"

// A Stream is a handle for a queue of work.
type Stream uintptr

// The streams that always exist.
const (
	DefaultStream Stream = iota
	LegacyStream
	PerThreadStream

	// Blocking makes a copy or a fill behave like cudaMemcpy or cudaMemset, and BlockingPerThread like their twins.
	// Those may return before the device's memory has its new contents, which is for the default stream to finish.
	Blocking          = ^Stream(0)
	BlockingPerThread = Blocking - 1
)

// IsBlocking reports whether it is one of those two.
func (s Stream) IsBlocking() bool { return s >= BlockingPerThread }

// The flags of streams and events.
const (
	NonBlocking        = 1 // the stream does not take turns with the legacy stream
	EventWithoutTiming = 2
)

// A Dim is the size of a grid, a block or a cluster.
type Dim [3]uint32

// Count returns the product of its sides.
func (d Dim) Count() uint64 { return Product(uint64(d[0]), uint64(d[1]), uint64(d[2])) }

// A LaunchConfig is a CUlaunchConfig.
type LaunchConfig struct {
	Grid, Block Dim
	Shared      uint32
	Stream      Stream
	Attributes  *LaunchAttribute
	Count       uint32
}

// AttributeList returns the launch's attributes.
func (c *LaunchConfig) AttributeList() []LaunchAttribute {
	if c.Attributes == nil {
		return nil
	}
	return unsafe.Slice(c.Attributes, c.Count)
}

// Cooperating gives a launch that has no attributes the one that makes it cooperative.
func (c *LaunchConfig) Cooperating() *LaunchConfig {
	c.Attributes, c.Count = &LaunchAttribute{ID: Cooperative, Value: AttributeValue{1}}, 1
	return c
}

// A LaunchAttribute is a CUlaunchAttribute.
type LaunchAttribute struct {
	ID    uint32
	_     uint32
	Value AttributeValue
}

// An AttributeValue is a CUlaunchAttributeValue.
type AttributeValue [16]uint32

// The attributes that are more than hints, and the last of all.
const (
	Cooperative         = 2
	ClusterDimensions   = 4
	ProgrammaticEvent   = 7
	Priority            = 8
	CompletionEvent     = 12
	DeviceUpdatable     = 13
	LastLaunchAttribute = 16
)

// The keys among a launch's extra options, each of which has its value after it.
const (
	ExtraEnd = iota
	ExtraBuffer
	ExtraBufferSize
)

// A JITOption is a CUjit_option.
type JITOption int32

// The options that ask for a result.
const (
	JITWallTime JITOption = iota + 2
	JITInfoLog
	JITInfoLogSize
	JITErrorLog
	JITErrorLogSize
)

// A LibraryOption is a CUlibraryOption.
type LibraryOption int32

// ImageIsPreserved spares the driver a copy.
const ImageIsPreserved LibraryOption = 1

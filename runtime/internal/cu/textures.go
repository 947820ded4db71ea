package cu

// A Format is a CUarray_format.
type Format uint32

// The formats that have any number of channels.
const (
	Unsigned8  Format = 0x01
	Unsigned16 Format = 0x02
	Unsigned32 Format = 0x03
	Signed8    Format = 0x08
	Signed16   Format = 0x09
	Signed32   Format = 0x0a
	Half       Format = 0x10
	Float      Format = 0x20

	// FirstNormalized begins twelve: 1, 2 and 4 channels of 8 and of 16 bits, unsigned and then signed.
	FirstNormalized Format = 0xc0
)

// Plain returns the format of a channel, and whether that is always read as a normalized float.
func (f Format) Plain() (plain Format, normalized bool) {
	if f < FirstNormalized || f >= FirstNormalized+12 {
		return f, false
	}
	return [...]Format{Unsigned8, Unsigned16, Signed8, Signed16}[(f-FirstNormalized)/3], true
}

// Size returns that of a channel in bytes, or zero for a format that is compressed or has planes.
func (f Format) Size() uint64 {
	switch plain, _ := f.Plain(); plain {
	case Unsigned8, Signed8:
		return 1
	case Unsigned16, Signed16, Half:
		return 2
	case Unsigned32, Signed32, Float:
		return 4
	}
	return 0
}

// IsInteger reports whether a texture of the format can give integers.
func (f Format) IsInteger() bool { return f < Half }

// An Array is a CUDA_ARRAY3D_DESCRIPTOR.
type Array struct {
	Size            Extent
	Format          Format
	Channels, Flags uint32
}

// The flags of an array.
const (
	Layered    = 1
	ForSurface = 2
	Cubemap    = 4
	ForGather  = 8
)

// An ImportedMipmap is a CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC.
type ImportedMipmap struct {
	Offset uint64
	Array  Array
	Levels uint32
	_      [16]uint32
}

// A Resource is a CUDA_RESOURCE_DESC.
type Resource struct {
	Type                 uint32
	Handle               uintptr // or an address
	Format               Format
	Channels             uint32
	Width, Height, Pitch uint64 // linear memory has only its size in bytes, as Width
	_                    [11]uint64
	Flags                uint32
}

// The types of resource.
const (
	ArrayResource = iota
	MipmapResource
	LinearResource
	PitchedResource
)

// A Sampling is a CUDA_TEXTURE_DESC.
type Sampling struct {
	Modes                    [3]uint32
	Filter, Flags            uint32
	Anisotropy, MipmapFilter uint32
	Bias, MinLevel, MaxLevel float32
	Border                   [4]float32
	_                        [12]int32
}

// The flags of a Sampling.
const (
	ReadAsInteger         = 0x01
	NormalizedCoordinates = 0x02
	SRGB                  = 0x10
	ExactTrilinear        = 0x20
	SeamlessCubemap       = 0x40
)

// A View is a CUDA_RESOURCE_VIEW_DESC.
type View struct {
	ViewFields
	_ [16]uint32
}

// ViewFields is a cudaResourceViewDesc.
type ViewFields struct {
	Format                                       uint32
	Size                                         Extent
	FirstLevel, LastLevel, FirstLayer, LastLayer uint32
}

package cpuimage

// An Event is an enum goffload_event.
type Event int64

const (
	RangeEvent Event = iota
	RoundEvent
	StartEvent
	EndEvent
	AccessEvent
	LocalEvent
	ReturnEvent
	BranchEvent
	AddressEvent
	FenceEvent
	BarrierEvent
	ArriveEvent
	PassEvent
	MaskEvent
	OfferEvent
	MeetEvent
	TakeEvent
	MallocEvent
	FreeEvent
	BufferEvent
	DefineEvent
)

// EventNames has their names in abi.h, in order.
const EventNames = "range round start end access local return branch address fence barrier arrive pass mask offer meet take malloc free buffer define"

const (
	Bounds          = 256
	LocalRedZone    = 256
	VariableRedZone = 4096
)

// The offsets of fields in struct goffload_checker.
const (
	CheckerValue     = 2 * Bounds * 16
	CheckerUndefined = CheckerValue + 16
	CheckerOrigin    = CheckerUndefined + 16
	CheckerCaller    = CheckerOrigin + 8
)

// The parts of an undefined value's origin.
const (
	Copied   = -1 << 63
	NeverSet = 1
)

// How says what an instruction does to memory. Its lowest three bits have the logarithm of the size.
type How = uint32

const (
	Alignment How = 1 << 3 // times its logarithm, if it is more than the size
	Reads     How = 1 << (iota + 5)
	Writes
	InShared
	Strength // times one of the scopes below
	_
	Acquires
	Releases
	Exchanges
	Aligned
	Ordinal
)

// The threads that a strong access or a fence is for.
const (
	BlockScope = iota + 1
	ClusterScope
	DeviceScope
)

package ir

// An Op is an operation. Those on numbers take scalars and vectors alike.
type Op uint8

// Values that depend on their arguments alone.
const (
	Const  Op = iota // Imm, or for each lane Table
	Undef            // any bits
	Param            // number Imm
	Symbol           // the address of Name
	Text             // the address of the characters of Name
	Read             // the Field Imm, which is constant and has Aux low zeros
	Lane             // which thread of its group this is
	Thread           // (lane): coordinate Imm of the thread in its block

	Add
	Mul
	MulHiS
	MulHiU
	And
	Or
	Xor
	MinS
	MinU
	MaxS
	MaxU
	Eq // the last whose arguments commute
	LtS
	LtU
	Sub
	DivS // the divisor is not zero, and the quotient fits
	DivU
	RemS
	RemU
	Shl // by less than the width, given in the same type
	ShrS
	ShrU
	Dot // of the four bytes of two I32; bits 0 and 1 of Imm say whose are signed
	PopCount
	LeadingZeros
	TrailingZeros
	Reverse
	Select // (condition, then, else)
	Trunc
	ZExt
	SExt
	Bitcast

	FAdd // Imm is a Rounding, up to FromU
	FSub
	FMul
	FDiv
	FMA
	Sqrt
	Round // to a whole number
	FConvert
	FromS
	FromU
	ToS // towards zero; any bits if it does not fit
	ToU
	FMin // a NaN loses to a number, and -0 is less than +0
	FMax
	Saturate // to [0, 1], with 0 for a NaN
	FEq      // false for a NaN, as are the next three
	FNe
	FLt
	FLe // the last that can tell whether subnormal numbers are flushed
	Unordered
	FNeg
	FAbs
	Flush    // zero for a subnormal number
	FromHalf // I16 to F32
	ToHalf

	Splat
	Extract // (vector, lane)
	Permute // (a, b): lane i is element Table[i] of the two joined, or any bits for -1
	Pack    // a vector of Bool as the bits of an I32
	Unpack
	Reduce // by the Op Imm
)

// Values that depend on where they are.
const (
	Phi Op = Reduce + 1 + iota
	Copy
	Get        // variable Imm; see ssa.go
	Local      // the address of Imm bytes, aligned to Aux, that last as long as the call
	Fetch      // the Field Imm, which changes
	Load       // (address), or (address, mask)
	Gather     // (base, indices, mask), at base + Imm * the signed index
	Clock      // in nanoseconds
	StackFloor // the lowest address of the function's frame
)

// Operations with an effect.
const (
	Set         Op = StackFloor + 1 + iota
	Write          // the Field Imm
	Store          // (address, value), or (address, value, mask)
	Scatter        // (base, indices, value, mask)
	Atomic         // (address, operands...): stores Callee(old, operands...), which is the Op Imm unless that is zero
	CompareSwap    // (address, expected, new): returns the old value
	Prefetch       // (address), or in a thread's code (address, how far beyond it)
	Fence          // of the Scope Imm
	Call           // of Callee, or else of the C function Name, or else of the last argument
	Decide         // (condition): says that the program branches on it, for the checks
	Trap           // ends the kernel with the status Imm and the cause Name
	Suspend        // lets the scheduler run, which reads FieldWait

	// Threads meet at these. Aux is a rank, which grows along the code, or zero.
	Barrier  // (number, threads or 0, vote), of the Wait Imm
	Exchange // (value, members, source lane), among a warp's lanes, of the Wait Imm
	Active   // the lanes that are here together
	Rejoin   // waits for the lanes of the warp that are behind
	Poll     // (turns of its loop so far): lets other threads run
	Yield    // lets the other groups come as far
	Exit     // ends the thread
	opCount
)

var opNames = [opCount]string{
	"const", "undef", "param", "symbol", "text", "read", "lane", "thread",
	"add", "mul", "mulhis", "mulhiu", "and", "or", "xor", "mins", "minu", "maxs", "maxu", "eq", "lts", "ltu", "sub",
	"divs", "divu", "rems", "remu", "shl", "shrs", "shru", "dot", "popcount", "leadingzeros", "trailingzeros", "reverse",
	"select", "trunc", "zext", "sext", "bitcast",
	"fadd", "fsub", "fmul", "fdiv", "fma", "sqrt", "round", "fconvert", "froms", "fromu", "tos", "tou", "fmin", "fmax",
	"saturate", "feq", "fne", "flt", "fle", "unordered", "fneg", "fabs", "flush", "fromhalf", "tohalf",
	"splat", "extract", "permute", "pack", "unpack", "reduce",
	"phi", "copy", "get", "local", "fetch", "load", "gather", "clock", "stackfloor",
	"set", "write", "store", "scatter", "atomic", "compareswap", "prefetch", "fence", "call", "decide", "trap", "suspend",
	"barrier", "exchange", "active", "rejoin", "poll", "yield", "exit",
}

func (op Op) String() string {
	if op >= opCount {
		return ""
	}
	return opNames[op]
}

func (op Op) Commutes() bool { return Add <= op && op <= Eq }

// IsArithmetic reports whether the operation works on each lane by itself, with no other input.
func (op Op) IsArithmetic() bool { return Add <= op && op <= ToHalf }

// SeesSubnormals reports whether the processor's flushing of subnormal numbers could change the result.
func (op Op) SeesSubnormals() bool {
	return FAdd <= op && op <= FLe && op != FromS && op != FromU
}

func (op Op) compares() bool { return Eq <= op && op <= LtU || FEq <= op && op <= Unordered }

// IsPure reports whether two such values with the same arguments are the same.
func (v *Value) IsPure() bool { return v.Op <= Reduce || v.Has(Invariant) }

// HasEffect reports whether v is needed even if its result is not.
func (v *Value) HasEffect() bool { return v.Op >= Set && !v.Has(Invariant) || v.Has(Ordered) }

// Waits reports whether v may hand control to the scheduler.
func (v *Value) Waits() bool { return v.Op >= Suspend }

// Flags qualify an operation.
type Flags uint16

const (
	Shared    Flags = 1 << iota // the address is an offset in the block's shared memory
	Private                     // no other core has this memory, and lanes that are not active may access it too
	Invariant                   // a load or a call that gives the same all through a launch
	Ordered                     // an access in one piece, which another thread may be waiting for
	InStep                      // an access that code from before Volta expects a warp to make together
	Uncached                    // a load that may see what another thread has stored since the last
	Flushing                    // it gives the same if the processor flushes subnormal numbers
	Bare                        // a call that is not passed the group
	Unused                      // an atomic whose result nothing reads
	Generic                     // an atomic that may be in shared memory
	Watched                     // a barrier that the scheduler has to see, so that it can tell the checker
)

var flagNames = []string{"shared", "private", "invariant", "ordered", "instep", "uncached", "flushing", "bare", "unused", "generic", "watched"}

// A Rounding is a direction, numbered as in C's FLT_ROUNDS but for the first two.
type Rounding = int64

const (
	Nearest Rounding = iota
	TowardZero
	Upward
	Downward
)

// A Scope says which threads a fence is for.
type Scope = int64

const (
	InBlock Scope = iota // one core runs them all
	InSystem
)

// A Wait says why a group has stopped.
type Wait = int64

const (
	WaitNone Wait = iota
	WaitExited
	WaitAbandoned // it has exited in the middle of a call
	WaitYield
	WaitPoll
	WaitRejoin
	WaitActive
	WaitBlock   // with all its lanes at barrier 0, for all threads
	WaitBarrier // these three name their barrier, and how many threads it takes
	WaitArrive
	WaitCount
	WaitShuffle // from here on they are exchanges
	WaitBallot
	WaitMatch
	WaitAdd
	WaitAnd
	WaitOr
	WaitXor
	WaitMinS
	WaitMinU
	WaitMaxS
	WaitMaxU
)

// WaitNames has their names, in order.
const WaitNames = "none exited abandoned yield poll rejoin active block barrier arrive count shuffle ballot match add and or xor mins minu maxs maxu"

// Reductions gives the operation of each exchange that has one.
var Reductions = map[Wait]Op{WaitAdd: Add, WaitAnd: And, WaitOr: Or, WaitXor: Xor, WaitMinS: MinS, WaitMinU: MinU, WaitMaxS: MaxS, WaitMaxU: MaxU}

// The statuses of a Trap, as in the image's ABI.
const (
	Trapped         = 1
	AssertionFailed = 2
	BadInstruction  = 4
	StackOverflow   = 5
	OffSurface      = 6
)

// WholeCluster is the count of threads of a cluster's Barrier.
const WholeCluster = -1

// WarpSize is the number of threads in a warp.
const WarpSize = 32

// A Field is something that the scheduler tells a group of threads, or is told by it.
type Field = int64

const (
	FieldThread     Field = iota     // three coordinates, of the group's first thread
	FieldBlockSize  Field = iota + 2 // three
	FieldBlock      Field = iota + 4 // three
	FieldGridSize   Field = iota + 6 // three
	FieldIndex      Field = iota + 8 // of the group's first thread, in its block
	FieldBlockStart                  // FieldBlock * FieldBlockSize, in a grid that is narrower than MaxGridWidth
	FieldWorker
	FieldLevel // of the processor's instruction set
	FieldWorkers
	FieldDynamicOffset // of dynamic shared memory
	FieldDynamicSize
	FieldSharedSize
	// These four are set when any group of the block has so stopped since the scheduler last ran.
	FieldAtBlock
	FieldAtYield
	FieldAtExit
	FieldAtOther
	FieldLanes  // a bit for each thread of the group that has not exited
	FieldLiving // the same for its warp, which may have been split into several groups
	FieldActive // those that wait
	FieldWait
	FieldRank   // of the place where it waits
	FieldNumber // of a barrier
	FieldCount  // of the threads that a barrier takes
	FieldVotes  // those of the group at a barrier, and then those of all
	FieldTurns  // of a loop that polls

	FieldShared // from here on they are addresses
	FieldParams
	FieldParamsEnd
	FieldWorkspace
	FieldStacks
	FieldStacksEnd
	FieldCluster // of its three sizes, and of whether the launch has clusters
	FieldChecker
	FieldStackLimit
	FieldNext     // the group that follows
	FieldExchange // four arrays with an I32 for each lane: an Exchange's arguments, and its result
	Fields        // their number
)

// A warp has a tile of this size for the product of matrices, this far beyond FieldExchange.
const TileOffset, TileSize = 4 * 4 * WarpSize, 4 << 10

// MaxGridWidth leaves room to add a thread's index and small offsets to FieldBlockStart, as signed numbers.
const MaxGridWidth = 1<<31 - 1<<16

// FieldType returns the type of a field.
func FieldType(f Field) Type {
	if f >= FieldShared {
		return I64
	}
	return I32
}

// Package finding is what goffload check and the runtimes of the programs that it runs tell each other.
// They may be of different releases, so its structures only grow.
package finding

// Variable holds a Request, as JSON.
const Variable = "GOFFLOAD_CHECK"

// A Tool is a family of checks, under compute-sanitizer's name.
type Tool string

const (
	Memory          Tool = "memcheck"
	Races           Tool = "racecheck"
	Initialization  Tool = "initcheck"
	Synchronization Tool = "synccheck"
)

var Tools = []Tool{Memory, Races, Initialization, Synchronization}

type Request struct {
	Version              int
	Compiler             string // the goffload that is to lower PTX
	File                 string // to which each process appends a line of JSON for each Record
	Tools                []Tool
	Leaks, UniformWrites bool
}

const Version = 1

// A Record has one of its fields. An empty one says that a process is being checked.
type Record struct {
	Finding *Finding `json:",omitempty"`
	// Unchecked says what runs without checks.
	Unchecked string `json:",omitempty"`
	// Failure says why a kernel could not be run at all.
	Failure string `json:",omitempty"`
	// Holds names an allocation whose Finding is a leak, unless a later record Frees it.
	Holds, Frees string `json:",omitempty"`
}

// A Rule is a kind of fault.
type Rule string

const (
	OutOfBounds      Rule = "out-of-bounds"
	Misaligned       Rule = "misaligned"
	UseAfterFree     Rule = "use-after-free"
	BadFree          Rule = "bad-free"
	HostPointer      Rule = "host-pointer"
	DevicePointer    Rule = "device-pointer"
	Leak             Rule = "leak"
	Uninitialized    Rule = "uninitialized"
	Race             Rule = "race"
	DivergentBarrier Rule = "divergent-barrier"
	BadMask          Rule = "bad-mask"
	AbsentLane       Rule = "absent-lane"
	Deadlock         Rule = "deadlock"
)

// Rules has the tool of each.
var Rules = map[Rule]Tool{
	OutOfBounds: Memory, Misaligned: Memory, UseAfterFree: Memory, BadFree: Memory, HostPointer: Memory, DevicePointer: Memory, Leak: Memory,
	Uninitialized: Initialization, Race: Races,
	DivergentBarrier: Synchronization, BadMask: Synchronization, AbsentLane: Synchronization, Deadlock: Synchronization,
}

type Finding struct {
	Rule  Rule
	Title string
	Count uint64
	Steps []Step // the first says where it happened
}

// A Step is a sentence, and perhaps the code that it speaks of.
type Step struct {
	Text   string // in which {} stands for the Symbol
	Symbol string `json:",omitempty"` // as the linker names it
	// InKernel says that it speaks of device code, whose Place is lines of "file:line" if they are known.
	// The innermost comes first, and a '~' says that one is only near.
	InKernel bool    `json:",omitempty"`
	Place    string  `json:",omitempty"`
	Callers  []Frame `json:",omitempty"`
}

// A Frame is an instruction of the host's, at the address that its file gives it.
type Frame struct {
	File    string
	Address uint64
}

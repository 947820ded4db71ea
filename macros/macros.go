// Package macros decides which predefined macros each pass sees.
//
// Clang gives a device pass the host's macros, and CUDA's host pass some of the
// device's. The table here corrects that. Its flags go before the user's, so
// that -D and -U have the last word. A second table, in compiler.go, says what
// CUDA code is told when it asks which compiler it has.
package macros

import (
	"regexp"
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/internal/target"
)

// A Choice is a value of --goffload-host-macros.
type Choice string

// The choices.
const (
	ByLanguage Choice = ""
	All        Choice = "all"
	Portable   Choice = "portable"
)

// An action is what a rule does to its macros.
type action uint8

const (
	keep action = iota
	hide
	add
)

type rule struct {
	names string // separated by spaces
	// others matches macros that follow the rule without a flag of their own.
	others func() *regexp.Regexp
	action action
	in     target.Kinds
	// Some rules hold only where InstructionSets has this answer.
	withInstructionSets *bool
	why                 string
}

const (
	offloading = target.AllPasses &^ target.PlainHost
	// These GPU passes read the host's headers. OpenCL C has none, nor any host macro.
	hostedGPUs = target.CUDADevice | target.OpenMPGPUPasses

	// Every x86-64 has these, so clang defines them from the host's triple alone.
	baseline = "__MMX__ __SSE__ __SSE2__ __SSE_MATH__ __SSE2_MATH__ __FXSR__"
)

// extensions matches what -march and the like add to the baseline.
var extensions = lazy.Regexp(`^__(S?SSE|AVX|AMX|FMA|F16C|BMI|POPCNT|LZCNT|MOVBE|MOVDIR|XSAVE|CRC32|LAHF|AES|VAES|V?PCLMUL|SHA|ADX|` +
	`RDRND|RDSEED|RDPID|FSGSBASE|PRFCHW|CLFLUSHOPT|CLWB|GFNI|INVPCID|PKU|RTM|EVEX)\w*__$`)

var rules = []rule{
	{
		names: "__PTX__ __NVPTX__ __AMDGCN__ __CUDA_ARCH__", action: hide, in: target.CUDAHost | target.OpenMPHost,
		why: "it says that the code is for a GPU, so the host must not see it",
	},
	{
		names:  "__x86_64__ __x86_64 __amd64__ __amd64 __linux__ __linux __gnu_linux__ __unix__ __unix __FLOAT128__ __SIZEOF_FLOAT128__",
		action: keep, in: hostedGPUs,
		why: "system headers lay their types out by it",
	},
	{
		names: baseline, others: extensions, action: hide, in: hostedGPUs, withInstructionSets: new(false),
		why: "a GPU has no x86 instructions, so portable code should take its portable branch",
	},
	{
		names: baseline, others: extensions, action: keep, in: hostedGPUs | target.OpenMPCPU, withInstructionSets: new(true),
		why: "constants, layouts and template arguments that depend on it have to agree with the host's",
	},
	{
		names: "__NO_MATH_INLINES __NO_STRING_INLINES", action: add, in: target.NVPTXPasses,
		why: "it keeps the inline x86 assembly of older C libraries out of PTX",
	},
	{
		names: "__NO_MATH_INLINES __NO_STRING_INLINES", action: hide, in: offloading &^ target.NVPTXPasses,
		why: "only NVPTX needs it",
	},
}

// InstructionSets reports whether a device pass sees the macros of the host's
// instruction sets. CUDA does by default, because working code relies on both
// sides agreeing, as they do under nvcc.
func InstructionSets(kind target.Kinds, choice Choice) bool {
	switch {
	case !kind.Has(hostedGPUs):
		return kind == target.OpenMPCPU
	case choice == ByLanguage:
		return kind == target.CUDADevice
	}
	return choice == All
}

func (r rule) holds(kind target.Kinds, choice Choice) bool {
	return r.in.Has(kind) && (r.withInstructionSets == nil || *r.withInstructionSets == InstructionSets(kind, choice))
}

// Flags returns the options that apply the policy to a kind of pass. The caller
// tells a GPU pass of the host's processor only if InstructionSets says so.
func Flags(kind target.Kinds, choice Choice) []string {
	var flags []string
	for _, r := range rules {
		if option := [...]string{keep: "", hide: "-U", add: "-D"}[r.action]; option != "" && r.holds(kind, choice) {
			for name := range strings.FieldsSeq(r.names) {
				flags = append(flags, option+name)
			}
		}
	}
	return flags
}

// Why returns the reason for the rule that covers a macro in the first of the
// passes that has one, or "".
func Why(name string, choice Choice, kinds ...target.Kinds) string {
	for _, kind := range kinds {
		for _, r := range rules {
			named := slices.Contains(strings.Fields(r.names), name) || r.others != nil && r.others().MatchString(name)
			if named && r.holds(kind, choice) {
				return [...]string{keep: "kept", hide: "hidden", add: "added"}[r.action] + ": " + r.why
			}
		}
	}
	return ""
}

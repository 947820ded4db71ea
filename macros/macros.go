// Package macros decides which predefined macros each pass sees.
//
// Clang gives a device pass the host's macros, and CUDA's host pass some of the
// device's. The table here corrects that. Its flags go before the user's, so
// that -D and -U have the last word.
package macros

import "goffload/internal/target"

// An action is what a rule does to its macros.
type action uint8

const (
	hide action = iota
	add
)

type rule struct {
	names  []string
	action action
	in     target.Kinds
	why    string
}

const offloading = target.AllPasses &^ target.PlainHost

var rules = []rule{
	{
		names: []string{"__PTX__", "__NVPTX__"}, action: hide, in: target.CUDAHost,
		why: "they say that the code is for a GPU; nvcc does not define them on the host either",
	},
	{
		names: []string{"__NO_MATH_INLINES"}, action: add, in: target.NVPTXPasses,
		why: "it keeps the C library's inline x86 assembly away from the GPU",
	},
	{
		names: []string{"__NO_MATH_INLINES"}, action: hide, in: offloading &^ target.NVPTXPasses,
		why: "clang's x86 target defines it for every pass, and only NVPTX needs it",
	},
}

// Flags returns the -D and -U options that apply the policy to a kind of pass.
func Flags(kind target.Kinds) []string {
	var flags []string
	for _, r := range rules {
		if !r.in.Has(kind) {
			continue
		}
		for _, name := range r.names {
			if r.action == add {
				flags = append(flags, "-D"+name)
			} else {
				flags = append(flags, "-U"+name)
			}
		}
	}
	return flags
}

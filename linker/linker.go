// Package linker does the parts of linking that no linker knows about: it binds
// device math, lowers PTX for the CPU, and writes the code that puts images
// into a program. It transforms text; the driver runs the tools.
package linker

import (
	"fmt"
	"regexp"
	"slices"

	"goffload/headers"
	"goffload/linker/internal/lower"
	"goffload/linker/internal/ptx"
)

// Lower returns C that runs the kernels of a PTX module on the CPU. A kernel that
// it cannot translate fails when launched; only unreadable PTX is an error.
func Lower(text []byte) ([]byte, error) {
	module, err := ptx.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("cannot lower for the CPU: %w", err)
	}
	return lower.Lower(module), nil
}

// LoweredFlags turn that C into a CPU image.
func LoweredFlags() []string {
	return slices.Concat(lower.Flags, []string{
		"-w", "-fPIC", "-fvisibility=hidden", "-shared", "-nostartfiles", "-s", "-Wl,--no-undefined,-z,noseparate-code",
	})
}

var ptxExtern = regexp.MustCompile(`(?m)^\.extern \.(?:func\s+(?:\([^)]*\)\s*)?|(?:global|const)(?:\s+(?:\.\w+|\d+))*\s+)([\w$%]+)`)

// Unresolved returns what a PTX module needs and no device defines: math
// functions that were left without a provider, and anything else.
func Unresolved(text []byte) (math, others []string) {
	for _, m := range ptxExtern.FindAllSubmatch(text, -1) {
		name := string(m[1])
		if _, ok := headers.MathFunction(name); ok {
			math = append(math, name)
		} else if !lower.IsService(name) {
			others = append(others, name)
		}
	}
	return math, others
}

// Package linker does the parts of linking that no linker knows about: it binds
// device math, and writes the code that puts images into a program. It transforms text; the driver runs the tools.
package linker

import (
	"goffload/headers"
	"goffload/internal/lazy"
	"goffload/ptx/translate"
)

// ptxExtern begins with plain text, which is many times quicker to find than the start of any line.
var ptxExtern = lazy.Regexp(`\n\.extern \.(?:func\s+(?:\([^)]*\)\s*)?|(?:global|const)(?:\s+(?:\.\w+|\d+))*\s+)([\w$%]+)`)

// Unresolved returns what a PTX module needs and no device defines: math
// functions that were left without a provider, and anything else.
func Unresolved(text []byte) (math, others []string) {
	for _, m := range ptxExtern().FindAllSubmatch(append([]byte("\n"), text...), -1) {
		name := string(m[1])
		if _, ok := headers.MathFunction(name); ok {
			math = append(math, name)
		} else if !translate.IsService(name) {
			others = append(others, name)
		}
	}
	return math, others
}

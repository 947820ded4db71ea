package linker

import (
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

// genericMark also matches the numbers of substitutions, which it shifts.
var genericMark = lazy.Regexp(`U3AS0|(S)\d*_`)

// MatchBuiltins renames the functions that a module, in textual IR, declares to those of a library that spells out address space 0.
// Only its kernels stay external.
func MatchBuiltins(module []byte, library []string) []byte {
	plain := func(name string) string { return genericMark().ReplaceAllString(name, "$1") }
	lacking := map[string]string{}
	for _, name := range Declarations(module) {
		if !slices.Contains(library, name) {
			lacking[plain(name)] = name
		}
	}
	renames := map[string]string{}
	for _, name := range library {
		if len(lacking) == 0 || !strings.Contains(name, "U3AS0") {
			continue
		}
		if declared, ok := lacking[plain(name)]; ok {
			renames[declared] = name
		}
	}
	if kernelCall().Match(module) {
		module = inlineAll(module)
	}
	var out []byte
	for line := range strings.Lines(string(Internalize(module, nil))) {
		out = append(out, ir.Rename(line, renames)...)
	}
	return out
}

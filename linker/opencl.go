package linker

import (
	"fmt"
	"strings"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/linker/internal/cstring"
	"goffload/linker/internal/ir"
)

// OpenCLKernels returns the kernels that a module, in textual IR, defines.
func OpenCLKernels(module []byte) (names []string) {
	for line := range strings.Lines(string(module)) {
		if f, ok := ir.ParseFunction(line); ok && f.Defined && strings.Contains(f.Prefix, "spir_kernel") {
			names = append(names, f.Name)
		}
	}
	return names
}

// OpenCLObject returns assembly that defines symbol as the source, with a final
// NUL. The text lies inside a container, so that it can be found and described.
func OpenCLObject(symbol string, source []byte, kernels []string) []byte {
	data, text := offload.Container{
		Image: append(source[:len(source):len(source)], 0),
		Strings: map[string]string{
			offload.KeyArch:    "any",
			bundler.KeyVersion: "1",
			bundler.KeySymbol:  symbol,
			bundler.KeyKernels: strings.Join(kernels, " "),
		},
	}.Encode()
	return fmt.Appendf(nil, `.section %s, "a", @progbits
.balign %d
.ascii %s
.globl %s
.type %[4]s, @object
.size %[4]s, %d
%[4]s: .ascii %[6]s
.section .note.GNU-stack, "", @progbits
`, bundler.OpenCLSection, offload.Alignment, cstring.Quote(string(data[:text])), symbol, len(source)+1, cstring.Quote(string(data[text:])))
}

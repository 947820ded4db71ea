package linker

import (
	"fmt"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/linker/internal/cstring"
)

// An OpenCLProgram is what the object of a .cl file holds.
type OpenCLProgram struct {
	Symbol  string
	Hidden  bool // the symbol is not exported
	Source  []byte
	Kernels []string
	Images  []offload.Container
}

// Assembly defines the symbol as the source, with a final NUL. The text lies inside
// a container, so that it can be found and described; the images' follow it.
func (p OpenCLProgram) Assembly() []byte {
	source := offload.Container{Image: append(slices.Clip(p.Source), 0), Strings: map[string]string{offload.KeyArch: "any"}}
	var data []byte
	var text int
	for i, c := range append([]offload.Container{source}, p.Images...) {
		c.Strings[bundler.KeyVersion], c.Strings[bundler.KeySymbol] = "1", p.Symbol
		c.Strings[bundler.KeyKernels] = strings.Join(p.Kernels, " ")
		encoded, image := c.Encode()
		if data = append(data, encoded...); i == 0 {
			text = image
		}
	}
	assembly := fmt.Appendf(nil, `.section %s, "a", @progbits
.balign %d
.ascii %s
.globl %s
.type %[4]s, @object
.size %[4]s, %d
%[4]s: .ascii %[6]s
.section .note.GNU-stack, "", @progbits
`, bundler.OpenCLSection, offload.Alignment, cstring.Quote(string(data[:text])), p.Symbol, len(source.Image), cstring.Quote(string(data[text:])))
	if p.Hidden {
		assembly = fmt.Appendf(assembly, ".hidden %s\n", p.Symbol)
	}
	return assembly
}

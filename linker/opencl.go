package linker

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/internal/target"
	"goffload/linker/internal/cstring"
)

// An OpenCLProgram is what the object of a .cl file holds.
type OpenCLProgram struct {
	Symbol string
	Hidden bool // the symbols are not exported
	Source []byte
	// Macros and Options make the source compile as the images did.
	Macros, Options string
	Manifest        *bundler.Manifest // nil if the source was not checked
	Images          []offload.Container
}

// imageFormats are those of goffload/opencl.h, which tries them in this order.
var imageFormats = map[target.Family]int{target.AMDGCN: 1, target.NVPTX: 2, target.SPIRV: 3}

const bundleVersion = 1

// Assembly defines the symbol as the source, with a final NUL. The text lies inside a container,
// so that it can be found and described; the images' follow it. A second symbol is the
// goffload_cl_bundle that points to them all.
func (p OpenCLProgram) Assembly() []byte {
	source := offload.Container{Image: append(slices.Clip(p.Source), 0), Strings: map[string]string{offload.KeyArch: "any"}}
	var kernels []string
	if p.Manifest != nil {
		manifest, _ := json.Marshal(p.Manifest) // of strings and numbers
		source.Strings[bundler.KeyManifest], kernels = string(manifest), slices.Sorted(maps.Keys(p.Manifest.Arguments))
	}
	out := fmt.Appendf(nil, ".section %s, \"a\", @progbits\n.balign %d\n", bundler.OpenCLSection, offload.Alignment)
	for i, c := range append([]offload.Container{source}, p.Images...) {
		c.Strings[bundler.KeyVersion], c.Strings[bundler.KeySymbol] = "1", p.Symbol
		c.Strings[bundler.KeyKernels] = strings.Join(kernels, " ")
		data, image := c.Encode()
		out = fmt.Appendf(out, ".ascii %s\n.Limage%d:\n", cstring.Quote(string(data[:image])), i)
		if i == 0 {
			out = p.define(out, p.Symbol, len(source.Image))
		}
		out = fmt.Appendf(out, ".ascii %s\n", cstring.Quote(string(data[image:])))
	}
	return append(p.bundle(out), ".section .note.GNU-stack, \"\", @progbits\n"...)
}

func (p OpenCLProgram) define(out []byte, symbol string, size int) []byte {
	if p.Hidden {
		out = fmt.Appendf(out, ".hidden %s\n", symbol)
	}
	return fmt.Appendf(out, ".globl %s\n.type %[1]s, @object\n.size %[1]s, %d\n%[1]s:\n", symbol, size)
}

func (p OpenCLProgram) bundle(out []byte) []byte {
	const size = 40
	archs, order := make([]target.Arch, len(p.Images)), make([]int, len(p.Images))
	out = fmt.Appendf(out, ".section .rodata\n.Lmacros: .asciz %s\n.Loptions: .asciz %s\n", cstring.Quote(p.Macros), cstring.Quote(p.Options))
	for i, c := range p.Images {
		archs[i], _ = target.ParseArch(c.Strings[offload.KeyArch]) // the planner has named it
		order[i], out = i, fmt.Appendf(out, ".Larch%d: .asciz %q\n", i, archs[i].Name)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if byFormat := imageFormats[archs[a].Family] - imageFormats[archs[b].Family]; byFormat != 0 {
			return byFormat
		}
		return archs[b].Compare(archs[a])
	})
	out = p.define(append(out, ".section .data.rel.ro, \"aw\"\n.balign 8\n"...), p.Symbol+"_bundle", size)
	out = fmt.Appendf(out, ".long %d, %d\n.quad .Limages, .Lmacros, .Limage0, .Loptions\n.Limages:\n", bundleVersion, len(p.Images))
	for _, i := range order {
		sm, _ := archs[i].SM()
		out = fmt.Appendf(out, ".long %d, %d\n.quad .Larch%d, .Limage%d, %d\n", imageFormats[archs[i].Family], sm, i, i+1, len(p.Images[i].Image))
	}
	return out
}

package linker

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

//go:embed csrc/opencl
var openCLLibrary embed.FS

// OpenCLLibrary returns the OpenCL C of the built-in functions that an image for NVIDIA takes before libclc's. library.cl includes the rest.
func OpenCLLibrary() map[string][]byte { return filesIn(openCLLibrary, "csrc/opencl") }

const groupScratch = `@goffload_group_scratch = internal addrspace(3) global [32 x i64] undef
define internal ptr addrspace(3) @__goffload_group_scratch() {
  ret ptr addrspace(3) @goffload_group_scratch
}
`

var (
	imageFunction   = lazy.Regexp(`(?m)^define .*@_Z\d+(read|write|get)_image`)
	scratchFunction = lazy.Regexp(`(?m)^declare .*@__goffload_group_scratch\(.*\n`)
	inlineHint      = lazy.Regexp(` (noinline|optnone|alwaysinline)\b`)
)

// AdaptOpenCL completes a module for NVIDIA, in textual IR that has its built-in functions and is not yet optimized.
func AdaptOpenCL(module []byte) ([]byte, error) {
	module, err := lowerPrintf(module)
	if err != nil {
		return nil, err
	}
	module = scratchFunction().ReplaceAllLiteral(Internalize(module, nil), []byte(groupScratch))
	if imageFunction().Match(module) || kernelCall().Match(module) { // an image can be used only in the kernel whose parameter it is
		return inlineAll(module), nil
	}
	return module, nil
}

// kernelCall matches what no GPU can do, and clang 19 leaves to the optimizer.
var kernelCall = lazy.Regexp(`call \w+_kernel void`)

func inlineAll(module []byte) (out []byte) {
	for line := range strings.Lines(string(module)) {
		if head, rest, _ := strings.Cut(line, " = {"); strings.HasPrefix(head, "attributes #") {
			line = head + " = { alwaysinline" + inlineHint().ReplaceAllLiteralString(rest, "")
		}
		out = append(out, line...)
	}
	return out
}

// A signature is what NVIDIA's driver has to be told of a kernel.
type signature struct {
	kinds     []string // of its parameters: a state space, a kind of reference, or nothing for a value
	groupSize string
}

var requiredSize = lazy.Regexp(`!reqd_work_group_size (!\d+)`)

func signatures(module []byte) map[string]signature {
	nodes, all := metadataNodes(string(module)), map[string]signature{}
	for line := range strings.Lines(string(module)) {
		f, ok := ir.ParseFunction(line)
		if !ok || !f.Defined {
			continue
		}
		var s signature
		facts := kernelFacts(line, nodes)
		for i := range min(len(facts["addr_space"]), len(facts["access_qual"]), len(facts["base_type"])) {
			switch access := facts["access_qual"][i]; {
			case access == "read_only":
				s.kinds = append(s.kinds, "texref")
			case access != "none":
				s.kinds = append(s.kinds, "surfref")
			case facts["base_type"][i] == "sampler_t":
				s.kinds = append(s.kinds, "samplerref")
			default:
				s.kinds = append(s.kinds, map[string]string{"1": "global", "2": "const", "3": "shared"}[facts["addr_space"][i]])
			}
		}
		if m := requiredSize().FindStringSubmatch(line); m != nil {
			s.groupSize = strings.Join(nodes[m[1]], ", ")
		}
		all[f.Name] = s
	}
	return all
}

var (
	entryLine     = lazy.Regexp(`\.entry (\S+)\(`)
	parameterLine = lazy.Regexp(`^\t\.param [^\[]* (\S+_param_(\d+))(,?)\n`)
	copyLine      = lazy.Regexp(`^\s*(?:ld\.param|mov|cvta[.a-z]*)\.[ub]64\s+(%\w+), \[?([\w%$]+)\]?;`)
	imageLine     = lazy.Regexp(`^(\s*(?:tex|txq|sust|suq)\.[^\[]*\[)(%\w+)(?:, (%\w+))?`)
	samplerName   = lazy.Regexp(`^goffload_sampler_(\d+)$`)
)

// FinishOpenCL gives the PTX of that module what NVIDIA's driver goes by when it sets a kernel's arguments: the state
// space of each pointer, and references for images and samplers.
func FinishOpenCL(code, module []byte) ([]byte, error) {
	f := finisher{kernels: signatures(module), names: map[string]string{}, samplers: map[int]bool{}}
	var text []byte
	for line := range strings.Lines(string(code)) {
		line, err := f.instruction(f.heading(line))
		if err != nil {
			return nil, err
		}
		text = append(text, line...)
	}
	if !f.hasImages && len(f.samplers) == 0 {
		return text, nil
	}
	declarations := ", texmode_independent\n.address_size 64\n"
	for _, bits := range slices.Sorted(maps.Keys(f.samplers)) {
		declarations += declareSampler(bits)
	}
	return bytes.Replace(text, []byte("\n.address_size 64\n"), []byte(declarations), 1), nil
}

// A finisher rewrites PTX line by line.
type finisher struct {
	kernels   map[string]signature
	kernel    signature         // the one whose heading is being read
	names     map[string]string // its references, by their own names and by the registers that hold them
	samplers  map[int]bool      // the constant ones
	hasImages bool
}

func (f *finisher) heading(line string) string {
	if m := entryLine().FindStringSubmatch(line); m != nil {
		f.kernel, f.names = f.kernels[m[1]], map[string]string{}
	}
	if strings.HasPrefix(line, ".reqntid") {
		f.kernel.groupSize = ""
	}
	if line == "{\n" {
		if f.kernel.groupSize != "" {
			line = ".reqntid " + f.kernel.groupSize + "\n{\n"
		}
		f.kernel = signature{}
	}
	m := parameterLine().FindStringSubmatch(line)
	if m == nil {
		return line
	}
	name, comma := m[1], m[3]
	n, err := strconv.Atoi(m[2])
	if err != nil || n >= len(f.kernel.kinds) {
		return line
	}
	switch kind := f.kernel.kinds[n]; {
	case strings.HasSuffix(kind, "ref"):
		f.names[name], f.hasImages = name, true
		return fmt.Sprintf("\t.param .%s %s%s\n", kind, name, comma)
	case kind != "" && !strings.Contains(line, ".ptr ."+kind):
		return fmt.Sprintf("\t.param .u64 .ptr .%s .align %d %s%s\n", kind, pointerAlignment[kind], name, comma)
	}
	return line
}

// instruction drops those that copy a reference, and has the others name it.
func (f *finisher) instruction(line string) (string, error) {
	if m := copyLine().FindStringSubmatch(line); m != nil {
		to, from := m[1], m[2]
		if sampler := samplerName().FindStringSubmatch(from); sampler != nil {
			bits, _ := strconv.Atoi(sampler[1]) // goffload's library wrote it
			f.names[from], f.samplers[bits] = from, true
		}
		if f.names[to] != "" && f.names[to] != f.names[from] {
			return "", errChosenImage
		}
		if f.names[from] != "" {
			f.names[to] = f.names[from]
			return "", nil
		}
	}
	m := imageLine().FindStringSubmatch(line)
	if m == nil {
		return line, nil
	}
	image, sampler := f.names[m[2]], f.names[m[3]]
	if image == "" || m[3] != "" && sampler == "" {
		return "", errChosenImage
	}
	return m[1] + strings.TrimSuffix(image+", "+sampler, ", ") + line[len(m[0]):], nil
}

// pointerAlignment is the least that the driver is to give. It places local memory, whose widest type has 128 bytes.
var pointerAlignment = map[string]int{"global": 1, "const": 1, "shared": 128}

var errChosenImage = errors.New("a kernel chooses among images or samplers at run time, which PTX cannot express; call the function once for each")

// declareSampler takes the bits of OpenCL's CLK_ constants.
func declareSampler(bits int) string {
	mode := []string{"clamp_to_edge", "clamp_to_edge", "clamp_to_border", "wrap", "mirror"}[min(bits>>1&7, 4)]
	filter := "nearest"
	if bits&0x20 != 0 {
		filter = "linear"
	}
	return fmt.Sprintf(".global .samplerref goffload_sampler_%d = { addr_mode_0 = %s, addr_mode_1 = %[2]s, addr_mode_2 = %[2]s, filter_mode = %s, force_unnormalized_coords = %d };\n",
		bits, mode, filter, ^bits&1)
}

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
	if !imageFunction().Match(module) {
		return module, nil
	}
	var out []byte // an image can be used only in the kernel whose parameter it is
	for line := range strings.Lines(string(module)) {
		if head, rest, _ := strings.Cut(line, " = {"); strings.HasPrefix(head, "attributes #") {
			line = head + " = { alwaysinline" + inlineHint().ReplaceAllLiteralString(rest, "")
		}
		out = append(out, line...)
	}
	return out, nil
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
		for i, space := range facts["addr_space"] {
			switch access := facts["access_qual"][i]; {
			case access == "read_only":
				s.kinds = append(s.kinds, "texref")
			case access != "none":
				s.kinds = append(s.kinds, "surfref")
			case facts["base_type"][i] == "sampler_t":
				s.kinds = append(s.kinds, "samplerref")
			default:
				s.kinds = append(s.kinds, map[string]string{"1": "global", "2": "const", "3": "shared"}[space])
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
	kernels, samplers := signatures(module), map[int]bool{}
	var out []string
	var kernel signature
	names, hasImages := map[string]string{}, false // the references, by their own names and by the registers that hold them
	for line := range strings.Lines(string(code)) {
		if m := entryLine().FindStringSubmatch(line); m != nil {
			kernel, names = kernels[m[1]], map[string]string{}
		} else if m := parameterLine().FindStringSubmatch(line); m != nil && kernel.kinds != nil {
			switch n, _ := strconv.Atoi(m[2]); {
			case strings.HasSuffix(kernel.kinds[n], "ref"):
				line, names[m[1]], hasImages = fmt.Sprintf("\t.param .%s %s%s\n", kernel.kinds[n], m[1], m[3]), m[1], true
			case kernel.kinds[n] != "" && !strings.Contains(line, ".ptr ."+kernel.kinds[n]):
				line = fmt.Sprintf("\t.param .u64 .ptr .%s .align %d %s%s\n", kernel.kinds[n], pointerAlignment[kernel.kinds[n]], m[1], m[3])
			}
		} else if strings.HasPrefix(line, ".reqntid") {
			kernel.groupSize = ""
		} else if line == "{\n" {
			if kernel.groupSize != "" {
				line = ".reqntid " + kernel.groupSize + "\n{\n"
			}
			kernel = signature{}
		} else if m := copyLine().FindStringSubmatch(line); m != nil {
			if sampler := samplerName().FindStringSubmatch(m[2]); sampler != nil {
				bits, _ := strconv.Atoi(sampler[1])
				names[m[2]], samplers[bits] = m[2], true
			}
			if names[m[1]] = names[m[2]]; names[m[1]] != "" {
				continue
			}
		} else if m := imageLine().FindStringSubmatch(line); m != nil {
			if names[m[2]] == "" || m[3] != "" && names[m[3]] == "" {
				return nil, errChosenImage
			}
			line = m[1] + strings.TrimSuffix(names[m[2]]+", "+names[m[3]], ", ") + line[len(m[0]):]
		}
		out = append(out, line)
	}
	text := []byte(strings.Join(out, ""))
	if !hasImages && len(samplers) == 0 {
		return text, nil
	}
	declarations := ", texmode_independent\n.address_size 64\n"
	for _, bits := range slices.Sorted(maps.Keys(samplers)) {
		declarations += declareSampler(bits)
	}
	return bytes.Replace(text, []byte("\n.address_size 64\n"), []byte(declarations), 1), nil
}

// pointerAlignment is the least that the driver is to give. It places local memory, whose widest type has 128 bytes.
var pointerAlignment = map[string]int{"global": 1, "const": 1, "shared": 128}

var errChosenImage = errors.New("a kernel chooses among images or samplers at run time, which PTX cannot express; call the function once for each")

// declareSampler takes the bits of OpenCL's CLK_ constants.
func declareSampler(bits int) string {
	mode := []string{"clamp_to_edge", "clamp_to_edge", "clamp_to_border", "wrap", "mirror"}[min(bits>>1&7, 4)]
	filter := map[bool]string{true: "linear", false: "nearest"}[bits&0x20 != 0]
	return fmt.Sprintf(".global .samplerref goffload_sampler_%d = { addr_mode_0 = %s, addr_mode_1 = %[2]s, addr_mode_2 = %[2]s, filter_mode = %s, force_unnormalized_coords = %d };\n",
		bits, mode, filter, ^bits&1)
}

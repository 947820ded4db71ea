package linker

import (
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

var (
	metadataNode   = lazy.Regexp(`(?m)^(!\d+) = !\{(.*)\}$`)
	metadataField  = lazy.Regexp(`!"([^"]*)"|i32 (\d+)`)
	argumentFacts  = lazy.Regexp(`!kernel_arg_(\w+) (!\d+)`)
	namedType      = lazy.Regexp(`(?m)^(%.+?) = type (.*)`)
	globalVariable = lazy.Regexp(`(?m)^@\S+ = (?:\w+ )*addrspace\(1\) (?:externally_initialized )?(?:global|constant) (.*)`)
	addressSpaces  = map[string]string{"1": "global", "2": "constant", "3": "local"}
)

// DescribeOpenCL reads a module for SPIR, in textual IR, that has the names of its kernels' arguments.
func DescribeOpenCL(module []byte) bundler.Manifest {
	text := string(module)
	nodes, types := metadataNodes(text), ir.Types{}
	manifest := bundler.Manifest{Arguments: map[string][]bundler.Argument{}}
	for line := range strings.Lines(text) {
		if f, ok := ir.ParseFunction(line); ok && f.Defined && strings.Contains(f.Prefix, "spir_kernel") {
			manifest.Arguments[f.Name] = arguments(kernelFacts(line, nodes))
		}
	}
	for _, m := range namedType().FindAllStringSubmatch(text, -1) {
		types[m[1]] = m[2]
	}
	for _, m := range globalVariable().FindAllStringSubmatch(text, -1) {
		if !strings.Contains(m[0], " = external ") {
			size, _ := types.Layout(m[1])
			manifest.GlobalBytes += size
		}
	}
	return manifest
}

// metadataNodes returns the strings and the numbers in each.
func metadataNodes(module string) map[string][]string {
	nodes := map[string][]string{}
	for _, m := range metadataNode().FindAllStringSubmatch(module, -1) {
		for _, field := range metadataField().FindAllStringSubmatch(m[2], -1) {
			nodes[m[1]] = append(nodes[m[1]], field[1]+field[2])
		}
	}
	return nodes
}

// kernelFacts returns what a kernel's first line says of its arguments, such as their "addr_space".
func kernelFacts(line string, nodes map[string][]string) map[string][]string {
	facts := map[string][]string{}
	for _, m := range argumentFacts().FindAllStringSubmatch(line, -1) {
		facts[m[1]] = nodes[m[2]]
	}
	return facts
}

func arguments(facts map[string][]string) []bundler.Argument {
	all := []bundler.Argument{}
	for i, name := range facts["name"] {
		fact := func(kind string) string {
			return slices.Concat(facts[kind][min(i, len(facts[kind])):], []string{""})[0]
		}
		qualifiers := strings.Fields(fact("type_qual"))
		words := []string{fact("access_qual")}
		if words[0] == "none" { // else it is an image or a pipe
			words[0] = addressSpaces[fact("addr_space")]
		}
		for _, qualifier := range []string{"const", "volatile", "pipe"} {
			if slices.Contains(qualifiers, qualifier) && words[0] != "constant" {
				words = append(words, qualifier)
			}
		}
		all = append(all, bundler.Argument{Name: name, Type: strings.TrimSpace(strings.Join(append(words, fact("type")), " "))})
	}
	return all
}

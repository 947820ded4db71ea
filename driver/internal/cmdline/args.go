// Package cmdline reads a command line. The table in options.go says how each of
// clang's options is spelled and which jobs get it, and those in nvccoptions.go
// translate nvcc's into them.
package cmdline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"goffload/internal/target"
)

// An Arg is an option with its value, or an input.
type Arg struct {
	Name  string // empty for an input
	Value string
	Words []string // what to pass on
	// Typed is the user's own words, if this is the first Arg that came of them.
	Typed []string
	To    target.Kinds
	// Only restricts it to one architecture, or to one family if it has no name.
	Only target.Arch

	// Type is an input's -x language, if one was given.
	Type string
	// Runtime is the language whose runtime library this names, if it names one.
	Runtime target.Language

	origin origin
}

// A Command is a parsed command line.
type Command struct {
	Args []Arg
	// NVCCOptions says that some options are nvcc's own.
	NVCCOptions bool
	// NVCC says that those which both compilers have mean what they do to nvcc.
	NVCC bool
}

// Parse reads arguments in which response files have been expanded. They are read
// as nvcc would if asNVCC says so, or if some are nvcc's own and none shows that the
// rest were written for clang, as CMake's are.
func Parse(words []string, asNVCC bool) (*Command, error) {
	if !asNVCC {
		c, err := parse(words, false)
		forClang := func(a Arg) bool {
			return a.Name == "-x" && a.Value == "cuda" || a.Name == "--offload-arch=" && a.Value != target.CPUDevice.Name
		}
		if err != nil || !c.NVCCOptions {
			return c, err
		}
		if slices.ContainsFunc(c.Args, forClang) {
			return c.optimizingDevice(), nil
		}
	}
	c, err := parse(words, true)
	if err != nil {
		return nil, err
	}
	c.spreadLanguage()
	return c.optimizingDevice(), nil
}

func parse(words []string, asNVCC bool) (c *Command, err error) {
	c = &Command{NVCC: asNVCC, NVCCOptions: asNVCC}
	index := onlyIndex
	if asNVCC {
		index = wholeIndex
	}
	nvcc := index()
	language, onlyInputs := "", false
	for len(words) > 0 {
		word := words[0]
		if onlyInputs || !strings.HasPrefix(word, "-") || word == "-" {
			if word != "-" && strings.HasPrefix(word, "-") {
				word = "./" + word
			}
			if word != "" { // clang passes over empty arguments
				c.Args = append(c.Args, Arg{Value: word, Words: []string{word}, Typed: words[:1], Type: language, Runtime: runtimeIn(word)})
			}
			words = words[1:]
			continue
		}
		args, count, err := c.next(words, nvcc)
		if err != nil {
			return nil, err
		}
		for i, a := range args {
			if i == 0 {
				args[i].Typed = words[:count]
			}
			if onlyInputs = a.Name == "--"; a.Name == "-x" {
				language = canonicalType(a.Value)
			}
		}
		c.Args, words = append(c.Args, args...), words[count:]
	}
	c.Args, err = finishCompilerOptions(c.Args)
	if c.NVCCOptions {
		c.settle()
	}
	return c, err
}

// next reads the option that words begin with, and says how many it takes up.
func (c *Command) next(words []string, nvcc nvccIndex) (args []Arg, count int, err error) {
	if m, ok := nvcc.match(words); ok {
		c.NVCCOptions = true
		args, err = m.translate()
		return args, len(m.words), err
	}
	a, err := parseOption(words)
	if err != nil {
		return nil, 0, err
	}
	if c.NVCC && !strings.HasPrefix(a.Name, "-X") { // -Xarch_device and its like say themselves where an option goes
		return withOrigin(unwrap(a), forHost), len(a.Words), nil
	}
	return unwrap(a), len(a.Words), nil
}

func canonicalType(language string) string {
	if canonical, ok := map[string]string{"none": "", "cu": "cuda"}[language]; ok {
		return canonical
	}
	return language
}

func parseOption(words []string) (Arg, error) {
	o, name := match(words[0])
	a := Arg{Name: cmp.Or(o.as, name), Value: words[0][len(name):], To: o.to}
	count := map[form]int{separate: 1, joinedAndSeparate: 1, twoValues: 2, threeValues: 3}[o.form]
	if o.form == joinedOrSeparate && a.Value == "" {
		count = 1
	}
	if count >= len(words) {
		return a, fmt.Errorf("argument to '%s' is missing (expected %d value)", words[0], count)
	}
	if a.Words = words[: 1+count : 1+count]; count > 0 && o.form != joinedAndSeparate {
		a.Value = words[1]
	}
	return a, nil
}

// FamilyOf returns the family of devices that a target triple names.
func FamilyOf(triple string) (target.Family, bool) {
	processor, _, _ := strings.Cut(triple, "-")
	family, ok := map[string]target.Family{
		"x86_64": target.CPU, "nvptx64": target.NVPTX, "amdgcn": target.AMDGCN,
		"spirv64": target.SPIRV, "spirv32": target.SPIRV, "spir64": target.SPIRV, "spir": target.SPIRV,
	}[processor]
	return family, ok
}

// Reaches reports whether a job of that kind, for that architecture, gets the option.
func (a Arg) Reaches(kind target.Kinds, arch target.Arch) bool {
	return a.To.Has(kind) && (a.Only == target.Arch{} || a.Only == arch || a.Only == target.Arch{Family: arch.Family})
}

// For returns the options that a job gets, in order.
func (c *Command) For(kind target.Kinds, arch target.Arch) []string {
	var words []string
	for _, a := range c.Args {
		if a.Reaches(kind, arch) {
			words = append(words, a.Words...)
		}
	}
	return words
}

// All returns the options with any of the names, in order.
func (c *Command) All(names ...string) []Arg {
	var found []Arg
	for _, a := range c.Args {
		if slices.Contains(names, a.Name) {
			found = append(found, a)
		}
	}
	return found
}

// Last returns the last option with any of the names, or the zero Arg.
func (c *Command) Last(names ...string) Arg {
	for _, a := range slices.Backward(c.Args) {
		if slices.Contains(names, a.Name) {
			return a
		}
	}
	return Arg{}
}

// Has reports whether any of the options is present.
func (c *Command) Has(names ...string) bool { return c.Last(names...).Name != "" }

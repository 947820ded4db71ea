// Package cmdline reads a clang command line. The table in options.go says how
// each option is spelled and which jobs get it.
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
	To    target.Kinds
	// Only restricts it to one architecture, or to one family if it has no name.
	Only target.Arch

	// Type is an input's -x language, if one was given.
	Type string

	besideOutput bool
}

// A Command is a parsed command line.
type Command struct {
	Args []Arg
}

// Parse reads arguments in which response files have been expanded.
func Parse(words []string) (*Command, error) {
	var c Command
	language, onlyInputs := "", false
	for len(words) > 0 {
		word := words[0]
		if onlyInputs || !strings.HasPrefix(word, "-") || word == "-" {
			if word != "-" && strings.HasPrefix(word, "-") {
				word = "./" + word
			}
			if word != "" { // clang passes over empty arguments
				c.Args = append(c.Args, Arg{Value: word, Words: []string{word}, Type: language})
			}
			words = words[1:]
			continue
		}
		a, err := parseOption(words)
		if err != nil {
			return nil, err
		}
		words = words[len(a.Words):]
		switch a.Name {
		case "--":
			onlyInputs = true
		case "-x":
			if language = a.Value; language == "none" {
				language = ""
			}
		}
		c.Args = append(c.Args, unwrap(a)...)
	}
	return &c, nil
}

func parseOption(words []string) (Arg, error) {
	o, name := match(words[0])
	a := Arg{Name: cmp.Or(o.as, name), Value: words[0][len(name):], To: o.to, besideOutput: o.besideOutput}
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

// unwrap replaces an option that carries another by that one, bound for its jobs.
func unwrap(a Arg) []Arg {
	carried := func(to target.Kinds, only target.Arch) []Arg {
		word := a.Words[1]
		o, name := match(word)
		if arch, err := target.ParseArch(word[len(name):]); name == "-march=" && err == nil {
			return []Arg{{Name: "device -march=", Value: arch.Name}}
		}
		return []Arg{{Name: cmp.Or(o.as, name), Value: word[len(name):], Words: []string{word}, To: to, Only: only}}
	}
	const openMPDevices = target.OpenMPCPU | target.OpenMPGPUPasses
	switch a.Name {
	case "-Xarch_host":
		return carried(host, target.Arch{})
	case "-Xarch_device":
		return carried(target.DevicePasses|Codegen, target.Arch{})
	case "-Xarch_":
		if arch, err := target.ParseArch(a.Value); err == nil {
			return carried(target.DevicePasses|Codegen, arch)
		}
		if family, ok := FamilyOf(a.Value); ok {
			return carried(target.DevicePasses|Codegen, target.Arch{Family: family})
		}
		a.Name = "unsupported"
	case "-Xopenmp-target":
		return carried(openMPDevices, target.Arch{})
	case "-Xopenmp-target=":
		if family, ok := FamilyOf(a.Value); ok {
			return carried(openMPDevices, target.Arch{Family: family})
		}
		a.Name = "unsupported"
	case "-Xcuda-ptxas":
		return []Arg{{Name: a.Name, Words: a.Words[1:], To: Ptxas}}
	case "-Xoffload-linker":
		if family, ok := FamilyOf(strings.TrimPrefix(a.Value, "-")); a.Value == "" || ok && family == target.CPU {
			return []Arg{{Name: a.Name, Words: []string{"-Xlinker", a.Words[1]}, To: CPUImage}}
		}
		a.Name = "unsupported"
	case "-D":
		if name, _, _ := strings.Cut(a.Value, "="); slices.Contains(hardeningMacros, name) {
			a.To = native
		}
	case "-Wp,":
		return unwrapMacros(a)
	case "-Wp,-MD,", "-Wp,-MMD,":
		return []Arg{{Name: strings.Trim(a.Name[len("-Wp"):], ",")}, {Name: "-MF", Value: a.Value, Words: []string{"-MF", a.Value}}}
	}
	return []Arg{a}
}

// hardeningMacros make a library's inline functions call checks that only the host has.
var hardeningMacros = []string{"_FORTIFY_SOURCE", "_GLIBCXX_ASSERTIONS", "_LIBCPP_HARDENING_MODE"}

// unwrapMacros reads Fedora's -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 as its parts.
func unwrapMacros(a Arg) (parts []Arg) {
	for word := range strings.SplitSeq(a.Value, ",") {
		if len(word) <= 2 || word[:2] != "-D" && word[:2] != "-U" {
			return []Arg{a}
		}
		parts = append(parts, unwrap(Arg{Name: word[:2], Value: word[2:], Words: []string{"-Wp," + word}, To: passes})...)
	}
	return parts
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

// WritesBesideOutput reports whether the host pass names other files after its
// output, which therefore cannot be a temporary.
func (c *Command) WritesBesideOutput() bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool { return a.besideOutput })
}

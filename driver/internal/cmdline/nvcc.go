package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"goffload/internal/target"
)

// An nvccMatch is one of nvcc's options at the start of some words.
type nvccMatch struct {
	*nvccOption
	given string   // its value
	words []string // those that it takes up
}

// An nvccIndex has the rows of some tables by their names.
type nvccIndex map[string][]*nvccOption

var (
	onlyIndex  = sync.OnceValue(func() nvccIndex { return indexNVCC(nvccOnly) })
	wholeIndex = sync.OnceValue(func() nvccIndex { return indexNVCC(nvccOnly, nvccReadings) })
)

func indexNVCC(tables ...[]nvccOption) nvccIndex {
	index := make(nvccIndex, 3*len(nvccOnly))
	for _, table := range tables {
		for i := range table {
			for name := range strings.FieldsSeq(table[i].names) {
				index[name] = append(index[name], &table[i])
			}
		}
	}
	return index
}

// match looks the first word up. A whole name goes before a letter with its value
// attached, so that -lineinfo is no library.
func (index nvccIndex) match(words []string) (m nvccMatch, ok bool) {
	word := words[0]
	if word == "-G" && len(words) > 1 && words[1] != "" && strings.Trim(words[1], "0123456789") == "" {
		return m, false // clang's limit on small data
	}
	find := func(name, value string, attached bool) bool {
		return slices.ContainsFunc(index[name], func(o *nvccOption) bool {
			m = nvccMatch{o, value, words[:1]}
			if o.value != noValue && !attached && len(words) > 1 {
				m.given, m.words = words[1], words[:2]
			}
			return (o.value != noValue || !attached || o.instead != "") && (o.when == nil || o.when().MatchString(m.given))
		})
	}
	ok = find(strings.Cut(word, "=")) || len(word) > 2 && find(word[:2], word[2:], true)
	return m, ok
}

// translate returns what the option stands for.
func (m nvccMatch) translate() ([]Arg, error) {
	words, err := m.replacement()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(m.words, " "), err)
	}
	var args []Arg
	for len(words) > 0 {
		if !strings.HasPrefix(words[0], "-") { // in -Xcompiler, a file for the linker or an option's value
			args, words = append(args, Arg{Name: "-Xcompiler", Value: words[0], Words: words[:1], To: Link}), words[1:]
			continue
		}
		a, err := parseOption(words)
		if m.origin == forHost && len(words) == 1 && err != nil { // its value is in the next -Xcompiler
			a, err = Arg{Name: "unfinished", Words: words}, nil
		}
		if err != nil {
			return nil, err
		}
		args, words = append(args, withOrigin(unwrap(a), m.origin)...), words[len(a.Words):]
	}
	return args, nil
}

func (m nvccMatch) replacement() (words []string, err error) {
	switch {
	case m.instead != "":
		return nil, errors.New("goffload cannot do what nvcc does for this option; " + m.instead)
	case m.value == noValue:
		return strings.Fields(m.means), nil
	case m.given == "" && len(m.words) == 1 && !strings.HasSuffix(m.words[0], "="):
		return nil, errors.New("its value is missing")
	case m.expand != nil:
		return m.expand(m.given), nil
	}
	values, err := m.value.split(m.given)
	if err != nil {
		return nil, err
	}
	for _, value := range values {
		means, known := m.choices[value]
		if m.choices != nil && !known {
			return nil, oneOf(value, slices.Sorted(maps.Keys(m.choices))...)
		}
		for word := range strings.FieldsSeq(cmp.Or(means, m.means)) {
			words = append(words, strings.Replace(word, "%", value, 1))
		}
	}
	return words, nil
}

// finishCompilerOptions joins "-Xcompiler -include -Xcompiler a.h" into one option.
func finishCompilerOptions(args []Arg) (joined []Arg, err error) {
	for i := 0; i < len(args); i++ {
		if args[i].Name != "unfinished" {
			joined = append(joined, args[i])
			continue
		}
		words := slices.Clip(args[i].Words)
		if i++; i < len(args) {
			words = append(words, args[i].Words...)
		}
		a, err := parseOption(words)
		if err != nil {
			return nil, err
		}
		parts := withOrigin(unwrap(a), forHost)
		parts[0].Typed = slices.Concat(args[i-1].Typed, args[i].Typed)
		joined = append(joined, parts...)
	}
	return joined, nil
}

// spreadLanguage applies -x as nvcc does, to the sources before it too.
func (c *Command) spreadLanguage() {
	language := c.Last("-x").Value
	for i, a := range c.Args {
		if a.Name == "" && language != "" {
			c.Args[i].Type = canonicalType(language)
			if linkerInput().MatchString(a.Value) || (Input{Path: a.Value}).IsDeviceCode() {
				c.Args[i].Type = ""
			}
		}
	}
}

// An origin says which of nvcc's options an Arg came of, where that matters.
type origin uint8

const (
	anyOption origin = iota
	forHost          // -Xcompiler, or an option that nvcc does not know and would pass on likewise
	fastMath
	deviceDebug
)

func withOrigin(args []Arg, o origin) []Arg {
	for i, a := range args {
		args[i].origin = o
		if o == forHost && len(a.Words) > 0 && staysWithHost(a.Words[0]) {
			args[i].To &^= target.DevicePasses | Codegen
		}
	}
	return args
}

// settle applies the rules by which nvcc's options bear on each other, whatever their order.
func (c *Command) settle() {
	optimizesDebug, deviceLink := c.Has("-dopt"), c.Has("-dlink")
	var defaults, rest []Arg
	for _, a := range c.Args {
		switch {
		case a.origin == fastMath:
			defaults = append(defaults, a)
			continue
		case a.origin == deviceDebug && optimizesDebug:
			a = Arg{Name: "-lineinfo", Typed: a.Typed}
		case deviceLink && (a.Name == "-cubin" || a.Name == "-fatbin"): // they say what the link writes
			a = Arg{Name: "-dlink=", Value: a.Name[1:], Typed: a.Typed}
		case c.NVCC && a.origin == forHost && a.Name == "-flto": // GCC could not link LLVM's bitcode
			a.To &^= target.PlainHost | LTO
			a.Name, a.Words = "-flto at the link", []string{"-flto"}
		case deviceLink && (a.Name == "-c" || a.Name == "--offload-device-only"):
			continue
		}
		rest = append(rest, a)
	}
	c.Args = slices.Concat(defaults, rest)
}

// optimizingDevice adds nvcc's default, on which a build that was written for it relies.
func (c *Command) optimizingDevice() *Command {
	c.Args = slices.Insert(c.Args, 0, Arg{Name: "-O", Value: "3", Words: []string{"-O3"}, To: target.CUDADevice | Codegen})
	return c
}

package cmdline

import (
	"slices"
	"strings"
)

// PathUses are the ways in which a pass's options change or hide the paths that go into its output.
type PathUses struct {
	Maps   []PrefixMap
	Macros []string // the user's definitions
	// Compresses is for debug information, in which a path then cannot be found.
	Compresses bool
	// DigestsSource says that clang names symbols after a digest of the source's path, as it is spelled.
	DigestsSource bool
}

// A PrefixMap replaces the beginning of paths.
type PrefixMap struct {
	Old, New string
	// Kind is the option's word for where it applies: file, macro, debug or coverage.
	Kind string
}

// CoversMacros reports whether __FILE__ follows it.
func (m PrefixMap) CoversMacros() bool { return m.Kind == "file" || m.Kind == "macro" }

// PathUsesOf reads a pass's options.
func PathUsesOf(words []string) (u PathUses) {
	for i, word := range words {
		kind, mapping, isMap := strings.Cut(word, "-prefix-map=")
		switch {
		case strings.HasPrefix(word, "-D__GOFFLOAD"):
		case strings.HasPrefix(word, "-D"), i > 0 && words[i-1] == "-D":
			u.Macros = append(u.Macros, word)
		case isMap:
			old, replacement, _ := strings.Cut(mapping, "=")
			u.Maps = append(u.Maps, PrefixMap{Old: old, New: replacement, Kind: strings.TrimPrefix(kind, "-f")})
		case strings.HasPrefix(word, "-gz"):
			u.Compresses = true
		case word == "-funique-internal-linkage-names":
			u.DigestsSource = true
		}
	}
	return u
}

// FileMaps returns those of -ffile-prefix-map, which apply everywhere.
func (u PathUses) FileMaps() []PrefixMap {
	return slices.DeleteFunc(slices.Clone(u.Maps), func(m PrefixMap) bool { return m.Kind != "file" })
}

// Package pch decides whether headers can be precompiled without changing a result.
//
// Clang's ASTWriter stores declarations, macros and a few pragmas. It leaves out the rest of what
// the preprocessor and Sema have gathered by then, so the headers must not have added to that:
//
//   - The state of most pragmas, and every stack of them. So a pragma has to be in the table in
//     pragmas.go, and what it opens has to be closed.
//   - The errors that are deferred until a function is emitted. Under CUDA any function for both sides may
//     have some, and under OpenMP any function. The libraries that come with the compilers may have any such function.
//     Under CUDA other headers may have those whose words show that they are right for the pass; see sides.go.
//   - Which device variables the host's code names, which decides whether they are kept and registered.
//   - Which sections hold constants.
//
// The rule reads the preprocessor's output, so no macro can hide anything from it.
package pch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/lex"
)

// A Pass says how the headers are compiled.
type Pass struct {
	CUDA, Device, Relocatable bool
	// IsRelative says that some are found by a relative path, which a precompiled header makes absolute.
	IsRelative bool
	// OwnDir has goffload's headers. LibraryDirs have nothing but the C++ library's or clang's.
	// SystemDirs have the C library's, OpenMP's and the toolkit's, among any others.
	OwnDir                  string
	LibraryDirs, SystemDirs []string
}

// An origin says whose a header is.
type origin uint8

const (
	other origin = iota
	library
	own
)

type token struct {
	text        string
	origin      origin
	isAttribute bool // it is in a list of them
}

// Check returns what keeps the headers from being precompiled, if anything does. The text is
// what the preprocessor makes of them, with the Probes of the macros that they may push.
func (p Pass) Check(preprocessed []byte) error {
	tokens := make([]token, 0, len(preprocessed)/4) // more than headers have, so it is not copied
	open, text := pragmaStacks{}, string(preprocessed)
	includers := []origin{other}
	for at, lineStart := 0, true; at < len(text); {
		switch c := text[at]; {
		case c <= ' ':
			lineStart = lineStart || c == '\n'
			at++
		case c == '#' && lineStart:
			line, _, _ := strings.Cut(text[at:], "\n")
			at += len(line)
			if strings.HasPrefix(line, "# ") {
				includers = p.follow(includers, line)
			} else if err := open.apply(line, includers[len(includers)-1]); err != nil {
				return err
			}
		default:
			end := at + lex.TokenLength(preprocessed[at:])
			tokens = append(tokens, token{text: text[at:end], origin: includers[len(includers)-1]})
			at, lineStart = end, false
		}
	}
	if err := open.check(); err != nil {
		return err
	}
	if name := stillPushed(tokens); name != "" {
		return fmt.Errorf("the macro %s is left pushed", name)
	}
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.text == probeWord }); i >= 0 {
		tokens = tokens[:i]
	}
	return p.checkDeclarations(tokens)
}

// follow enters or leaves a file, as a line marker says.
func (p Pass) follow(includers []origin, marker string) []origin {
	first, last := strings.IndexByte(marker, '"'), strings.LastIndexByte(marker, '"')
	switch flags := marker[last+1:]; {
	case first >= last:
	case strings.HasPrefix(flags, " 1"):
		return append(includers, p.originOf(marker[first+1:last], includers))
	case strings.HasPrefix(flags, " 2") && len(includers) > 1:
		return includers[:len(includers)-1]
	}
	return includers
}

// standardNames are those of the C library's headers, OpenMP's and the toolkit's, by how they begin.
var standardNames = strings.Fields(`assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h fenv.h getopt.h inttypes.h limits.h
	locale.h malloc.h math.h memory.h pthread.h sched.h setjmp.h signal.h stdint.h stdio.h stdlib.h string.h strings.h sys/ time.h
	unistd.h wchar.h wctype.h omp.h cooperative_groups cuComplex.h cub/ cublas cuda.h cuda/ cuda_ cufft curand cusolver cusparse
	device_launch_parameters.h math_constants.h mma.h nvtx3/ thrust/`)

func (p Pass) originOf(path string, includers []origin) origin {
	path = filepath.Clean(path)
	under := func(dir string) bool { return strings.HasPrefix(path, filepath.Clean(dir)+"/") }
	switch {
	case under(p.OwnDir):
		return own
	case slices.ContainsFunc(p.LibraryDirs, under):
		return library
	}
	for _, dir := range p.SystemDirs {
		name, _ := filepath.Rel(dir, path) // it is looked at only if the file is under the folder
		isStandard := slices.ContainsFunc(standardNames, func(start string) bool { return strings.HasPrefix(name, start) })
		if under(dir) && (isStandard || includers[len(includers)-1] != other) {
			return library
		}
	}
	return other
}

// Package clsource makes an OpenCL source self-contained by expanding its
// includes. Unlike a preprocessor it evaluates nothing, so the macros and #if
// branches are still there when the program is built at run time.
package clsource

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"goffload/internal/lazy"
)

// The limits on an expansion.
const (
	maxSize  = 64 << 20
	maxDepth = 200
)

// A SearchPath is where includes are looked for, after the including file's folder.
type SearchPath struct {
	Quoted []string // only for #include "..."
	Dirs   []string
}

type file struct {
	lines []line
	guard string // a macro that is defined once the file has been read
	once  bool   // the guard stands for #pragma once
	// branch is the conditional in which it was last expanded. While that is
	// open, the guard is known to be defined.
	branch int
}

type expander struct {
	search   SearchPath
	out      bytes.Buffer
	files    map[string]*file // by resolved path
	read     []string
	stack    []*file
	branches []int // the open conditionals; 1 is the file itself
	opened   int

	computed map[place][]string // nil unless the source has been preprocessed
	deciding []string           // the identifiers in includes that take their names from macros
}

// Expand returns the source with its includes in place, and the files it read.
// An include that is not found stays, and is an error only if its branch is taken.
func Expand(path string, search SearchPath, preprocessed *Preprocessed) (text []byte, files []string, err error) {
	e := expander{search: search, files: map[string]*file{}, branches: []int{1}, opened: 1}
	if preprocessed != nil {
		e.computed = preprocessed.includes()
	}
	f, err := e.load(path)
	if err == nil {
		err = e.expand(path, f)
	}
	if preprocessed != nil {
		text = []byte(e.guards(preprocessed.Defined))
	}
	return append(text, e.out.Bytes()...), e.read, err
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (e *expander) load(path string) (*file, error) {
	identity, err := resolve(path)
	if err != nil || e.files[identity] != nil {
		return e.files[identity], err
	}
	source, err := read(path)
	if err != nil {
		return nil, err
	}
	f := &file{lines: scan(source)}
	f.guard = includeGuard(f.lines)
	if f.once = slices.ContainsFunc(f.lines, isPragmaOnce); f.once {
		f.guard = fmt.Sprintf("GOFFLOAD_ONCE_%d", len(e.files))
	}
	if e.files[identity] = f; !slices.Contains(e.read, path) {
		e.read = append(e.read, path)
	}
	return f, nil
}

func read(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // it is only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxSize+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > maxSize:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxSize>>20)
	case bytes.IndexByte(data, 0) >= 0:
		return "", fmt.Errorf("%s has a NUL byte, which would end the embedded source; save it as UTF-8", path)
	}
	// Two newlines, if one would only continue the last line.
	source := strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") + "\n"
	if strings.HasSuffix(source, "\\\n") {
		source += "\n"
	}
	return source, nil
}

func isPragmaOnce(l line) bool { return l.directive == "pragma" && l.operand == "once" }

func (e *expander) expand(path string, f *file) error {
	if len(e.stack) >= maxDepth || e.out.Len() > maxSize {
		return fmt.Errorf("its includes nest more than %d deep or expand to more than %d MiB; add include guards", maxDepth, maxSize>>20)
	}
	e.stack, f.branch = append(e.stack, f), e.branches[len(e.branches)-1]
	defer func() { e.stack = e.stack[:len(e.stack)-1] }()
	if f.once {
		fmt.Fprintf(&e.out, "#ifndef %s\n#define %[1]s\n", f.guard)
		defer e.out.WriteString("#endif\n")
	}

	number, expanded := 1, false
	e.mark(path, number)
	guardDepth := len(e.branches) // a guard's conditional decides nothing about what is in it
	for _, l := range f.lines {
		number += strings.Count(l.text, "\n")
		switch {
		case l.directive == "include":
			if err := e.include(path, l, number); err != nil {
				return err
			}
			expanded = true
		case isPragmaOnce(l):
			e.out.WriteString(strings.Repeat("\n", strings.Count(l.text, "\n")))
			continue
		default:
			e.out.WriteString(e.answerQueries(path, l))
			if ended := e.track(l, f, guardDepth); !ended || !expanded {
				continue
			}
		}
		// Also after a branch: if it was skipped, so were the marks in it.
		e.mark(path, number)
	}
	return nil
}

// track follows the conditionals, and reports whether the line ends a branch.
func (e *expander) track(l line, f *file, guardDepth int) (ended bool) {
	opens := strings.HasPrefix(l.directive, "if") || strings.HasPrefix(l.directive, "el")
	ended = l.directive == "endif" || strings.HasPrefix(l.directive, "el")
	if ended && len(e.branches) > 1 {
		e.branches = e.branches[:len(e.branches)-1]
	}
	switch {
	case opens && f.guard != "" && !f.once && len(e.branches) == guardDepth:
		e.branches = append(e.branches, e.branches[guardDepth-1])
	case opens:
		e.opened++
		e.branches = append(e.branches, e.opened)
	case l.directive == "undef":
		for _, other := range e.files {
			if other.guard == l.operand {
				other.guard = ""
			}
		}
	}
	return ended
}

var headerName = lazy.Regexp(`^(?:"([^"]*)"|<([^>]*)>)$`)

func (e *expander) include(from string, l line, nextLine int) error {
	m := headerName().FindStringSubmatch(l.operand)
	if m == nil {
		name, err := e.compute(from, l, nextLine-strings.Count(l.text, "\n"))
		if m = headerName().FindStringSubmatch(name); m == nil {
			e.out.WriteString("#error \"goffload has embedded no file here, since it passed over this branch; give it the macros that the program has at run time\"\n")
			return err
		}
	}
	path := find(m[1]+m[2], e.folders(from, m[1] != ""))
	if path == "" {
		e.out.WriteString(l.text)
		return nil
	}
	f, err := e.load(path)
	switch {
	case err != nil:
		return err
	case f.guard != "" && (slices.Contains(e.branches, f.branch) || slices.Contains(e.stack, f)):
		return nil
	case count(e.stack, f) >= 2:
		// A file may include itself under another macro. A third time is taken for a cycle.
		e.out.WriteString("#error \"goffload cannot embed a file that includes itself more than once; add an include guard\"\n")
		return nil
	}
	return e.expand(path, f)
}

// folders returns where a file's includes are looked for.
func (e *expander) folders(from string, quoted bool) []string {
	if quoted {
		return slices.Concat([]string{filepath.Dir(from)}, e.search.Quoted, e.search.Dirs)
	}
	return e.search.Dirs
}

func count(stack []*file, f *file) (n int) {
	for _, other := range stack {
		if other == f {
			n++
		}
	}
	return n
}

func find(name string, dirs []string) string {
	if filepath.IsAbs(name) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		path := strings.TrimPrefix(dir+"/"+name, "./") // not Join: ".." may follow a link
		if dir == "" {
			path = name
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (e *expander) mark(path string, number int) {
	fmt.Fprintf(&e.out, "#line %d \"%s\"\n", number, quoter.Replace(path))
}

// Symbol returns the name of the array that holds a source: blur_cl for blur.cl, and
// filters_blur_cl for filters/blur.cl.
func Symbol(path string) string {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	name := regexp.MustCompile(`\W`).ReplaceAllString(stem, "_") + "_cl"
	if '0' <= name[0] && name[0] <= '9' {
		name = "_" + name
	}
	return name
}

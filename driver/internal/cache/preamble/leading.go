package preamble

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/job"
	"goffload/internal/lazy"
)

var (
	blankPiece   = `[ \t\r\n]+|//[^\r\n]*|/\*(?s:.*?)\*/`
	lineEnd      = `[ \t]*(?://[^\r\n]*)?\r?\n`
	leadingPiece = lazy.Regexp(`^(?:` + blankPiece + `|#[ \t]*include[ \t]*(<[\w./+-]+>|"[\w./+-]+")` + lineEnd + `)`)
	guardLines   = lazy.Regexp(`^(?:#[ \t]*pragma[ \t]+once` + lineEnd + `|#[ \t]*ifndef[ \t]+(\w+)` + lineEnd + `\s*#[ \t]*define[ \t]+(\w+)[ \t]*1?` + lineEnd + `)`)
	conditional  = lazy.Regexp(`(?m)^[ \t]*#[ \t]*(if|el|endif)`)
	anyInclude   = lazy.Regexp(`(?m)^[ \t]*#[ \t]*include`)
	onlyBlanks   = lazy.Regexp(`^(?:` + blankPiece + `)*$`)
)

// An include is a directive near the start of a file.
type include struct {
	name      string // with its brackets or quotes
	line, end int    // end is where the text after it starts
	// These are for a header of the project's.
	path, beside string // beside is the includer's folder, if it lies there
	// from has the lines that clang prints to say how it has come here.
	from string
}

// leadingIncludes returns those that follow an offset, and where the text after them and their comments starts. Only
// comments may be among them, and none that clang could warn of or that could run on.
func leadingIncludes(text []byte, at int) (all []include, rest int) {
	if at == 0 {
		at = len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
	}
	for line := 1 + bytes.Count(text[:at], []byte("\n")); ; {
		m := leadingPiece().FindSubmatch(text[at:])
		if m == nil || !utf8.Valid(m[0]) || bytes.ContainsAny(m[0], "\\\x00") || bytes.Contains(m[0], []byte("??")) || bytes.Contains(m[0][1:], []byte("/*")) ||
			bytes.Count(m[0], []byte("\r")) > bytes.Count(m[0], []byte("\r\n")) {
			return all, at
		}
		if at += len(m[0]); m[1] != nil {
			all = append(all, include{name: string(m[1]), line: line, end: at})
		}
		line += bytes.Count(m[0], []byte("\n"))
	}
}

// locate finds the project's headers among a file's includes, under the names that clang gives them.
func locate(includes []include, file, from string, p *job.Parse) []include {
	for i := range includes {
		in := &includes[i]
		name, dir := in.name[1:len(in.name)-1], "."
		if slash := strings.LastIndexByte(file, '/'); slash >= 0 {
			dir = file[:slash]
		}
		in.from = fmt.Sprintf("%sIn file included from %s:%d:\n", from, file, in.line)
		dirs := p.UserDirs
		if in.name[0] == '"' {
			dirs = slices.Concat([]string{dir}, p.QuoteDirs, dirs)
		}
		at := slices.IndexFunc(dirs, func(dir string) bool { return inputs.StampOf(dir + "/" + name).IsFile() })
		if at < 0 || name[0] == '/' {
			continue
		}
		in.path = strings.TrimSuffix(dirs[at], "/") + "/" + name
		if at == 0 && in.name[0] == '"' {
			in.beside = dir
		}
	}
	return includes
}

// An opening is what a header begins with.
type opening struct {
	includes  []include
	guard     string // its macro, if it has one
	isGuarded bool   // a second include of it does nothing
	isThin    bool   // it adds little to those includes
}

func readOpening(in include, p *job.Parse) (o opening) {
	const thin = 16 << 10
	text, _ := os.ReadFile(in.path) // the pass reports it
	before, at := leadingIncludes(text, 0)
	if m := guardLines().FindSubmatch(text[at:]); m != nil && before == nil && bytes.Equal(m[1], m[2]) {
		o.guard, o.isGuarded = string(m[1]), m[1] == nil || enclosesAll(text[at:])
		before, at = leadingIncludes(text, at+len(m[0]))
	}
	o.includes, o.isThin = locate(before, in.path, in.from, p), len(text) < thin && !anyInclude().Match(text[at:])
	return o
}

// enclosesAll takes a text that begins with a condition.
func enclosesAll(text []byte) bool {
	depth := 0
	for _, m := range conditional().FindAllSubmatchIndex(text, -1) {
		word := string(text[m[2]:m[3]])
		if depth += map[string]int{"if": 1, "endif": -1}[word]; depth == 0 {
			return onlyBlanks().Match(text[m[1]:])
		} else if depth == 1 && word == "el" {
			break
		}
	}
	return false
}

// A prefix is some includes that a precompiled header may stand for.
type prefix struct {
	includes []include
	skip     int // the bytes of the source that it and those before it cover
	// through has the headers that lead to its include, which the pass reads again, and guards their macros.
	through, guards []string
	isOwn           bool // it has headers of the project's
	isRare          bool // few sources are likely to share it
}

// deepest is how far small headers are followed.
const deepest = 8

// prefixes divides what a source begins with: the system's headers, the project's first, and the rest. A source mostly
// begins with a small header of its own, which begins with one that many share. Then that is taken for the first.
func prefixes(source string, p *job.Parse) (all []prefix) {
	text, _ := os.ReadFile(source) // the pass reports it
	includes, _ := leadingIncludes(text, 0)
	includes = locate(includes, source, "", p)
	first := slices.IndexFunc(append(includes, include{path: "end"}), func(in include) bool { return in.path != "" })
	if first > 0 {
		all = append(all, prefix{includes: includes[:first], skip: includes[first-1].end})
	}
	if first == len(includes) {
		return all
	}
	shared := prefix{includes: includes[first : first+1], skip: includes[first].end, isOwn: true}
	for o := readOpening(includes[first], p); o.isThin && o.includes != nil && o.includes[0].path != "" && len(shared.through) < deepest; {
		inner := readOpening(o.includes[0], p)
		if !inner.isGuarded {
			break
		}
		shared.through, shared.guards = append(shared.through, shared.includes[0].path), append(shared.guards, o.guard)
		shared.includes, shared.skip, o = o.includes[:1], append(all, prefix{})[0].skip, inner
	}
	if all = append(all, shared); shared.through == nil {
		first++
	}
	if first < len(includes) {
		all = append(all, prefix{includes: includes[first:], skip: includes[len(includes)-1].end, isOwn: true, isRare: true})
	}
	return all
}

// text returns a source with its includes. That lies elsewhere, so it needs a folder for those beside their includer, unless it can name their paths.
func (p prefix) text() (text []byte, quoteDir string) {
	for _, in := range p.includes {
		if in.beside != "" && filepath.IsAbs(in.path) && !strings.ContainsAny(in.path, "\"\n") {
			in.name = `"` + in.path + `"`
		} else if in.beside != "" {
			quoteDir = in.beside
		}
		text = append(text, "#include "+in.name+"\n"...)
	}
	return text, quoteDir
}

func (p prefix) String() string {
	if p.includes == nil {
		return "the prelude is"
	}
	return "what begins with " + p.includes[0].name + " is"
}

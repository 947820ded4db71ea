package cache

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"goffload/internal/lazy"
)

// A scan is what a text may ask of the world beyond the files that clang says it read.
// It errs towards too much: comments count, and so do branches that are not taken.
type scan struct {
	names    []string // that it may look for on the include path
	volatile bool     // it may ask for something that cannot be observed
	open     int      // what its pragmas push or begin, less what they pop or end
}

// volatileWords give the time, or a file that is in no depfile. The main file's name is
// among them, since that of a precompiled header is another.
var volatileWords = []string{"__TIME__", "__DATE__", "__TIMESTAMP__", "__BASE_FILE__", ".incbin", ".include ", "__has_embed", "GCC dependency"}

// computedQuery matches a __has_include whose operand may be in no literal. A macro
// that only passes on its argument, as the libraries' do, is let through.
var computedQuery = lazy.Regexp(`^#\s*(?:el)?if\b(?s:.*)__has_include(?:_next)?\s*\(\s*\w|__has_include(?:_next)?\s*\(\s*(?:#|\w+\s*\()`)

func scanText(text []byte) (s scan) {
	s.volatile = slices.ContainsFunc(volatileWords, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	for at := bytes.IndexByte(text, '#'); at >= 0; at = bytes.IndexByte(text, '#') {
		var directive []byte
		directive, text = cutLine(text[at:])
		s.names = appendLiterals(s.names, directive)
		if bytes.Contains(directive, []byte("pragma")) {
			count := func(word string) int { return bytes.Count(directive, []byte(word)) }
			s.open += count("push") + count(" begin") - count("pop") - count(" end")
		}
		if bytes.Contains(directive, []byte("__has_include")) && computedQuery().Match(directive) ||
			bytes.HasPrefix(bytes.TrimLeft(directive, "# \t"), []byte("embed")) {
			s.volatile = true
		}
	}
	slices.Sort(s.names)
	s.names = slices.Compact(s.names)
	return s
}

// cutLine takes a line with its continuations.
func cutLine(text []byte) (line, rest []byte) {
	end := 0
	for physical := range bytes.Lines(text) {
		if end += len(physical); !bytes.HasSuffix(bytes.TrimRight(physical, " \t\r\n"), []byte(`\`)) {
			break
		}
	}
	return text[:end], text[end:]
}

const longestName = 1024

// appendLiterals takes whatever stands between <> or between two quotes.
func appendLiterals(names []string, line []byte) []string {
	angle, quote := -1, -1
	for i, c := range line {
		start := -1
		switch c {
		case '<':
			angle = i
		case '>':
			start, angle = angle, -1
		case '"':
			start, quote = quote, i
		}
		if start >= 0 && i-start > 1 && i-start < longestName {
			names = append(names, string(line[start+1:i]))
		}
	}
	return names
}

var leadingPiece = lazy.Regexp(`^(?:[ \t\r\n]+|//[^\r\n]*|/\*(?s:.*?)\*/|#[ \t]*include[ \t]*<([\w./+-]+)>[ \t]*(?://[^\r\n]*)?\r?\n)`)

// leadingIncludes returns the #include <...> lines that a source begins with, as far as
// accept allows, and where the text after them starts. Only comments may be among them,
// and none that clang could warn of or that could run on.
func leadingIncludes(text []byte, accept func(name string) bool) (lines []byte, end int) {
	at := len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
	for {
		m := leadingPiece().FindSubmatch(text[at:])
		if m == nil || m[1] != nil && !accept(string(m[1])) || !utf8.Valid(m[0]) ||
			bytes.ContainsAny(m[0], "\\\x00") || bytes.Contains(m[0], []byte("??")) || bytes.Contains(m[0][1:], []byte("/*")) {
			return lines, end
		}
		if at += len(m[0]); m[1] != nil {
			lines, end = append(lines, "#include <"+string(m[1])+">\n"...), at
		}
	}
}

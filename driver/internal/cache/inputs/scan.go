package inputs

import (
	"bytes"
	"slices"
	"strings"

	"goffload/driver/internal/lex"
	"goffload/driver/internal/pch"
)

// A Scan is what a text may ask of the world beyond the files that clang says it read.
// It errs towards too much: comments count, and so do branches that are not taken.
type Scan struct {
	names     []string // that it may look for on the include path
	Quoted    []string // those of them that are not in angle brackets
	NamesFile bool     // it may ask for a file's name
	volatile  bool     // it may ask for something that cannot be tracked
	// directives are its definitions and conditions, a line each, without comments.
	directives string

	Pushed    []string // the macros that it may push
	HasHidden bool     // it has a pragma of which package pch could not tell the effect
}

// volatileWords give the time, or a file that is in no depfile. The main file's name is
// among them, since that of a precompiled header is another.
var volatileWords = []string{
	"__TIME__", "__DATE__", "__TIMESTAMP__", "__BASE_FILE__", "__has_embed", "GCC dependency", "clang dependency",
	"incbin", "INCBIN", "%:if", "%:define", "??=",
}

// ScanOptions takes the macros that a command defines for a text.
func ScanOptions(args []string) Scan { return scanText(definitionsIn(args)) }

func scanText(text []byte) (s Scan) {
	whole := string(text)
	has := func(word string) bool { return strings.Contains(whole, word) }
	s.volatile = slices.ContainsFunc(volatileWords, has) || hasWord(whole, ".include") || hasWord(whole, ".INCLUDE")
	s.NamesFile = has("__FILE__") || has("__builtin_FILE") || has("source_location")
	var ok bool
	s.Pushed, ok = pch.Pushed(whole)
	s.HasHidden = !ok

	var directives strings.Builder
	for at := bytes.IndexByte(text, '#'); at >= 0; at = bytes.IndexByte(text, '#') {
		var directive string
		directive, text = cutDirective(text[at+1:])
		before := len(s.names)
		if s.names = appendLiterals(s.names, directive); strings.Contains(directive, `"`) {
			s.Quoted = append(s.Quoted, s.names[before:]...)
		}
		if directive = strings.TrimSpace(directive); directive == "" {
			continue
		}
		switch directive[:lex.TokenLength([]byte(directive))] {
		case "embed":
			s.volatile = true
		case "define", "if", "elif":
			directives.WriteString(directive + "\n")
		}
	}
	slices.Sort(s.names)
	s.names, s.directives = slices.Compact(s.names), directives.String()
	return s
}

// hasWord reports whether the word is in the text, and is not the start of a longer one.
func hasWord(text, word string) bool {
	for _, rest, found := strings.Cut(text, word); found; _, rest, found = strings.Cut(rest, word) {
		if rest == "" || !lex.IsWordByte(rest[0]) {
			return true
		}
	}
	return false
}

// cutDirective takes a line with its continuations, and with a space for each comment.
func cutDirective(text []byte) (directive string, rest []byte) {
	var line []byte
	at := 0
	for at < len(text) && text[at] != '\n' && text[at] != '\r' {
		// A header's name may have what looks like a comment in it.
		if name, _, isName := bytes.Cut(text[at:min(len(text), at+longestName)], []byte(">")); text[at] == '<' && isName && !bytes.ContainsAny(name, " \t\r\n\\") {
			line, at = append(line, name...), at+len(name)
		} else if n := lex.BlankLength(text[at:]); n == 0 {
			n = lex.TokenLength(text[at:])
			line, at = append(line, text[at:at+n]...), at+n
		} else if at += n; text[at-n] != '\\' {
			line = append(line, ' ')
		}
	}
	// The # may itself be in a comment or a string, so no later line is passed over.
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 || !bytes.Contains(text[:at], []byte("/*")) {
		end = at
	}
	return string(line), text[end:]
}

const longestName = 1024

// appendLiterals takes whatever stands between <> or between two quotes.
func appendLiterals(names []string, line string) []string {
	angle, quote := -1, -1
	for i := range len(line) {
		start := -1
		switch line[i] {
		case '<':
			angle = i
		case '>':
			start, angle = angle, -1
		case '"':
			start, quote = quote, i
		}
		if start >= 0 && i-start > 1 && i-start < longestName {
			names = append(names, line[start+1:i])
		}
	}
	return names
}

package clsource

import (
	"strings"

	"goffload/internal/lazy"
)

// A line is a logical line of source: continuations and comments may make it
// span several of the file's.
type line struct {
	text      string // as written, with its newline
	blank     bool   // it has only comments and space
	directive string // "include"
	operand   string // what follows that, without comments
}

var directive = lazy.Regexp(`^\s*(?:#|%:)\s*(\w*)\s*(.*?)\s*$`)

// scan splits source, which ends in a newline, into lines.
func scan(source string) []line {
	var lines []line
	for source != "" {
		code, length := firstLine(source)
		l := line{text: source[:length], blank: strings.TrimSpace(code) == ""}
		if m := directive().FindStringSubmatch(code); m != nil {
			l.directive, l.operand = m[1], m[2]
		}
		lines, source = append(lines, l), source[length:]
	}
	return lines
}

// firstLine returns the first line as the preprocessor sees it, and its length
// in the source.
func firstLine(source string) (code string, length int) {
	var out []byte
	closer := "" // what ends the literal or the comment that is open
	for i := 0; i < len(source); i++ {
		rest := source[i:]
		switch inComment := closer == "*/" || closer == "\n"; {
		case strings.HasPrefix(rest, "\\\n"):
			i++
		case rest[0] == '\n' && closer != "*/":
			return string(out), i + 1
		case inComment:
			if strings.HasPrefix(rest, closer) {
				i, closer, out = i+1, "", append(out, ' ')
			}
		case closer == "" && strings.HasPrefix(rest, "/*"):
			i, closer = i+1, "*/"
		case closer == "" && strings.HasPrefix(rest, "//"):
			closer = "\n"
		case closer != "" && rest[0] == '\\' && len(rest) > 1 && !strings.HasPrefix(rest[1:], "\\\n"):
			i, out = i+1, append(out, rest[:2]...)
		default:
			if out = append(out, rest[0]); closer == rest[:1] {
				closer = ""
			} else if closer == "" && (rest[0] == '"' || rest[0] == '\'') {
				closer = rest[:1]
			}
		}
	}
	return string(out), len(source)
}

var definedGuard = lazy.Regexp(`^!\s*defined\s*\(?\s*(\w+)\s*\)?$`)

// includeGuard returns the macro that keeps a file from being read twice, or "".
func includeGuard(lines []line) string {
	var code []line
	for _, l := range lines {
		if !l.blank {
			code = append(code, l)
		}
	}
	if len(code) < 3 {
		return ""
	}
	guard := code[0].operand
	if m := definedGuard().FindStringSubmatch(guard); m != nil && code[0].directive == "if" {
		guard = m[1]
	} else if code[0].directive != "ifndef" {
		return ""
	}
	if defined, _, _ := strings.Cut(code[1].operand, " "); code[1].directive != "define" || defined != guard {
		return ""
	}
	depth := 1
	for _, l := range code[1 : len(code)-1] {
		switch {
		case strings.HasPrefix(l.directive, "if"):
			depth++
		case depth == 1 && (l.directive == "endif" || strings.HasPrefix(l.directive, "el")):
			return ""
		case l.directive == "endif":
			depth--
		}
	}
	return guard
}

package ptx

import (
	"fmt"
	"strings"
)

// A lexer yields words, directives, strings and single punctuation marks. The
// current token is empty at the end of the text. It is copied to backtrack.
type lexer struct {
	text  string
	at    int // just past the current token
	token string
}

// A syntaxError is how the parser unwinds; it never leaves the package as a panic.
type syntaxError struct {
	at    int
	cause string
}

func (e *syntaxError) Error() string { return e.cause }

func (l *lexer) fail(format string, args ...any) {
	panic(&syntaxError{l.at, fmt.Sprintf(format, args...)})
}

// catch returns the syntax error that parse meets, if any.
func catch(parse func()) (err *syntaxError) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if err, ok = r.(*syntaxError); !ok {
				panic(r)
			}
		}
	}()
	parse()
	return nil
}

// next returns the current token and moves past it.
func (l *lexer) next() string {
	current := l.token
	l.skipSpace()
	start := l.at
	switch {
	case l.at == len(l.text):
	case l.text[l.at] == '"':
		for l.at++; l.at < len(l.text) && l.text[l.at] != '"'; l.at++ {
			if l.text[l.at] == '\\' {
				l.at++
			}
		}
		l.at = min(l.at+1, len(l.text))
	case l.text[l.at] == '.' || isWordByte(l.text[l.at]):
		l.scanWord()
	default:
		l.at++
	}
	l.token = l.text[start:l.at]
	return current
}

// scanWord takes in the dots of "ld.global.f32" and "%tid.x", but ends a
// directive at the next dot, since ".reg.b32" is two of them.
func (l *lexer) scanWord() {
	start := l.at
	for l.at++; l.at < len(l.text); l.at++ {
		switch c := l.text[l.at]; {
		case isWordByte(c) && c != '%':
		case c == '.' && l.text[start] != '.':
		case strings.HasPrefix(l.text[l.at:], "::"):
			l.at++
		case (c == '+' || c == '-') && endsInExponent(l.text[start:l.at]):
		default:
			return
		}
	}
}

func endsInExponent(word string) bool {
	last := len(word) - 1
	return last > 0 && word[last]|0x20 == 'e' && strings.Trim(word[:last], "0123456789.") == ""
}

func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		switch rest := l.text[l.at:]; {
		case rest[0] <= ' ':
			l.at++
		case strings.HasPrefix(rest, "//"):
			l.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			l.at += 2
			l.skipPast("*/")
		default:
			return
		}
	}
}

func (l *lexer) skipPast(end string) {
	_, after, _ := strings.Cut(l.text[l.at:], end)
	l.at = len(l.text) - len(after)
}

// skipLine passes over a directive that has no semicolon, and returns its arguments.
func (l *lexer) skipLine() string {
	rest, _, _ := strings.Cut(l.text[l.at:], "\n")
	l.at += len(rest)
	l.next()
	return rest
}

// skipThrough passes over all tokens up to and including end.
func (l *lexer) skipThrough(end string) {
	for !l.accept(end) {
		if l.next() == "" {
			l.fail("expected %q before the end of the file", end)
		}
	}
}

// skipBlock passes over the one that the current token opens, and reads only the tokens that may hold a brace.
func (l *lexer) skipBlock() {
	for depth := 1; depth > 0; {
		next := strings.IndexAny(l.text[l.at:], `{}/"`)
		if next < 0 {
			l.fail("expected \"}\" before the end of the file")
		}
		l.at += next
		if l.next(); l.token == "{" {
			depth++
		} else if l.token == "}" {
			depth--
		}
	}
	l.next()
}

func (l *lexer) accept(token string) bool {
	if l.token != token {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(token string) {
	if !l.accept(token) {
		l.fail("expected %q, found %q", token, l.token)
	}
}

func (l *lexer) name() string {
	if !l.atName() {
		l.fail("expected a name, found %q", l.token)
	}
	return l.next()
}

func (l *lexer) atName() bool      { return l.token != "" && isWordByte(l.token[0]) && !l.atNumber() }
func (l *lexer) atNumber() bool    { return l.token != "" && isDigit(l.token[0]) }
func (l *lexer) atDirective() bool { return strings.HasPrefix(l.token, ".") }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c == '%'
}

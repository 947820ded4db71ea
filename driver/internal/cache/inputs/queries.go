package inputs

import (
	"slices"
	"strings"

	"goffload/driver/internal/lex"
	"goffload/internal/lazy"
)

var (
	definition = lazy.Regexp(`^define\s+(\w+)(?:\(([^)]*)\))?(.*)`)
	operand    = lazy.Regexp(`^\s*\(\s*(?:"[^"]*"|<([^<>]*)>|(\w+))\s*\)`)
	tested     = lazy.Regexp(`\bdefined\s*\(?\s*$`)
	word       = lazy.Regexp(`\w+`)
	pathPiece  = lazy.Regexp(`^\s*[\w./+-]*\s*$`)
)

// A querySearch follows __has_include through the macros that pass on its operand.
type querySearch struct {
	queries []string
	// expanded are the words between < and > that a macro was given, and that could be macros themselves.
	expanded map[string]bool
}

// followQueries reports whether each header that the directives may ask after is spelled out in them, since
// clang does not tell which it has looked for in vain. It returns the macros by which they can ask.
func followQueries(directives []string) (queries []string, onlyLiterals bool) {
	s := querySearch{queries: []string{"__has_include", "__has_include_next"}, expanded: map[string]bool{}}
	for i := 0; i < len(s.queries); i++ { //nolint:intrange // the loop adds to them
		for _, text := range directives {
			if !s.readUses(text, s.queries[i], i < 2) {
				return nil, false
			}
		}
	}
	for name := range s.expanded {
		if slices.ContainsFunc(directives, func(text string) bool { return definesPiece(text, name) }) {
			return nil, false
		}
	}
	return s.queries, true
}

// uses calls back with the rest of the line before and after each occurrence of a name, until it is told false.
func uses(text, name string, ok func(before, after string) bool) bool {
	for from := 0; ; {
		n := strings.Index(text[from:], name)
		if n < 0 {
			return true
		}
		start, end := from+n, from+n+len(name)
		from = end
		if start > 0 && lex.IsWordByte(text[start-1]) || end < len(text) && lex.IsWordByte(text[end]) {
			continue
		}
		after, _, _ := strings.Cut(text[end:], "\n")
		if !ok(text[strings.LastIndexByte(text[:start], '\n')+1:start], after) {
			return false
		}
	}
}

func isBeingDefined(before string) bool { return strings.TrimSpace(before) == "define" }

func (s *querySearch) readUses(text, query string, builtin bool) bool {
	return uses(text, query, func(before, after string) bool {
		if isBeingDefined(before) || tested().MatchString(before) {
			return true
		}
		macro, given := definition().FindStringSubmatch(before), operand().FindStringSubmatch(after)
		var parameters []string
		if macro != nil {
			parameters = append(word().FindAllString(macro[2], -1), "__VA_ARGS__")
		}
		switch {
		case macro != nil && (given != nil && slices.Contains(parameters, given[2]) || strings.TrimSpace(after) == ""):
			if !slices.Contains(s.queries, macro[1]) {
				s.queries = append(s.queries, macro[1])
			}
			return true
		case given == nil || given[2] != "":
			return false
		}
		for _, part := range word().FindAllString(given[1], -1) {
			if slices.Contains(parameters, part) {
				return false
			}
			if !builtin || macro != nil {
				s.expanded[part] = true
			}
		}
		return true
	})
}

// definesPiece reports whether the name is defined as something that could be part of a path.
func definesPiece(text, name string) bool {
	return !uses(text, name, func(before, after string) bool {
		return !isBeingDefined(before) || !pathPiece().MatchString(after) || strings.TrimSpace(after) == name
	})
}

// definitionsIn returns the -D options among the arguments as a text.
func definitionsIn(args []string) []byte {
	text := []byte("#define linux 1\n#define unix 1\n")
	for i, arg := range args {
		if macro, joined := strings.CutPrefix(arg, "-D"); joined && macro != "" || i > 0 && args[i-1] == "-D" {
			arg = "define " + strings.Replace(macro, "=", " ", 1)
		}
		text = append(text, "#"+arg+"\n"...)
	}
	return text
}

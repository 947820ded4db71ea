// Package ir reads just enough of LLVM's textual IR, as clang prints it, to
// find and rename the functions that a module declares.
package ir

import "strings"

// A Function is the first line of a declaration or a definition.
type Function struct {
	Name    string
	Defined bool
	Prefix  string   // linkage, calling convention and result type
	Params  []string // each a type, then any attributes
}

// ParseFunction reads a line that begins with "declare" or "define".
func ParseFunction(line string) (f Function, ok bool) {
	keyword, rest, _ := strings.Cut(line, " ")
	if keyword != "declare" && keyword != "define" {
		return f, false
	}
	f.Defined = keyword == "define"
	if f.Prefix, rest, ok = strings.Cut(rest, " @"); !ok {
		return f, false
	}
	f.Name, rest, ok = strings.Cut(rest, "(")
	f.Name, f.Params = strings.Trim(f.Name, `"`), Split(rest)
	return f, ok
}

// Split cuts a list at its commas, up to an unmatched closing bracket.
func Split(list string) (items []string) {
	depth, start := 0, 0
	for i := 0; i <= len(list) && depth >= 0; i++ {
		c := byte(')') // the end closes the list too
		if i < len(list) {
			c = list[i]
		}
		switch c {
		case '"':
			i += strings.IndexByte(list[i+1:], '"') + 1
		case '(', '<', '[', '{':
			depth++
		case ')', '>', ']', '}':
			depth--
		}
		if depth < 0 || depth == 0 && c == ',' {
			if item := strings.TrimSpace(list[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		}
	}
	return items
}

// Rename replaces the global names in a line, outside strings and comments.
func Rename(line string, names map[string]string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(line) && line[i] != ';'; i++ {
		switch line[i] {
		case '"':
			i += 1 + strings.IndexByte(line[i+1:], '"')
		case '@':
			end := len(line) - len(strings.TrimLeftFunc(line[i+1:], isNameRune))
			if name, ok := names[line[i+1:end]]; ok {
				out.WriteString(line[done : i+1])
				out.WriteString(name)
				done = end
			}
		}
	}
	if done == 0 {
		return line
	}
	return out.String() + line[done:]
}

func isNameRune(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_' || r == '.' || r == '$' || r == '-'
}

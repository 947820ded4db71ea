package ir

import (
	"strconv"
	"strings"

	"goffload/internal/lazy"
)

// Types has a module's named structures, by their names with the %.
type Types map[string]string

var (
	sequence = lazy.Regexp(`^[\[<](\d+) x (.*)[\]>]$`)
	scalars  = map[string]int{"i1": 1, "i8": 1, "i16": 2, "half": 2, "bfloat": 2, "i32": 4, "float": 4, "i128": 16}
)

// Leading returns the type that text begins with.
func Leading(text string) string {
	depth, quoted := 0, false
	for i, c := range text {
		switch {
		case c == '"' || quoted:
			quoted = quoted != (c == '"')
		case strings.ContainsRune("([<{", c):
			depth++
		case strings.ContainsRune(")]>}", c):
			depth--
		case depth == 0 && (c == ' ' || c == ','):
			return text[:i]
		}
	}
	return text
}

// Layout returns a type's size and alignment on a 64-bit device.
func (t Types) Layout(name string) (size, align int) {
	name = Leading(strings.TrimSpace(name))
	if definition, ok := t[name]; ok {
		return t.Layout(definition)
	}
	if m := sequence().FindStringSubmatch(name); m != nil {
		count, _ := strconv.Atoi(m[1])
		if size, align = t.Layout(m[2]); name[0] == '[' {
			return count * size, align
		}
		for align = size; align < count*size; align *= 2 { // three lanes take the room of four
		}
		return align, align
	}
	fields, packed := strings.CutPrefix(name, "<")
	if fields, ok := strings.CutPrefix(fields, "{"); ok {
		align = 1
		for _, field := range Split(fields) {
			fieldSize, fieldAlign := t.Layout(field)
			if !packed {
				size, align = size+-size&(fieldAlign-1), max(align, fieldAlign)
			}
			size += fieldSize
		}
		return size + -size&(align-1), align
	}
	if size, ok := scalars[name]; ok {
		return size, size
	}
	return 8, 8 // i64, double, pointers and handles
}

package layout

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"

	"goffload/internal/lazy"
)

// Flags make a pass print the dump to its standard output. The "complete" form
// of the option must never be used: it changes the size of packed structures.
var Flags = []string{"-Xclang", "-fdump-record-layouts-simple"}

// A record is a type whose layout the front end computed, for any reason.
type record struct {
	name        string // "struct n::Cell<float>"
	size, align int    // in bits
	offsets     string // "0, 64", in bits
}

// A use is a record that the pass generated code for. The dump names it without
// its scope.
type use struct {
	name       string
	where      string
	arguments  []string // of its template, as far as they are types and integers
	longDouble bool     // a field is one
}

// A Dump is what one pass printed.
type Dump struct {
	records map[string][]record // by name
	scoped  map[string][]string // those names, by unscoped name
	uses    []use
}

var (
	declaration      = lazy.Regexp(`^Record: \w+ 0x\w+ (?:(?:prev|parent) 0x\w+ )*<(.*?:\d+:\d+)[,>].*?\b(?:struct|class|union) (?:(\w+) )?definition`)
	templateArgument = lazy.Regexp("^[|`]-TemplateArgument (?:type|integral) '?(?:[^']*':')?([^']*)")
	longDoubleField  = lazy.Regexp("^[|`]-FieldDecl .*'(?:const |volatile |_Complex )*long double[^(']*'$")
	typedefName      = lazy.Regexp(`^  LLVMType:%"?\w+\.(?:[^"]*::)?(\w+)`)
)

// lineStarts are those of the lines that Read has a use for, less the branch that a member's begins with.
var lineStarts = []string{
	"Type:", "  Size:", "  Alignment:", "  FieldOffsets:",
	"Record:", "DefinitionData lambda", "TemplateArgument ", "FieldDecl ", "  LLVMType:",
}

// Matters reports whether Read has a use for a line. Nearly all of a dump is the bodies of member functions.
func Matters(line []byte) bool {
	if len(line) > 2 && line[1] == '-' {
		line = line[2:]
	}
	return slices.ContainsFunc(lineStarts, func(start string) bool { return bytes.HasPrefix(line, []byte(start)) })
}

// Read parses a dump.
func Read(r io.Reader) (*Dump, error) {
	d := &Dump{records: map[string][]record{}, scoped: map[string][]string{}}
	var current record
	var used *use
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		if !Matters(lines.Bytes()) {
			continue
		}
		line := lines.Text()
		key, value, _ := strings.Cut(line, ":")
		switch key {
		case "Type":
			current = record{name: strings.TrimSpace(value)}
		case "  Size":
			current.size, _ = strconv.Atoi(value)
		case "  Alignment":
			current.align, _ = strconv.Atoi(value)
		case "  FieldOffsets":
			current.offsets = strings.Trim(value, " []>")
			d.add(current)
		case "Record":
			used = nil
			if m := declaration().FindStringSubmatch(line); m != nil {
				d.uses = append(d.uses, use{name: m[2], where: m[1]})
				used = &d.uses[len(d.uses)-1]
			}
		default:
			if used != nil {
				used.read(line)
			}
		}
	}
	return d, lines.Err()
}

func (u *use) read(line string) {
	if strings.Contains(line, "-DefinitionData lambda") {
		u.name = "(lambda at " + u.where + ")"
	} else if m := templateArgument().FindStringSubmatch(line); m != nil {
		u.arguments = append(u.arguments, m[1])
	} else if m := typedefName().FindStringSubmatch(line); m != nil && u.name == "" {
		u.name = m[1]
	}
	u.longDouble = u.longDouble || strings.Contains(line, "long double") && longDoubleField().MatchString(line)
}

func (d *Dump) add(r record) {
	if len(d.records[r.name]) == 0 {
		name, _ := unscoped(r.name)
		d.scoped[name] = append(d.scoped[name], r.name)
	}
	if !slices.Contains(d.records[r.name], r) { // a pass repeats some of its precompiled header's
		d.records[r.name] = append(d.records[r.name], r)
	}
}

// unscoped splits "struct n::A<int>::B<char, 2>" into "B" and "char, 2".
func unscoped(name string) (base, arguments string) {
	start, open, depth := 0, len(name), 0
	for i := range len(name) {
		switch c := name[i]; {
		case c == '<' || c == '(':
			if depth++; depth == 1 && c == '<' {
				open = i
			}
		case c == '>' || c == ')':
			depth--
		case depth == 0 && (c == ':' || c == ' '):
			start, open = i+1, len(name)
		}
	}
	return name[start:open], strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(name[open:], "<"), ">"))
}

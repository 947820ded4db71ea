package linker

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

var (
	printfCall   = lazy.Regexp(`^(.*call )(?:\w+ )*i32 \(ptr addrspace\(4\), \.\.\.\) @printf\((.*)`)
	constantText = lazy.Regexp(`(?m)^(@\S+) = [^\n]*addrspace\(4\) constant \[\d+ x i8\] (?:c"(.*)"|zeroinitializer)`)
	escapedByte  = lazy.Regexp(`\\(\\|[0-9A-F]{2})`)
	conversion   = lazy.Regexp(`%([-+ #0]*\d*(?:\.\d*)?)(?:v(\d+))?(hh|hl|h|l)?([a-zA-Z%])`)
	argumentType = lazy.Regexp(`^(?:<(\d\d?) x (\w+)>|ptr(?: addrspace\(\d\))?|\w*)`)
)

// lowerPrintf turns each of OpenCL's calls into one of PTX's vprintf, which knows no vectors and reads only global strings.
func lowerPrintf(module []byte) ([]byte, error) {
	texts := map[string]string{}
	for _, m := range constantText().FindAllSubmatch(module, -1) {
		texts[string(m[1])], _, _ = strings.Cut(unescapeIR(string(m[2])), "\x00")
	}
	var out, added []byte
	calls := 0
	for line := range strings.Lines(string(module)) {
		if m := printfCall().FindStringSubmatch(line); m != nil {
			calls++
			call := printer{name: fmt.Sprint("goffload_printf_", calls), texts: texts}
			if err := call.define(ir.Split(m[2])); err != nil {
				return nil, err
			}
			line, added = m[1]+"i32 @"+call.name+"("+m[2]+"\n", append(added, call.out...)
		}
		out = append(out, line...)
	}
	if calls > 0 {
		added = append(added, "declare i32 @vprintf(ptr, ptr)\n"...)
	}
	return append(out, added...), nil
}

func unescapeIR(text string) string {
	return escapedByte().ReplaceAllStringFunc(text, func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 16, 8); err == nil {
			return string([]byte{byte(code)})
		}
		return `\`
	})
}

// A printer is the function that takes the place of printf in one call.
type printer struct {
	name  string
	texts map[string]string // the constant strings, by their symbols
	out   []byte

	body   strings.Builder
	values int // how many it has named
	size   int // of the packed arguments
}

var errFormat = errors.New("the format of a printf is not a literal; OpenCL needs it at compile time")

func (p *printer) define(arguments []string) error {
	if len(arguments) == 0 {
		return errFormat
	}
	format, isLiteral := p.texts[lastWord(arguments[0])]
	if !isLiteral {
		return errFormat
	}
	var parameters []string
	for i, argument := range arguments {
		parameters = append(parameters, fmt.Sprintf("%s %%a%d", argumentType().FindString(argument), i))
	}
	next := 0
	format = conversion().ReplaceAllStringFunc(format, func(text string) string {
		m := conversion().FindStringSubmatch(text)
		if m[4] == "%" || next+1 == len(arguments) {
			return "%%"
		}
		next++
		return p.pack(m[1], m[3], m[4], arguments[next], "%a"+strconv.Itoa(next))
	})
	p.out = fmt.Appendf(p.out, `define internal i32 @%s(%s) {
  %%packed = alloca [%d x i8], align 8
%s  %%count = call i32 @vprintf(ptr %s, ptr %%packed)
  %%result = ashr i32 %%count, 31
  ret i32 %%result
}
`, p.name, strings.Join(parameters, ", "), p.size, p.body.String(), p.global(format))
	return nil
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

// global returns a generic pointer to a new string.
func (p *printer) global(text string) string {
	p.values++
	p.out = fmt.Appendf(p.out, "@%s_%d = private addrspace(1) constant [%d x i8] c\"%s\\00\"\n", p.name, p.values, len(text)+1, escapeIR([]byte(text)))
	return fmt.Sprintf("addrspacecast (ptr addrspace(1) @%s_%d to ptr)", p.name, p.values)
}

func (p *printer) emit(format string, args ...any) string {
	p.values++
	fmt.Fprintf(&p.body, "  %%v%d = %s\n", p.values, fmt.Sprintf(format, args...))
	return "%v" + strconv.Itoa(p.values)
}

// pack stores an argument, element by element, and returns its part of the new format.
func (p *printer) pack(flags, length, letter, argument, value string) string {
	m := argumentType().FindStringSubmatch(argument)
	if text, isLiteral := p.texts[lastWord(argument)]; isLiteral {
		m[0], value = "ptr", p.global(text)
	} else if letter == "s" && m[0] == "ptr addrspace(4)" {
		m[0], value = "ptr", p.chooseLiteral(value)
	}
	count, _ := strconv.Atoi(cmp.Or(m[1], "1"))
	var parts []string
	for i := range count {
		element, kind := value, cmp.Or(m[2], m[0])
		if m[1] != "" {
			element = p.emit("extractelement %s %s, i32 %d", m[0], value, i)
		}
		element, kind = p.promote(element, kind, length, letter == "d" || letter == "i")
		size, modifier := 8, ""
		switch kind {
		case "i32":
			size = 4
		case "i64":
			modifier = "ll"
		}
		p.size += p.size % size
		place := p.emit("getelementptr i8, ptr %%packed, i32 %d", p.size)
		fmt.Fprintf(&p.body, "  store %s %s, ptr %s\n", kind, element, place)
		p.size += size
		parts = append(parts, "%"+flags+modifier+letter)
	}
	return strings.Join(parts, ",")
}

// chooseLiteral returns the global copy of the literal that a value points to. PTX has no generic
// pointer to constant memory where a kernel takes a constant buffer.
func (p *printer) chooseLiteral(value string) string {
	chosen := p.global("(not a literal)")
	for _, symbol := range slices.Sorted(maps.Keys(p.texts)) {
		isIt := p.emit("icmp eq ptr addrspace(4) %s, %s", value, symbol)
		chosen = p.emit("select i1 %s, ptr %s, ptr %s", isIt, p.global(p.texts[symbol]), chosen)
	}
	return chosen
}

// promote does to a value what C does to an argument of printf, once it has the width that the format gives it.
func (p *printer) promote(value, kind, length string, isSigned bool) (promoted, newKind string) {
	if narrow, is := map[string]string{"hh": "i8", "h": "i16"}[length]; is && kind == "i32" {
		value, kind = p.emit("trunc i32 %s to %s", value, narrow), narrow
	}
	switch isNarrow := kind == "i8" || kind == "i16"; {
	case kind == "half" || kind == "float":
		return p.emit("fpext %s %s to double", kind, value), "double"
	case isNarrow && isSigned:
		return p.emit("sext %s %s to i32", kind, value), "i32"
	case isNarrow:
		return p.emit("zext %s %s to i32", kind, value), "i32"
	case strings.HasPrefix(kind, "ptr "):
		return p.emit("addrspacecast %s %s to ptr", kind, value), "ptr"
	}
	return value, kind
}

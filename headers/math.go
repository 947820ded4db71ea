package headers

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"goffload/internal/lazy"
)

// WrapperPrefix begins the name under which the wrappers define a function.
const WrapperPrefix = "__goffload_"

// A Function is a device math function in one precision. Its types are C's.
type Function struct {
	Name   string
	Result string
	Params []string
	// Native functions are instructions on every GPU and need no provider.
	Native bool

	row    mathRow
	base   string // the name of its double twin
	single bool   // it works on floats
}

type mathIndex struct {
	all    []Function
	byName map[string]Function
}

var mathFunctions = sync.OnceValue(func() mathIndex {
	rows := slices.Clone(realRows)
	for _, r := range extraRows {
		r.class = extra
		rows = append(rows, r)
	}
	for _, r := range complexRows {
		r.class = complexMath
		r.body = "double x __attribute__((unused)) = __real__ a, y __attribute__((unused)) = __imag__ a;\n  " + strings.TrimSpace(r.body)
		rows = append(rows, portable(r))
	}
	for _, r := range supportRows {
		r.class = support
		rows = append(rows, portable(r))
	}
	index := mathIndex{byName: map[string]Function{}}
	for _, r := range rows {
		for _, f := range r.functions() {
			index.all, index.byName[f.Name] = append(index.all, f), f
		}
	}
	return index
})

func (r mathRow) functions() (functions []Function) {
	add := func(name, base, typeName string) {
		result, params, _ := strings.Cut(strings.ReplaceAll(r.shape, "T", typeName), ": ")
		functions = append(functions, Function{
			Name: name, Result: result, Params: strings.Split(params, ", "), Native: r.native,
			row: r, base: base, single: strings.Contains(result+params, "float"),
		})
	}
	for _, name := range strings.Fields(r.names) {
		add(name, name, "double")
		if r.floatName != "" {
			add(r.floatName, name, "float")
		} else if strings.Contains(r.shape, "T") {
			add(name+"f", name, "float")
		}
	}
	return functions
}

// MathFunction looks up a function by its C name.
func MathFunction(name string) (Function, bool) {
	f, ok := mathFunctions().byName[name]
	return f, ok
}

// IsPointer reports whether a parameter's type is a pointer.
func IsPointer(cType string) bool { return strings.HasSuffix(cType, "*") }

// prototype declares the function under another name, with parameters a, b, c
// and d behind a prefix.
func (f Function) prototype(name, prefix string) string {
	var params []string
	for i, t := range f.Params {
		params = append(params, fmt.Sprintf("%s %s%c", t, prefix, 'a'+i))
	}
	return fmt.Sprintf("%s %s(%s)", f.Result, name, strings.Join(params, ", "))
}

// forward returns the statement that passes those parameters to another function.
func (f Function) forward(name, prefix string) string {
	var arguments []string
	for i := range f.Params {
		arguments = append(arguments, fmt.Sprintf("%s%c", prefix, 'a'+i))
	}
	call := name + "(" + strings.Join(arguments, ", ") + ");"
	if f.Result == "void" {
		return call
	}
	return "return " + call
}

// body returns C that computes the function from others, if the table has any.
func (f Function) body() string {
	switch {
	case f.Name == f.base || f.row.body == "":
		return strings.TrimSpace(f.row.body)
	case f.row.floatBody != "":
		return f.row.floatBody
	case slices.Contains(f.Params, "float *"): // modff
		return fmt.Sprintf("double wide; float result = (float)%s(a, &wide); *b = (float)wide; return result;", f.base)
	}
	return strings.Replace(f.forward(f.base, ""), "return ", "return ("+f.Result+")", 1)
}

var call = lazy.Regexp(`\w+\(`)

// renameCalls rewrites the name of each math function that C source calls.
func renameCalls(source string, rename func(Function) string) string {
	return call().ReplaceAllStringFunc(source, func(text string) string {
		if f, ok := MathFunction(text[:len(text)-1]); ok {
			return rename(f) + "("
		}
		return text
	})
}

func wrapperName(f Function) string { return WrapperPrefix + f.Name }

package linker

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goffload/headers"
	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

// BindMath points the math calls of an optimized module, in textual IR, at the
// wrappers of package headers. Until now they had their C names or were
// intrinsics, which the optimizer understands and a GPU's back end does not.
// It returns the functions that the module needs.
func BindMath(module []byte) (bound []byte, needs []headers.Function) {
	b := binder{renames: map[string]string{}, needs: map[string]headers.Function{}, adaptors: map[string]string{}}
	lines := strings.SplitAfter(string(module), "\n")
	for i, line := range lines {
		switch f, isFunction := ir.ParseFunction(line); {
		case isFunction && !f.Defined:
			if b.declaration(f) {
				lines[i] = ""
			}
		case isFunction && strings.HasPrefix(f.Name, headers.WrapperPrefix): // from an object that was bound already
			b.renames[f.Name] = f.Name + ".bound"
		case strings.HasPrefix(line, "target triple"):
			b.privateSpace = strings.Contains(line, "amdgcn")
		case strings.HasPrefix(line, "  %") && strings.Contains(line, " = frem "):
			lines[i] = b.remainder(line)
		}
	}
	if len(b.needs) == 0 {
		return module, nil
	}

	var out bytes.Buffer
	for _, line := range lines {
		out.WriteString(ir.Rename(line, b.renames))
	}
	for _, name := range slices.Sorted(maps.Keys(b.adaptors)) {
		out.WriteString(b.adaptors[name])
	}
	for _, name := range slices.Sorted(maps.Keys(b.needs)) {
		needs = append(needs, b.needs[name])
		// A call carries its own type, and linking replaces this one.
		fmt.Fprintf(&out, "declare void @%s%s()\n", headers.WrapperPrefix, name)
	}
	return out.Bytes(), needs
}

type binder struct {
	renames      map[string]string
	needs        map[string]headers.Function
	adaptors     map[string]string // definitions, by name
	privateSpace bool              // the stack has an address space of its own
}

// intrinsic matches llvm.sin.f64, llvm.lrint.i64.f32, llvm.ldexp.v2f32.v2i32 and so on.
var intrinsic = lazy.Regexp(`^llvm\.([a-z0-9]+)\.(?:(?:v\d+)?i64\.)?(?:v(\d+))?f(32|64)(?:\.(?:v\d+)?i32)?$`)

// declaration reports whether it has taken over a declared function.
func (b *binder) declaration(d ir.Function) bool {
	if f, ok := headers.MathFunction(strings.TrimPrefix(d.Name, headers.WrapperPrefix)); ok {
		b.renames[d.Name] = b.need(f)
		return true
	}
	m := intrinsic().FindStringSubmatch(d.Name)
	if m == nil {
		return false
	}
	lanes, _ := strconv.Atoi(m[2]) // zero for a scalar
	name, ok := b.callable(m[1], m[3] == "32", lanes)
	if ok {
		b.renames[d.Name] = name
	}
	return ok
}

func (b *binder) need(f headers.Function) string {
	b.needs[f.Name] = f
	return headers.WrapperPrefix + f.Name
}

// callable returns a function with the signature of an intrinsic.
func (b *binder) callable(operation string, single bool, lanes int) (name string, ok bool) {
	names := map[bool]string{false: operation, true: operation + "f"}
	if operation == "powi" {
		names = map[bool]string{false: "__powidf2", true: "__powisf2"}
	}
	f, ok := headers.MathFunction(names[single])
	returnsPair := slices.ContainsFunc(f.Params, headers.IsPointer)
	if !ok || f.Native || returnsPair && lanes > 0 {
		return "", false
	}
	wrapper := b.need(f)
	if !returnsPair && lanes == 0 {
		return wrapper, true
	}
	name = fmt.Sprintf("goffload.%s.%d", f.Name, lanes)
	if returnsPair {
		b.adaptors[name] = b.pairAdaptor(name, wrapper, f)
	} else {
		b.adaptors[name] = vectorAdaptor(name, wrapper, f, lanes, operation == "powi")
	}
	return name, true
}

var frem = lazy.Regexp(`^(.*? = )frem (?:[a-z]+ )*?(<(\d+) x (?:float|double)>|float|double) (.*)`)

// remainder replaces the instruction that fmod becomes, which GPU back ends
// compute inexactly.
func (b *binder) remainder(line string) string {
	m := frem().FindStringSubmatch(line)
	if m == nil {
		return line
	}
	t, operands := m[2], ir.Split(m[4])
	if len(operands) < 2 {
		return line
	}
	lanes, _ := strconv.Atoi(m[3])
	callee, _ := b.callable("fmod", strings.Contains(t, "float"), lanes)
	call := fmt.Sprintf("%scall %s @%s(%[2]s %[4]s, %[2]s %[5]s)", m[1], t, callee, operands[0], operands[1])
	return strings.Join(append([]string{call}, operands[2:]...), ", ") + "\n"
}

var irTypes = map[string]string{
	"void": "void", "float": "float", "double": "double", "int": "i32", "long": "i64", "long long": "i64",
}

// pairAdaptor serves frexp, modf and sincos, whose intrinsics return what the C
// functions store.
func (b *binder) pairAdaptor(name, wrapper string, f headers.Function) string {
	var body strings.Builder
	t := irTypes[f.Params[0]]
	arguments, results := t+" %x", []string{}
	if f.Result != "void" {
		results = append(results, t+" %result")
	}
	var loads string
	for i, p := range f.Params[1:] {
		out := irTypes[strings.TrimSuffix(p, " *")]
		if b.privateSpace {
			fmt.Fprintf(&body, "  %%s%d = alloca %s, addrspace(5)\n  %%p%[1]d = addrspacecast ptr addrspace(5) %%s%[1]d to ptr\n", i, out)
		} else {
			fmt.Fprintf(&body, "  %%p%d = alloca %s\n", i, out)
		}
		arguments += fmt.Sprintf(", ptr %%p%d", i)
		loads += fmt.Sprintf("  %%v%d = load %s, ptr %%p%[1]d\n", i, out)
		results = append(results, fmt.Sprintf("%s %%v%d", out, i))
	}
	if f.Result != "void" {
		body.WriteString("  %result =")
	}
	pair := fmt.Sprintf("{ %s, %s }", t, strings.Fields(results[1])[0])
	fmt.Fprintf(&body, " call %s @%s(%s)\n%s", irTypes[f.Result], wrapper, arguments, loads)
	fmt.Fprintf(&body, "  %%half = insertvalue %s poison, %s, 0\n  %%pair = insertvalue %[1]s %%half, %[3]s, 1\n  ret %[1]s %%pair\n",
		pair, results[0], results[1])
	return fmt.Sprintf("define internal %s @%s(%s %%x) alwaysinline {\n%s}\n", pair, name, t, &body)
}

// vectorAdaptor calls the wrapper for each lane. powi's exponent stays a scalar.
func vectorAdaptor(name, wrapper string, f headers.Function, lanes int, scalarExponent bool) string {
	vector := func(cType string) string { return fmt.Sprintf("<%d x %s>", lanes, irTypes[cType]) }
	var params []string
	var body strings.Builder
	result := "poison"
	for lane := range lanes {
		var arguments []string
		params = nil
		for i, p := range f.Params {
			if scalarExponent && i == 1 {
				params, arguments = append(params, "i32 %a1"), append(arguments, "i32 %a1")
				continue
			}
			params = append(params, fmt.Sprintf("%s %%a%d", vector(p), i))
			fmt.Fprintf(&body, "  %%a%d.%d = extractelement %s, i32 %[2]d\n", i, lane, params[i])
			arguments = append(arguments, fmt.Sprintf("%s %%a%d.%d", irTypes[p], i, lane))
		}
		fmt.Fprintf(&body, "  %%r%d = call %s @%s(%s)\n", lane, irTypes[f.Result], wrapper, strings.Join(arguments, ", "))
		fmt.Fprintf(&body, "  %%v%d = insertelement %s %s, %s %%r%[1]d, i32 %[1]d\n", lane, vector(f.Result), result, irTypes[f.Result])
		result = fmt.Sprintf("%%v%d", lane)
	}
	return fmt.Sprintf("define internal %s @%s(%s) alwaysinline {\n%s  ret %[1]s %[5]s\n}\n",
		vector(f.Result), name, strings.Join(params, ", "), &body, result)
}

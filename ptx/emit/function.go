package emit

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"goffload/ptx/ir"
)

// A writer writes one function. Its first parameter is the group.
type writer struct {
	*File
	level      *level
	body, head bytes.Buffer // the head has the allocas
	names      []string     // by a value's ID
	next       int
	location   string
	debug      *debugScope
}

// A role says how a function ends.
type role int

const (
	called    role = iota // it returns
	iterating             // it is a kernel, and goes on with the next group until there is none
	waiting               // it is a kernel, and waits to run the same threads of another block
)

func (w *writer) hasMaskRegisters() bool { return w.level != nil && w.level.MasksCheaply }

// isWideMask reports whether a type is a vector of conditions that are kept in the signs of
// words. Left as bits, LLVM would pack them into bytes between any two blocks.
func (w *writer) isWideMask(t ir.Type) bool {
	return t.IsVector() && t.Element() == ir.Bool && !w.hasMaskRegisters()
}

var elementNames = [...]string{"void", "i1", "i8", "i16", "i32", "i64", "i128", "float", "double"}

func plainType(t ir.Type) string {
	if t.IsVector() {
		return "<" + strconv.Itoa(t.Lanes()) + " x " + elementNames[t.Element()] + ">"
	}
	return elementNames[t]
}

func (w *writer) typeOf(t ir.Type) string {
	if w.isWideMask(t) {
		t = ir.I32.Like(t)
	}
	return plainType(t)
}

// literal writes a constant, whose numbers are one for all lanes or one for each.
func (w *writer) literal(t ir.Type, numbers ...int64) string {
	if w.isWideMask(t) {
		t = ir.I32.Like(t)
	}
	element := func(n int64) string {
		switch t.Element() {
		case ir.F32: // LLVM writes it as a double
			if x := math.Float32frombits(uint32(n)); x == x {
				return fmt.Sprintf("0x%016X", math.Float64bits(float64(x)))
			}
			return fmt.Sprintf("0x%016X", uint64(n>>31)<<63|0x7ff<<52|uint64(n&0x7fffff)<<29)
		case ir.F64:
			return fmt.Sprintf("0x%016X", uint64(n))
		case ir.Bool:
			return strconv.FormatBool(n != 0)
		}
		return strconv.FormatInt(n, 10)
	}
	switch prefix := elementNames[t.Element()] + " "; {
	case !t.IsVector():
		return element(numbers[0])
	case len(numbers) == 1:
		return "splat (" + prefix + element(numbers[0]) + ")"
	default:
		elements := make([]string, len(numbers))
		for i, n := range numbers {
			elements[i] = prefix + element(n)
		}
		return "<" + strings.Join(elements, ", ") + ">"
	}
}

func (w *writer) name(v *ir.Value) string {
	switch {
	case w.names[v.ID] != "":
	case v.Op == ir.Const && v.Table != nil:
		w.names[v.ID] = w.literal(v.Type, v.Table...)
	case v.Op == ir.Const:
		w.names[v.ID] = w.literal(v.Type, v.Imm)
	case v.Op == ir.Undef:
		return "undef"
	default:
		return "%p" + strconv.FormatInt(v.Imm, 10)
	}
	return w.names[v.ID]
}

func (w *writer) typed(v *ir.Value) string { return w.typeOf(v.Type) + " " + w.name(v) }

// do writes an instruction.
func (w *writer) do(format string, args ...any) {
	fmt.Fprintf(&w.body, format, args...)
	w.body.WriteString(w.location)
	w.body.WriteByte('\n')
}

// let writes one that has a result, and returns its name.
func (w *writer) let(format string, args ...any) string {
	name := w.fresh()
	w.body.WriteString(name + " = ")
	w.do(format, args...)
	return name
}

func (w *writer) fresh() string {
	w.next++
	return "%t" + strconv.Itoa(w.next)
}

func (w *writer) alloca(size, align int64) string {
	name := w.fresh()
	fmt.Fprintf(&w.head, "%s = alloca [%d x i8], align %d\n", name, size, align)
	return name
}

// call declares a function and calls it. Each argument begins with its type.
func (w *writer) call(result, name string, args ...string) string {
	if name = global(name); !w.declared[name] {
		params := make([]string, len(args))
		for i, a := range args {
			params[i] = a[:max(strings.IndexByte(a, ' '), 0)]
			if a[0] == '<' {
				params[i] = a[:strings.IndexByte(a, '>')+1]
			}
		}
		w.declare(name, "declare %s %s(%s)", result, name, strings.Join(params, ", "))
	}
	return w.callDefined(result, name, args)
}

func (w *writer) callDefined(result, callee string, args []string) string {
	if result == "void" {
		w.do("call void %s(%s)", callee, strings.Join(args, ", "))
		return ""
	}
	return w.let("call %s %s(%s)", result, callee, strings.Join(args, ", "))
}

// define writes a function for a level, or for nil any processor, and what it calls. It returns its symbol.
func (file *File) define(f *ir.Func, l *level, as role, suffix string) string {
	if l != nil {
		suffix += "." + l.Name
	}
	symbol := global(f.Name + suffix)
	if file.declared[symbol] {
		return symbol
	}
	file.declared[symbol] = true
	w := &writer{File: file, level: l, names: make([]string, f.IDs())}
	params := []string{"ptr %group"}
	for i := range f.Params {
		params = append(params, w.typed(f.Param(i)))
	}
	if as == iterating {
		params[0] = "ptr %first"
	}
	subprogram := w.beginDebug(f)
	w.body.WriteString("br label %start\nstart:\n")
	if as == iterating {
		w.body.WriteString("%group = phi ptr [%first, %entry], [%next, %end]\n")
	}
	w.describeThread()
	w.do("br label %%b0")
	w.blocks(f, as)
	w.end(as)
	fmt.Fprintf(&file.text, "define internal %s %s(%s) %s%s {\nentry:\n%s%s}\n", w.typeOf(f.Result), symbol, strings.Join(params, ", "),
		file.attributes(f, l, as), subprogram, w.head.Bytes(), w.body.Bytes())
	return symbol
}

func (file *File) attributes(f *ir.Func, l *level, as role) string {
	attributes := "nounwind uwtable"
	switch {
	case l != nil && as != called: // else vectors would be spilled across lines of the cache
		attributes += " alignstack(64) " + l.attributes
	case l != nil:
		attributes += " " + l.attributes
	}
	isSeldomRun := l == nil && len(file.Targets) > 0
	if f.IsHuge || isSeldomRun || file.Quick && as != called {
		attributes += " noinline optnone"
	}
	if file.AddressSanitizer {
		attributes += " sanitize_address"
	}
	if file.Files != nil {
		attributes += ` "frame-pointer"="all"`
	}
	return attributes
}

func (w *writer) blocks(f *ir.Func, as role) {
	// A phi may use a value that is written later, so phis are written last.
	starts := make([]int, len(f.Blocks))
	for _, b := range f.Blocks {
		fmt.Fprintf(&w.body, "b%d:\n", b.Index)
		starts[b.Index] = w.body.Len()
		for _, v := range b.Values {
			if v.Op == ir.Phi {
				w.names[v.ID] = w.fresh()
			} else {
				w.locate(v.Line)
				w.names[v.ID] = w.value(v)
			}
		}
		w.leave(b, as)
	}
	text, from := slices.Clone(w.body.Bytes()), 0
	w.body.Reset()
	for _, b := range f.Blocks {
		w.body.Write(text[from:starts[b.Index]])
		from = starts[b.Index]
		for _, phi := range b.Phis() {
			edges := make([]string, len(phi.Args))
			for i, a := range phi.Args {
				edges[i] = "[" + w.name(a) + ", %b" + strconv.Itoa(b.Preds[i].Index) + "]"
			}
			fmt.Fprintf(&w.body, "%s = phi %s %s\n", w.names[phi.ID], w.typeOf(phi.Type), strings.Join(edges, ", "))
		}
	}
	w.body.Write(text[from:])
}

func (w *writer) leave(b *ir.Block, as role) {
	switch {
	case len(b.Succs) == 2 && b.Unlikely:
		w.do(`br %s, label %%b%d, label %%b%d, !prof !{!"branch_weights", i32 1, i32 200}`, w.typed(b.Control), b.Succs[0].Index, b.Succs[1].Index)
	case len(b.Succs) == 2:
		w.do("br %s, label %%b%d, label %%b%d", w.typed(b.Control), b.Succs[0].Index, b.Succs[1].Index)
	case len(b.Succs) == 1:
		w.do("br label %%b%d", b.Succs[0].Index)
	case as != called:
		w.do("br label %%end")
	case b.Control != nil:
		w.do("ret %s", w.typed(b.Control))
	default:
		w.do("ret void")
	}
}

func (w *writer) end(as role) {
	switch w.locate(ir.Line{}); as {
	case iterating:
		w.body.WriteString("end:\n")
		w.do("%%next = load ptr, ptr %s", w.member(members[ir.FieldNext]))
		w.do("br i1 %s, label %%done, label %%start", w.let("icmp eq ptr %%next, null"))
		w.body.WriteString("done:\n")
		w.do("ret void")
	case waiting:
		w.body.WriteString("end:\n")
		w.do("store i32 %d, ptr %s", ir.WaitExited, w.member(members[ir.FieldWait]))
		w.do("store i32 1, ptr %s", w.member(members[ir.FieldAtExit]))
		w.suspend()
		w.do("br label %%start")
	}
}

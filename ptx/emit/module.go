package emit

import (
	"fmt"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/ptx/ir"
	"goffload/ptx/translate"
)

const moduleSymbol = cpuimage.ModuleSymbol

// Variable defines one, and its descriptor.
func (file *File) Variable(v *translate.Variable) {
	var pieces []string
	at := 0
	data := func(end int) {
		if end > at {
			pieces = append(pieces, byteArray(string(v.Data[at:end])))
		}
	}
	for i, p := range v.Pointers {
		data(p.Offset)
		pieces, at = append(pieces, fmt.Sprintf("ptr getelementptr (i8, ptr %s, i64 %d)", global(v.Symbols[i]), p.Addend)), p.Offset+8
	}
	data(len(v.Data))
	size := max(v.Size, 1)
	if file.Checked {
		size += cpuimage.VariableRedZone
	}
	pieces = append(pieces, fmt.Sprintf("[%d x i8] zeroinitializer", size-int64(len(v.Data))))
	symbol := global(v.Symbol())
	file.declare(symbol, "%s = hidden global %s, align %d", symbol, record(pieces...), v.Align)
	fmt.Fprintf(&file.text, "%s = constant %s\n", global(cpuimage.VariablePrefix+v.Name), record("ptr "+symbol, long(v.Size)))
	if pointer := global(v.PointerSymbol()); v.Managed {
		file.declare(pointer, "%s = hidden global ptr %s", pointer, symbol)
		fmt.Fprintf(&file.text, "%s = alias ptr, ptr %s\n", global(cpuimage.ManagedPrefix+v.Name), pointer)
	}
}

// Addressed defines the symbol of a function whose address is taken. It leads to the best code for the processor.
func (file *File) Addressed(f *ir.Func) {
	w := &writer{File: file, names: make([]string, f.IDs())}
	args := []string{"ptr %group"}
	for i := range f.Params {
		args = append(args, w.typed(f.Param(i)))
	}
	jump := func(label string, l *level) {
		w.do("%s:\ntail call void %s(%s)\nret void", label, file.define(f, l, called, ".body"), strings.Join(args, ", "))
	}
	if len(file.Targets) == 0 {
		jump("any", nil)
	} else {
		l := levelOf(file.Targets[len(file.Targets)-1])
		has := w.let("load i32, ptr %s", w.member(members[ir.FieldLevel]))
		w.do("br i1 %s, label %%any, label %%best", w.let("icmp ult i32 %s, %d", has, l.number))
		jump("any", nil)
		jump("best", l)
	}
	file.declare(global(f.Name), "define hidden void %s(%s) nounwind uwtable {\n%s}", global(f.Name), strings.Join(args, ", "), w.body.Bytes())
}

// Launchable defines what the address of a kernel leads to.
func (file *File) Launchable(l translate.Launchable) {
	file.declare(global(l.Symbol), "%s = hidden constant %s", global(l.Symbol), record(word(l.ParamsSize), byteArray(l.Name+"\x00")))
}

// Module writes struct goffload_module. The symbols are for the images of single kernels, if there are to be any.
func (file *File) Module(symbols, kernelsApart []string) {
	var table []string
	for _, name := range symbols {
		table = append(table, "ptr "+global(name))
	}
	const size = 24
	apart := "null"
	if kernelsApart != nil {
		apart = file.string(strings.Join(kernelsApart, " "))
	}
	fmt.Fprintf(&file.text, "%s = protected global %s\n", global(moduleSymbol), record(long(size),
		"ptr "+file.constant(record(table...)), "ptr "+apart))
}

package emit

import (
	"fmt"
	"strings"

	"goffload/ptx/ir"
)

// A debugScope is the debug information of one function.
type debugScope struct {
	subprogram string
}

// metadata returns the number of a node. One that is not distinct is written once.
func (file *File) metadata(format string, args ...any) string {
	node := fmt.Sprintf(format, args...)
	if name := file.nodes[node]; name != "" {
		return name
	}
	name := fmt.Sprint("!", file.nextNode)
	if file.nextNode++; !strings.HasPrefix(node, "distinct") {
		file.nodes[node] = name
	}
	fmt.Fprintf(&file.text, "%s = %s\n", name, node)
	return name
}

// unit returns the compile unit.
func (file *File) unit() string {
	if file.unitNode == "" {
		file.unitNode = file.metadata("distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: %s, emissionKind: FullDebug)", file.source(0))
		fmt.Fprintf(&file.text, "!llvm.dbg.cu = !{%s}\n!llvm.module.flags = !{%s, %s}\n", file.unitNode,
			file.metadata(`!{i32 2, !"Debug Info Version", i32 3}`), file.metadata(`!{i32 7, !"Dwarf Version", i32 4}`))
	}
	return file.unitNode
}

func (file *File) source(number int32) string {
	name := file.Files[int(number)]
	if name == "" {
		name = "<goffload>"
	}
	return file.metadata(`!DIFile(filename: %s, directory: "")`, quote(name))
}

// beginDebug returns what follows the function's attributes.
func (w *writer) beginDebug(f *ir.Func) string {
	if w.Files == nil {
		return ""
	}
	var first ir.Line
	f.Has(func(v *ir.Value) bool { first = v.Line; return first.Number != 0 })
	name := quote(strings.TrimSuffix(f.Name, ".device"))
	w.debug = &debugScope{subprogram: w.metadata(
		"distinct !DISubprogram(name: %s, linkageName: %[1]s, file: %s, type: %s, spFlags: DISPFlagDefinition, unit: %s)",
		name, w.source(first.File), w.metadata("!DISubroutineType(types: !{null})"), w.unit())}
	w.locate(ir.Line{})
	return " !dbg " + w.debug.subprogram
}

// locate says which line the instructions to come are from.
func (w *writer) locate(line ir.Line) {
	if w.debug == nil {
		return
	}
	scope := w.debug.subprogram
	if line.Number != 0 {
		scope = w.metadata("!DILexicalBlockFile(scope: %s, file: %s, discriminator: 0)", scope, w.source(line.File))
	}
	w.location = ", !dbg " + w.metadata("!DILocation(line: %d, scope: %s)", line.Number, scope)
}

// describeThread gives a debugger CUDA's built-in variables. A group in vectors has no one value for them.
func (w *writer) describeThread() {
	if w.debug == nil || len(w.Targets) > 0 {
		return
	}
	word := w.metadata(`!DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)`)
	var axes []string
	for i, axis := range "xyz" {
		axes = append(axes, w.metadata(`!DIDerivedType(tag: DW_TAG_member, name: "%c", baseType: %s, size: 32, offset: %d)`, axis, word, 32*i))
	}
	triple := w.metadata(`!DICompositeType(tag: DW_TAG_structure_type, name: "uint3", size: 96, elements: !{%s})`, strings.Join(axes, ", "))
	for i, field := range []ir.Field{ir.FieldThread, ir.FieldBlock, ir.FieldBlockSize, ir.FieldGridSize} {
		slot, name := w.alloca(16, 16), []string{"threadIdx", "blockIdx", "blockDim", "gridDim"}[i]
		w.do("store <3 x i32> %s, ptr %s", w.let("load <3 x i32>, ptr %s, align 4", w.member(members[field])), slot)
		w.do(`call void asm sideeffect "", "r,~{memory}"(ptr %s)`, slot) // so that the copy stays
		variable := w.metadata("!DILocalVariable(name: %q, scope: %s, type: %s)", name, w.debug.subprogram, triple)
		w.call("void", "llvm.dbg.declare", "metadata ptr "+slot, "metadata "+variable, "metadata !DIExpression()")
	}
}

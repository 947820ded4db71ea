package lower

import (
	"fmt"

	"goffload/linker/internal/cstring"
)

// emit gives each function its text.
func (m *module) emit() {
	m.commonShared = m.layOutCommonShared()
	var points printer
	m.emitFiberPoints(&points)
	m.fiberPoints = points.Bytes()
	for _, f := range m.reached {
		out := &printer{joined: m.Debug}
		out.line("\n/* %s */", f.Name)
		if f.Kernel {
			m.emitKernel(out, f, m.layOutShared(f, m.commonShared))
		} else {
			m.emitFunction(out, f)
		}
		f.text = out.Bytes()
	}
}

// label gives a debugger the program's own name for a part of a function.
func (m *module) label(f *function, part string) string {
	if !m.Debug {
		return ""
	}
	return fmt.Sprintf(" __asm__(%s)", cstring.Quote(f.Name+"."+part))
}

// open begins the definition of a function. What precedes its first instruction has no source.
func (m *module) open(out *printer, signature string) {
	if m.Debug {
		out.line("%s", lineDirective(1, "<goffload>"))
	}
	out.line("%s {", signature)
}

func (f *function) signature() string {
	list := "const struct thread *caller"
	for i := range len(f.Returns) + len(f.Params) {
		list += fmt.Sprintf(", u8 *a%d", i)
	}
	linkage := "static"
	if f.addressed {
		linkage = "UNIQUE"
	}
	return fmt.Sprintf("%s void %s(%s)", linkage, f.cName, list)
}

func (m *module) emitFunction(out *printer, f *function) {
	m.open(out, f.signature())
	switch {
	case f.refusal != "":
		out.line("fault(caller->block, GOFFLOAD_BAD_INSTRUCTION, %s);",
			cstring.Quote("the CPU device does not support "+string(f.refusal)))
	case !f.Defined:
		body, _ := external(f)
		out.line("%s", body)
	default:
		m.emitBody(out, f)
	}
	out.line("}")
}

// emitBody writes what one thread does from start to end, on the stack of its caller.
func (m *module) emitBody(out *printer, f *function) {
	out.line("const struct thread self = *caller;")
	if m.stackSize > 0 {
		out.line("struct exchange *const exchange = self.block->exchange;")
		out.line("check_stack(&self, %d);", f.frameSize)
	}
	out.line("_Alignas(%d) u8 frame[%d];", f.frameAlign, max(f.frameSize, 1))
	blocks := reachable(f.blocks[:1], true)
	declareRegisters(out, blocks, map[*register]bool{})
	for _, b := range blocks {
		switch {
		case emitBlock(out, b):
		case b.wait != "":
			out.line("  suspend(&self, %d); goto L%d;", b.next.point, b.next.id)
		default:
			out.line("  return;")
		}
	}
}

// declareRegisters adds to a set. It starts them at zero, since PTX may copy an undefined value and C may not.
func declareRegisters(out *printer, blocks []*block, declared map[*register]bool) {
	for _, b := range blocks {
		for _, r := range b.mentions {
			if !declared[r] {
				declared[r] = true
				out.line("%s %s = 0;", r.cType(), r)
			}
		}
	}
}

// emitBlock reports false if the block waits or returns, which the caller writes.
func emitBlock(out *printer, b *block) bool {
	out.line("L%d:;", b.id)
	for _, statement := range b.code {
		out.line("  %s", statement)
	}
	if len(b.targets) > 0 {
		out.line("  switch (%s) {", b.selector)
		for i, to := range b.targets {
			out.line("  case %d: goto L%d;", i, to.id)
		}
		out.line("  }")
	}
	if b.next == nil || b.wait != "" {
		return false
	}
	out.line("  goto L%d;", b.next.id)
	return true
}

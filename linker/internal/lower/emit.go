package lower

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/linker/internal/cstring"
)

func (m *module) emit(out *printer) {
	common := m.layOutCommonShared()
	for _, s := range common {
		out.line("enum { %s = %d };", s.cName, s.offset)
	}
	for _, f := range m.reached {
		if !f.Kernel {
			out.line("%s;", f.signature())
		}
	}
	m.emitGlobals(out)
	for _, f := range m.reached {
		out.line("\n/* %s */", f.Name)
		if f.Kernel {
			emitKernel(out, f, m.layOutShared(f, common))
		} else {
			emitFunction(out, f)
		}
	}
}

func (f *function) signature() string {
	list := "const struct thread *caller"
	for i := range len(f.Returns) + len(f.Params) {
		list += fmt.Sprintf(", u8 *a%d", i)
	}
	return fmt.Sprintf("static void %s(%s)", f.cName, list)
}

func emitFunction(out *printer, f *function) {
	out.line("%s {", f.signature())
	switch {
	case f.refusal != "":
		out.line("fault(caller->block, GOFFLOAD_BAD_INSTRUCTION, %s);",
			cstring.Quote("the CPU device does not support "+string(f.refusal)))
	case !f.Defined:
		body, _ := external(f)
		out.line("%s", body)
	default:
		out.line("const struct thread self = *caller;")
		out.line("_Alignas(%d) u8 frame[%d];", f.frameAlign, max(f.frameSize, 1))
		blocks := reachable(f.blocks[:1], true)
		declareRegisters(out, blocks)
		for _, b := range blocks {
			if !emitBlock(out, b) {
				out.line("return;")
			}
		}
	}
	out.line("}")
}

// declareRegisters starts them at zero, since PTX may copy an undefined value
// and C may not. It returns the set.
func declareRegisters(out *printer, blocks []*block) map[*register]bool {
	declared := map[*register]bool{}
	for _, b := range blocks {
		for _, r := range b.mentions {
			if !declared[r] {
				declared[r] = true
				out.line("%s %s = 0;", r.cType(), r)
			}
		}
	}
	return declared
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

func emitKernel(out *printer, k *function, shared sharedLayout) {
	offsets, paramsSize := layOutParams(k.Params)
	fields := []string{
		fmt.Sprintf(".param_count = %d, .params_size = %d", len(offsets), min(paramsSize, math.MaxUint32)),
		fmt.Sprintf(".shared_size = %d, .static_shared = %d", shared.size, min(shared.used, math.MaxUint32)),
	}
	if len(offsets) > 0 {
		var params []string
		for i, offset := range offsets {
			params = append(params, fmt.Sprintf("{%d, %d}", offset, k.Params[i].Size))
		}
		fields = append(fields, ".params = (const struct goffload_param[]){"+strings.Join(params, ", ")+"}")
	}
	if size := k.Directives["maxntid"]; len(size) > 0 {
		size = slices.Concat(size, []int64{1, 1})
		fields = append(fields, fmt.Sprintf(".max_threads = %d", size[0]*size[1]*size[2]))
	}
	if size := k.Directives["reqntid"]; len(size) > 0 {
		size = slices.Concat(size, []int64{1, 1})
		fields = append(fields, fmt.Sprintf(".required_block = {%d, %d, %d}", size[0], size[1], size[2]))
	}
	if k.refusal != "" {
		fields = append(fields, ".refusal = "+cstring.Quote(string(k.refusal)))
	} else {
		fields = append(fields, emitRunner(out, k, shared))
	}
	out.line("EXPORT const struct goffload_kernel %s_info __asm__(%s) = {\n  %s};",
		k.cName, cstring.Quote(cpuimage.KernelPrefix+k.Name), strings.Join(fields, ",\n  "))
}

// emitRunner writes the function that runs a block, and returns the fields of
// the kernel's descriptor that go with it.
func emitRunner(out *printer, k *function, shared sharedLayout) string {
	s := k.cut()
	frameSize := alignUp(k.frameSize, k.frameAlign)
	points := make([]string, len(s.points))
	for i, r := range s.regions {
		name := fmt.Sprintf("%s_region%d", k.cName, i)
		out.line("static void %s(struct block *block, u32 point, u32 index, u32 x, u32 x_end, u32 y, u32 z) {", name)
		if len(shared.constants) > 0 {
			out.line("enum { %s };", strings.Join(shared.constants, ", "))
		}
		out.line("REGION(%d, %d);", s.savedSize, k.frameAlign)
		out.line("for (; x < x_end; x++, index++) {")
		if len(s.points) > 1 {
			out.line("THREAD(%d);", frameSize)
		} else { // each thread runs to its end, so one frame serves all
			out.line("THREAD(0);")
		}
		emitRegion(out, r, len(s.points) > 1)
		out.line("}\n}")
		for _, entry := range r.entries {
			points[entry.point] = fmt.Sprintf("{%s, %s}", name, s.waits[entry.point])
		}
	}
	out.line("static int %s(struct goffload_launch *launch, u32 x, u32 y, u32 z) {", k.cName)
	out.line("static const struct point points[] = {%s};", strings.Join(points, ", "))
	out.line("return run_block(launch, points, %d, %d, x, y, z);\n}", min(len(points)-1, 1), shared.size)
	return fmt.Sprintf(".run = %s, .local_size = %d, .thread_size = THREAD_SIZE(%d, %d, %d)",
		k.cName, k.frameSize, s.savedSize, frameSize, k.frameAlign)
}

// emitRegion writes what one thread does. A saved register keeps its place, so
// a region loads only those that it names and stores only those that it writes.
func emitRegion(out *printer, r region, waits bool) {
	declared, written := declareRegisters(out, r.blocks), map[*register]bool{}
	for _, b := range r.blocks {
		for _, reg := range b.writes {
			written[reg] = true
		}
	}
	for i, entry := range r.entries {
		if i < len(r.entries)-1 {
			out.line("if (point == %d)", entry.point)
		}
		out.line("{")
		for _, reg := range entry.live {
			if declared[reg] {
				out.line("  %s = SAVED(%s, %d);", reg, reg.cType(), reg.offset)
			}
		}
		out.line("  goto L%d;\n}", entry.id)
	}
	for _, b := range r.blocks {
		if emitBlock(out, b) {
			continue
		}
		point := 0 // EXITED
		if b.wait != "" {
			point = b.next.point
			for _, reg := range b.next.live {
				if written[reg] {
					out.line("  SAVED(%s, %d) = %s;", reg.cType(), reg.offset, reg)
				}
			}
		}
		if waits {
			out.line("  next[index] = %d;", point)
		}
		out.line("  continue;")
	}
}

package lower

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/linker/internal/cstring"
)

func (m *module) emitKernel(out *printer, k *function, shared sharedLayout) {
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
		fields = append(fields, m.emitRunner(out, k, shared))
	}
	out.line("EXPORT const struct goffload_kernel %s_info __asm__(%s) = {\n  %s};",
		k.cName, cstring.Quote(cpuimage.KernelPrefix+k.Name), strings.Join(fields, ",\n  "))
}

// emitRunner writes the function that runs a block, and returns the fields of
// the kernel's descriptor that go with it.
func (m *module) emitRunner(out *printer, k *function, shared sharedLayout) string {
	emit := m.emitRegions
	if k.onFiber {
		emit = m.emitFiber
	}
	schedule, threadSize := emit(out, k, shared)
	m.open(out, fmt.Sprintf("static int %s(struct goffload_launch *launch, u32 x, u32 y, u32 z)", k.cName))
	out.line("static const struct schedule schedule = {.dynamic_shared_at = %d, %s};", shared.size, schedule)
	if m.AddressSanitizer {
		parts := append(slices.Clip(shared.parts), fmt.Sprintf("{%d, launch->dynamic_shared}", shared.size))
		out.line("guard_shared(launch, (const u32[][2]){%s}, %d);", strings.Join(parts, ", "), len(parts))
		out.line("int status = run_block(launch, &schedule, x, y, z);")
		out.line("return UNGUARD_SHARED(launch), status; }")
	} else {
		out.line("return run_block(launch, &schedule, x, y, z); }")
	}
	return fmt.Sprintf(".run = %s, .local_size = %d, .thread_size = %s", k.cName, k.frameSize, threadSize)
}

// emitFiber and emitRegions write a kernel's code. They return the fields of its struct
// schedule, and the scratch memory that a thread takes.
func (m *module) emitFiber(out *printer, k *function, shared sharedLayout) (schedule, threadSize string) {
	signature := fmt.Sprintf("static void %s_fiber(const struct thread *caller)", k.cName)
	out.line("%s%s;", signature, m.label(k, "device"))
	m.open(out, signature)
	shared.declare(out)
	out.line("u8 *const params = (u8 *)caller->block->launch->params;")
	m.emitBody(out, k)
	out.line("}")
	stack := m.stackSize + alignUp(2*k.frameSize+k.frameAlign, 64) // check_stack counts the frame again
	return fmt.Sprintf(".points = fiber_points, .waits = 1, .fiber = %s_fiber, .stack_size = %d", k.cName, stack), fmt.Sprintf("THREAD_SIZE(%d, 0, 0)", stack)
}

func (m *module) emitRegions(out *printer, k *function, shared sharedLayout) (schedule, threadSize string) {
	s := k.cut()
	frameSize := alignUp(k.frameSize, k.frameAlign)
	points := make([]string, len(s.points))
	for i, r := range s.regions {
		name := fmt.Sprintf("%s_region%d", k.cName, i)
		signature := fmt.Sprintf("static void %s(struct block *block, u32 point, u32 index, u32 x, u32 x_end, u32 y, u32 z)", name)
		out.line("%s%s;", signature, m.label(k, fmt.Sprint("region.", i)))
		m.open(out, signature)
		shared.declare(out)
		out.line("REGION(%d, %d);", s.savedSize, k.frameAlign)
		out.line("for (; x < x_end; x++, index++) {")
		if len(s.points) > 1 {
			out.line("THREAD(%d);", frameSize)
		} else { // each thread runs to its end, so one frame serves all
			out.line("THREAD(0);")
		}
		emitRegion(out, r, len(s.points) > 1)
		out.line("} }")
		for _, entry := range r.entries {
			points[entry.point] = fmt.Sprintf("{%s, %s}", name, s.waits[entry.point])
		}
	}
	out.line("static const struct point %s_points[] = {%s};", k.cName, strings.Join(points, ", "))
	return fmt.Sprintf(".points = %s_points, .waits = %d", k.cName, min(len(points)-1, 1)), fmt.Sprintf("THREAD_SIZE(%d, %d, %d)", s.savedSize, frameSize, k.frameAlign)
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
		out.line("  goto L%d; }", entry.id)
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

package translate

import (
	"slices"

	"goffload/bundler/cpuimage"
	"goffload/ptx"
	"goffload/ptx/ir"
)

// Device functions serve every kernel, so the shared variables that they name have one offset in the whole
// module. The rest follow, in a layout of each kernel's own, and dynamic shared memory comes last.
type sharedVariables struct {
	common, own  map[*ptx.Variable]int64 // their offsets
	dynamicAlign int64
}

// A SharedLayout is one kernel's.
type SharedLayout struct {
	Parts []SharedPart // the variables that it may use
	Size  int64        // where dynamic shared memory begins
	Used  int64
}

type SharedPart struct {
	*ptx.Variable
	Offset int64
}

// maxShared is far above what a launch accepts, and keeps offsets in 32 bits.
const maxShared = 1 << 30

func isPlaced(v *ptx.Variable) bool { return !v.Extern && v.Err == nil && v.Align <= maxAlign }

// reserved is the shared memory that a GPU sets aside in each block, where cooperative groups keep what tiles of several warps need.
var reserved = &ptx.Variable{Name: "%reserved_smem_offset_1", Space: "shared", Size: 1024, Align: 16}

func (m *Module) reserveShared() { m.scope.names[reserved.Name] = reserved }

// clearReserved begins a kernel that uses it, since the barriers at its start count on zeros.
func (t *translator) clearReserved() {
	if !t.function.Kernel || !slices.ContainsFunc(t.function.reach(), func(f *function) bool { return slices.Contains(f.shared, reserved) }) {
		return
	}
	if t.module.options.Checks != NoChecks {
		t.Line.Site = &ir.Site{How: cpuimage.Reads | cpuimage.Writes}
	}
	start, zero := t.number(t.sharedOffset(reserved), "u64").to("u32"), t.Const(ir.I32, 0)
	t.If(t.index().lt(ir.WarpSize).Value, func() { t.Store(ir.Shared, start.add(t.index().mul(4)).Value, zero) }, nil)
	t.New(ir.Value{Op: ir.Barrier, Type: ir.I32, Imm: ir.WaitBarrier, Args: []*ir.Value{zero, zero, t.Const(ir.Bool, 0)}})
}

func (m *Module) layOutCommonShared() {
	m.shared = sharedVariables{common: map[*ptx.Variable]int64{}, dynamicAlign: 16}
	var end int64
	for _, f := range m.functions {
		for _, v := range f.shared {
			if _, placed := m.shared.common[v]; v.Extern {
				m.shared.dynamicAlign = max(m.shared.dynamicAlign, min(v.Align, maxAlign))
			} else if !f.Kernel && !placed && isPlaced(v) && end+v.Size <= maxShared {
				m.shared.common[v] = m.placeShared(end, v.Align)
				end = m.shared.common[v] + v.Size
			}
		}
	}
}

func (m *Module) layOutShared(kernel *function) (l SharedLayout) {
	reached, seen := kernel.reach(), map[*ptx.Variable]bool{}
	addCommon := func(f *function, counts bool) {
		for _, v := range f.shared {
			if offset, ok := m.shared.common[v]; ok && !seen[v] {
				seen[v], l.Size, l.Parts = true, max(l.Size, offset+v.Size), append(l.Parts, SharedPart{v, offset})
				if counts && v != reserved {
					l.Used += v.Size
				}
			}
		}
	}
	for _, f := range reached {
		addCommon(f, true)
	}
	if len(m.shared.common) > 0 && slices.ContainsFunc(reached, func(f *function) bool { return f.indirect }) {
		for _, f := range m.functions {
			addCommon(f, false)
		}
	}
	m.shared.own = map[*ptx.Variable]int64{}
	for _, v := range kernel.shared {
		if offset := m.placeShared(l.Size, v.Align); !seen[v] && isPlaced(v) && offset+v.Size <= maxShared {
			m.shared.own[v], l.Parts = offset, append(l.Parts, SharedPart{v, offset})
			if l.Size = offset + v.Size; v != reserved {
				l.Used += v.Size
			}
		}
	}
	l.Size = m.placeShared(l.Size, m.shared.dynamicAlign)
	return l
}

// placeShared returns the offset of a variable that follows the given end.
func (m *Module) placeShared(end, align int64) int64 {
	const redZone = 4096
	if m.options.RedZones {
		return alignUp(end+redZone, max(align, 8))
	}
	return alignUp(end, align)
}

func (t *translator) sharedOffset(v *ptx.Variable) *ir.Value {
	if v.Extern {
		return t.Convert(ir.ZExt, ir.I64, t.Read(ir.FieldDynamicOffset))
	}
	offset, ok := t.module.shared.common[v]
	if !ok {
		offset, ok = t.module.shared.own[v]
	}
	if !ok {
		refuse("shared variable %s, whose type, size or alignment is out of range", v.Name)
	}
	return t.Const(ir.I64, offset)
}

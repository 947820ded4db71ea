package lower

import (
	"fmt"
	"slices"
	"strings"

	"goffload/linker/internal/ptx"
)

// A shared is a variable in shared memory. Device functions serve every kernel,
// so those that they use have one offset in the whole module. The rest follow,
// in a layout of each kernel's own, and dynamic shared memory comes last.
type shared struct {
	*ptx.Variable
	cName  string // of a constant that holds its offset
	common bool
	offset int64 // if common
}

func (m *module) sharedVariable(v *ptx.Variable) *shared {
	if m.shared[v] == nil {
		m.shared[v] = &shared{Variable: v, cName: m.cName("shared", v.Name)}
		if v.Extern {
			m.dynamicSharedAlign = max(m.dynamicSharedAlign, min(v.Align, maxAlign))
		}
	}
	return m.shared[v]
}

// maxShared is far above what a launch accepts, and keeps offsets in 32 bits.
const maxShared = 16 << 20

func (t *translator) useShared(s *shared) string {
	if s.Err != nil || s.Size > maxShared || s.Align > maxAlign {
		refuse("shared variable %s, whose type, size or alignment is out of range", s.Name)
	}
	if s.Extern {
		return "(u64)self.dynamic_shared_at"
	}
	if !slices.Contains(t.shared, s) {
		t.shared = append(t.shared, s)
	}
	return "(u64)" + s.cName
}

// layOutCommonShared returns the variables that device functions use.
func (m *module) layOutCommonShared() (common []*shared) {
	var size int64
	for _, f := range m.reached {
		for _, s := range f.shared {
			if !f.Kernel && !s.common {
				s.common, s.offset = true, m.placeShared(size, s.Align)
				size = s.offset + s.Size
				common = append(common, s)
			}
		}
	}
	return common
}

// A sharedLayout is one kernel's.
type sharedLayout struct {
	constants []string // C enumerators for the kernel's own variables
	parts     []string // the offset and size of each variable that it may use
	size      int64    // where dynamic shared memory begins
	used      int64
}

func (m *module) layOutShared(kernel *function, common []*shared) (l sharedLayout) {
	used := map[*shared]bool{}
	seen, indirect := map[*function]bool{kernel: true}, false
	for work := []*function{kernel}; len(work) > 0; work = work[1:] {
		indirect = indirect || work[0].indirect
		for _, s := range work[0].shared {
			used[s] = true
		}
		for _, callee := range work[0].calls {
			if !seen[callee] && len(common) > 0 {
				seen[callee] = true
				work = append(work, callee)
			}
		}
	}
	for _, s := range common {
		if used[s] || indirect {
			l.size, l.parts = s.offset+s.Size, append(l.parts, fmt.Sprintf("{%d, %d}", s.offset, s.Size))
		}
		if used[s] {
			l.used += s.Size
		}
	}
	for _, s := range kernel.shared {
		if !s.common {
			offset := m.placeShared(l.size, s.Align)
			l.parts = append(l.parts, fmt.Sprintf("{%d, %d}", offset, s.Size))
			l.constants = append(l.constants, fmt.Sprintf("%s = %d", s.cName, offset))
			l.size, l.used = offset+s.Size, l.used+s.Size
		}
	}
	l.size = m.placeShared(l.size, m.dynamicSharedAlign)
	return l
}

// placeShared returns the offset of a variable that follows the given one.
func (m *module) placeShared(end, align int64) int64 {
	const redZone = 4096
	if m.AddressSanitizer {
		return alignUp(end+redZone, max(align, 8))
	}
	return alignUp(end, align)
}

func (l sharedLayout) declare(out *printer) {
	if len(l.constants) > 0 {
		out.line("enum { %s };", strings.Join(l.constants, ", "))
	}
}

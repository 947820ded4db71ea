package cpu

// #include "pool.h"
import "C"

import (
	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// managedVariables lie outside any image, since the modules of a library share them.
type managedVariables map[string]ranges.Range

// A managedSlot is an image's initial value of one, and the pointer through which its kernels reach it.
type managedSlot struct {
	name    string
	initial ranges.Range
	pointer *uintptr
}

func (m *module) managedSlots(code []byte) (slots []managedSlot) {
	for _, name := range m.exported(code, cpuimage.ManagedPrefix) {
		pointer, _ := m.find(cpuimage.ManagedPrefix, name) // it is exported
		if address, err := m.find(cpuimage.VariablePrefix, name); err == nil {
			v := libc.At[C.struct_goffload_variable](address)
			slots = append(slots, managedSlot{name, ranges.Of(uintptr(v.address), uint64(v.size)), libc.At[uintptr](pointer)})
		}
	}
	return slots
}

// bind points an image's kernels at the shared copies. The first to need one gives it its initial value.
func (all managedVariables) bind(slots []managedSlot, d *device) error {
	for _, slot := range slots {
		if _, exists := all[slot.name]; !exists {
			const page = 4096 // the most that a variable can be aligned to
			size := slot.initial.Size()
			address := obtain(managedVariable, max(size, 1), page)
			if address == 0 {
				return cu.OutOfMemory
			}
			libc.Copy(address, slot.initial.Start, size)
			all[slot.name] = ranges.Of(address, size)
			(&allocation{kind: managedVariable, device: d}).place(ranges.Of(address, max(size, 1)))
		}
		*slot.pointer = all[slot.name].Start
	}
	return nil
}

// release frees them, unless kernels may still be running.
func (all managedVariables) release(idle bool) {
	for _, r := range all {
		if memory.Delete(r.Start); idle {
			returning(r.Start).run(nil, nil)
		}
	}
}

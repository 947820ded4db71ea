package cpu

// #include "pool.h"
import "C"

import (
	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// A managedVariable lies outside any image, since all the devices that load one share it.
type managedVariable struct {
	managedKey
	address uintptr
	size    uint64
	device  *cpu // the first to load it
	users   int
}

type managedKey struct {
	origin *byte // the program's copy of the image
	name   string
}

var (
	managedByKey     = map[managedKey]*managedVariable{}
	managedVariables ranges.Map[*managedVariable]
)

// shareManaged points the image's kernels at the shared copies. The first to need one gives it its initial value.
// It is called with state held, as is releaseManaged.
func (m *module) shareManaged(key managedKey, own *C.struct_goffload_variable, pointer *uintptr) error {
	v := managedByKey[key]
	if v == nil {
		const page = 4096 // the most that a variable can be aligned to
		v = &managedVariable{managedKey: key, size: uint64(own.size), device: m.device}
		if v.address = libc.Alloc(max(v.size, 1), page); v.address == 0 {
			return device.OutOfMemory
		}
		libc.Copy(v.address, uintptr(own.address), v.size)
		managedByKey[key] = v
		managedVariables.Insert(ranges.Of(v.address, max(v.size, 1)), v)
	}
	v.users++
	m.managed[key.name], *pointer = v, v.address
	return nil
}

func (m *module) HasManaged() bool { return len(m.managed) > 0 }

func (m *module) bindManaged(image device.Image) error {
	for _, name := range image.Variables {
		pointer, err := m.find(cpuimage.ManagedPrefix, name)
		if err != nil || m.managed[name] != nil {
			continue
		}
		own, err := m.find(cpuimage.VariablePrefix, name)
		if err != nil {
			return err
		}
		state.Lock()
		err = m.shareManaged(managedKey{&image.Fatbinary[0], name}, libc.At[C.struct_goffload_variable](own), libc.At[uintptr](pointer))
		state.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// releaseManaged frees those that no other device has, unless kernels may still be running.
func (m *module) releaseManaged(idle bool) {
	for _, v := range m.managed {
		if v.users--; v.users > 0 {
			continue
		}
		delete(managedByKey, v.managedKey)
		if managedVariables.Delete(v.address); idle {
			libc.Free(v.address)
		}
	}
}

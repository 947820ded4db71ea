package cpu

// #include "pool.h"
import "C"

import (
	"sync"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
	"goffload/runtime/internal/ranges"
)

// A module is a shared object: a lowered image, or a native one if sm is zero.
type module struct {
	device  *cpu
	library libc.Library
	extent  ranges.Range
	sm      int
	managed map[string]*managedVariable
	info    *C.struct_goffload_module // nil in version 1

	// For a module whose kernels are lowered as they are needed.
	lowering sync.Mutex
	source   *lowering.Source
	kernels  map[string]libc.Library
}

var modules ranges.Map[*module]

func (d *cpu) Load(image device.Image) (_ device.Module, err error) {
	m, code := &module{device: d, managed: map[string]*managedVariable{}, kernels: map[string]libc.Library{}}, image.Bare
	var entry *cpuimage.Entry
	if !isNative(code) {
		if entry, m.source, err = lowered(image); err != nil {
			return nil, err
		}
		code, m.sm = entry.Image, entry.SM
	}
	if m.library, err = open(code); err != nil {
		return nil, err
	}
	if m.extent = m.library.Extent(); entry != nil && entry.Revision > 0 {
		m.info = description(m.library)
	}
	state.Lock()
	modules.Insert(m.extent, m)
	state.Unlock()
	if err := m.bindManaged(image); err != nil {
		m.Unload()
		return nil, err
	}
	return m, nil
}

// Unload leaves the code in place if it cannot wait for it, as when a callback calls exit.
func (m *module) Unload() {
	state.Lock()
	err := m.device.drain()
	modules.Delete(m.extent.Start)
	m.releaseManaged(err == nil)
	state.Unlock()
	if err == nil {
		for _, library := range m.kernels {
			library.Close()
		}
		m.library.Close()
	}
}

// find returns the address of a symbol, or of its descriptor in a lowered image.
func (m *module) find(prefix, name string) (uintptr, error) {
	if m.sm != 0 {
		name = prefix + name
	}
	// A lookup also searches the libraries that the image needs.
	if address := m.library.Symbol(name); m.extent.Contains(ranges.Of(address, 1)) {
		return address, nil
	}
	return 0, device.NotFound
}

func (m *module) Kernel(name string) (device.Kernel, error) {
	address, err := m.find(cpuimage.KernelPrefix, name)
	if m.info != nil && m.info.kernels_apart != nil {
		address, err = m.lowerKernel(name)
	}
	switch {
	case err != nil:
		return nil, err
	case m.sm == 0:
		return nativeKernel(address), nil
	}
	return newLoweredKernel(m, name, libc.At[C.struct_goffload_kernel](address)), nil
}

// Variable gives no size for a native image, whose host knows it.
func (m *module) Variable(name string) (uintptr, uint64, error) {
	if v := m.managed[name]; v != nil {
		return v.address, v.size, nil
	}
	address, err := m.find(cpuimage.VariablePrefix, name)
	if err != nil || m.sm == 0 {
		return address, 0, err
	}
	v := libc.At[C.struct_goffload_variable](address)
	return uintptr(v.address), uint64(v.size), nil
}

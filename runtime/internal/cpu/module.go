package cpu

// #include "pool.h"
import "C"

import (
	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
)

// A module is a shared object: a lowered image, or a native one if sm is zero.
type module struct {
	device  *cpu
	library libc.Library
	sm      int
}

func (d *cpu) Load(image device.Image) (device.Module, error) {
	m, code := &module{device: d}, image.Native
	if image.Fatbinary != nil {
		entries, _, err := fatbin.Decode(image.Fatbinary)
		if err != nil {
			return nil, device.InvalidImage.Explain("%v", err)
		}
		entry, err := cpuimage.Find(entries)
		if err != nil {
			return nil, device.InvalidImage.Explain("%v", err)
		}
		if entry == nil {
			if entry, err = lowering.Image(entries, image.Linker); err != nil {
				return nil, device.NoImageForDevice.Explain("it has no CPU image, and %v; rebuild with --offload-arch=cpu as well", err)
			}
		}
		code, m.sm = entry.Image, entry.SM
	}
	var err error
	if m.library, err = libc.OpenImage(code); err != nil {
		return nil, device.InvalidImage.Explain("cannot load its CPU image: %v", err)
	}
	if libc.Tracing() {
		libc.Report("load a CPU image of %d bytes", len(code))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.modules[m] = true
	return m, nil
}

func (m *module) Unload() {
	m.device.mu.Lock()
	delete(m.device.modules, m)
	m.device.mu.Unlock()
	m.library.Close()
}

// find returns the address of a symbol, or of its descriptor in a lowered image.
func (m *module) find(prefix, name string) (uintptr, error) {
	if m.sm != 0 {
		name = prefix + name
	}
	// A lookup also searches the libraries that the image needs.
	if address := m.library.Symbol(name); address != 0 && m.library.Contains(address) {
		return address, nil
	}
	return 0, device.NotFound
}

func (m *module) Kernel(name string) (device.Kernel, error) {
	address, err := m.find(cpuimage.KernelPrefix, name)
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
	address, err := m.find(cpuimage.VariablePrefix, name)
	if err != nil || m.sm == 0 {
		return address, 0, err
	}
	v := libc.At[C.struct_goffload_variable](address)
	return uintptr(v.address), uint64(v.size), nil
}

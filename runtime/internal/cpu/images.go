package cpu

// #include "pool.h"
import "C"

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
)

// level returns that of x86-64 whose code is to run.
var level = sync.OnceValue(func() int {
	own := int(C.goffload_level())
	if text := libc.Getenv("GOFFLOAD_CPU_LEVEL"); slices.Contains([]string{"1", "2", "3", "4"}, text) {
		return min(own, int(text[0]-'0'))
	} else if text != "" {
		libc.Report("GOFFLOAD_CPU_LEVEL is %q, and is ignored; set it to a number from 1 to 4", text)
	}
	return own
})

func isELF(code []byte) bool { return bytes.HasPrefix(code, []byte("\x7fELF")) }

func isNative(code []byte) bool {
	const machine, x86 = 18, 62 // e_machine and EM_X86_64
	return isELF(code) && len(code) > machine && code[machine] == x86
}

// lowered returns the CPU image of anything but a native one, and the PTX for any kernels that it lacks.
func lowered(image device.Image) (entry *cpuimage.Entry, source *lowering.Source, err error) {
	if isELF(image.Bare) {
		return nil, nil, device.NoImageForDevice.Explain("it is a GPU's machine code, and the CPU runs only PTX")
	}
	if image.Bare != nil {
		if entry, err = lowering.NewSource(bytes.TrimRight(image.Bare, "\x00"), level()).Whole(); err != nil {
			return nil, nil, device.NoImageForDevice.Explain("its PTX has no CPU image, and %v", err)
		}
		return entry, nil, nil
	}
	entries, _, err := fatbin.Decode(image.Fatbinary)
	var own *cpuimage.Entry
	if err == nil {
		own, err = cpuimage.Find(entries)
	}
	switch hasImage := own != nil && own.Image != nil; {
	case err != nil:
		return nil, nil, device.InvalidImage.Explain("%v", err)
	case hasImage && own.Revision >= cpuimage.Revision:
		return own, nil, nil
	default:
		source = lowering.NewSource(lowering.PTX(image.Fatbinary), level())
		if entry, err = source.Module(); err == nil {
			return entry, source, nil
		} else if hasImage { // it is older than it could be
			return own, nil, nil
		}
		return nil, nil, device.NoImageForDevice.Explain("it has no CPU image, and %v; rebuild with --offload-arch=cpu as well", err)
	}
}

func open(code []byte) (libc.Library, error) {
	library, err := libc.OpenImage(code)
	if err != nil {
		return library, device.InvalidImage.Explain("cannot load its CPU image: %v", err)
	}
	if libc.Tracing() {
		libc.Report("load a CPU image of %d bytes", len(code))
	}
	return library, nil
}

// description returns that of an image of version 2.
func description(library libc.Library) *C.struct_goffload_module {
	return libc.At[C.struct_goffload_module](library.Symbol(cpuimage.ModuleSymbol))
}

// lowerKernel returns the address of a kernel's descriptor, in a module whose kernels have an image each.
func (m *module) lowerKernel(name string) (uintptr, error) {
	m.lowering.Lock()
	defer m.lowering.Unlock()
	library, loaded := m.kernels[name]
	if !loaded {
		if !slices.Contains(strings.Fields(C.GoString(m.info.kernels_apart)), name) {
			return 0, device.NotFound
		}
		entry, err := m.source.Kernel(name)
		if err != nil {
			return 0, device.NoImageForDevice.Explain("it has no CPU image, and %v; rebuild with --offload-arch=cpu as well", err)
		}
		if library, err = open(entry.Image); err != nil {
			return 0, err
		}
		description(library).symbols, m.kernels[name] = m.info.symbols, library
	}
	return library.Symbol(cpuimage.KernelPrefix + name), nil
}

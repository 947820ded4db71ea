package cpu

import (
	"bytes"
	"cmp"
	"slices"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

// A library is an image that has a module in each context that uses it.
type library struct {
	named
	image   []byte
	modules map[*context]*module
	managed managedVariables
	kernels map[string]*libraryKernel
}

// A libraryKernel stands for a kernel of each of those.
type libraryKernel struct {
	named
	library *library
	name    string
}

func libraryCalls() abi.Calls {
	return abi.Calls{
		"cuLibraryLoadData": func(out *uintptr, image *byte, _, _ uintptr, _ uint32, options cu.Optional[cu.LibraryOption], _ cu.Optional[uintptr], count uint32) error {
			if options.Pointer != nil && slices.Contains(unsafe.Slice(options.Pointer, count), cu.ImageIsPreserved) {
				return loadLibrary(out, imageAt(image))
			}
			return loadLibrary(out, bytes.Clone(imageAt(image)))
		},
		"cuLibraryLoadFromFile": func(out *uintptr, path, _, _ uintptr, _ uint32, _, _ uintptr, _ uint32) error {
			return withFile(path, out, func(out *uintptr, image *byte) error { return loadLibrary(out, imageAt(image)) })
		},
		"cuLibraryUnload": (*library).unload,
		"cuLibraryGetModule": func(c *context, out *uintptr, l *library) error {
			return l.in(c, func(m *module) error { return give(out, m.handle) })
		},
		"cuLibraryGetGlobal": func(c *context, address cu.Optional[uintptr], size cu.Optional[uint64], l *library, name *byte) error {
			return l.in(c, func(m *module) error { return giveVariable(address, size, m, name) })
		},
		"cuLibraryGetManaged": func(address cu.Optional[uintptr], size cu.Optional[uint64], l *library, name *byte) error {
			return l.inAny(func(m *module) error {
				if _, isManaged := m.managed[textAt(name)]; !isManaged {
					return cu.NotFound
				}
				return giveVariable(address, size, m, name)
			})
		},
		"cuLibraryGetKernel": func(out *uintptr, l *library, name *byte) error { return l.giveKernel(out, textAt(name)) },
		"cuLibraryGetKernelCount": func(out *uint32, l *library) error {
			return l.inAny(func(m *module) error { return give(out, uint32(len(m.kernelNames))) })
		},
		"cuLibraryEnumerateKernels": func(out *uintptr, count uint32, l *library) error {
			return l.inAny(func(m *module) (err error) {
				for i, name := range m.kernelNames[:min(int(count), len(m.kernelNames))] {
					err = cmp.Or(err, l.giveKernel(&unsafe.Slice(out, count)[i], name))
				}
				return err
			})
		},

		"cuKernelGetLibrary": func(out *uintptr, k *libraryKernel) error { return give(out, k.library.handle) },
		"cuKernelGetFunction": func(c *context, out *uintptr, k *libraryKernel) error {
			return k.in(c, func(f *kernel) error { return give(out, f.handle) })
		},
		"cuKernelGetName": func(out *uintptr, k *libraryKernel) error {
			return k.in(anyContext(), func(f *kernel) error { return f.giveName(out) })
		},
		"cuKernelGetParamInfo": func(k *libraryKernel, index uint64, offset *uint64, size cu.Optional[uint64]) error {
			return k.in(anyContext(), func(f *kernel) error { return f.describeParameter(index, offset, size) })
		},
		"cuKernelGetAttribute": func(out *int32, a cu.KernelAttribute, k *libraryKernel, d *device) error {
			return k.in(d.context(), func(f *kernel) error { return kernelAttribute(out, a, f) })
		},
		"cuKernelSetAttribute": func(a cu.KernelAttribute, value int32, k *libraryKernel, d *device) error {
			return k.in(d.context(), func(f *kernel) error { return f.setAttribute(a, value) })
		},
		"cuKernelSetCacheConfig": func(_ *libraryKernel, config uint32, _ *device) error { return require(config <= lastCacheConfig) },
	}
}

// anyContext is for a call that needs none of the program.
func anyContext() *context {
	c, _ := findContext(0)
	return cmp.Or(c.context, devices[0].primary)
}

// context returns the thread's if that is on the device, and else the primary one.
func (d *device) context() *context {
	if c := anyContext(); c.device == d {
		return c
	}
	return d.primary
}

func loadLibrary(out *uintptr, image []byte) error {
	l := &library{image: image, modules: map[*context]*module{}, managed: managedVariables{}, kernels: map[string]*libraryKernel{}}
	return locked(func() error { return l.inAny(func(*module) error { return give(out, l.register(l)) }) })
}

func (l *library) in(c *context, use func(*module) error) error {
	if l.modules[c] == nil {
		m, err := c.load(l.image, l)
		if err != nil {
			return err
		}
		if first := l.modules[c]; first != nil { // another thread was quicker
			_ = m.destroy() // it never fails
			m = first
		}
		l.modules[c] = m
	}
	return use(l.modules[c])
}

func (l *library) inAny(use func(*module) error) error { return l.in(anyContext(), use) }

func (k *libraryKernel) in(c *context, use func(*kernel) error) error {
	return k.library.in(c, func(m *module) error {
		f, err := m.kernel(k.name)
		if err != nil {
			return err
		}
		return use(f)
	})
}

func (l *library) giveKernel(out *uintptr, name string) error {
	k := &libraryKernel{library: l, name: name}
	return k.in(anyContext(), func(*kernel) error {
		if l.kernels[name] == nil {
			l.kernels[name] = k
			k.register(k)
		}
		return give(out, l.kernels[name].handle)
	})
}

func (l *library) unload() error {
	err, idle := l.unregister(), anyContext().drainWith() == nil
	for _, k := range l.kernels {
		err = cmp.Or(err, k.unregister())
	}
	for _, m := range l.modules {
		err = cmp.Or(err, m.destroy())
	}
	l.managed.release(idle)
	return err
}

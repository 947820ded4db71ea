package cpu

// #include "pool.h"
import "C"

import (
	"bytes"
	"cmp"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
	"goffload/runtime/internal/ranges"
)

// A module is a shared object: a lowered image, or a native one if sm is zero.
type module struct {
	inContext
	object      libc.Library
	extent      ranges.Range
	sm          int
	info        *C.struct_goffload_module // nil in version 1
	kernelNames []string
	managed     managedVariables
	library     *library    // that it is part of, if any
	unloaded    atomic.Bool // a graph may still have one of its kernels

	isChecked bool

	kernels map[string]*kernel

	// For a module whose kernels are lowered as they are needed.
	lowering sync.Mutex
	source   *lowering.Source
	lazy     map[string]*lazyKernel
	parts    []libc.Library
}

// jitOptions are those of a load or a link. The CPU's compiler takes none, but some ask for its messages.
type jitOptions struct {
	keys   []cu.JITOption
	values []uintptr
}

func optionsAt(count uint32, keys cu.Optional[cu.JITOption], values cu.Optional[uintptr]) (o jitOptions) {
	if keys.Pointer != nil && values.Pointer != nil {
		o = jitOptions{unsafe.Slice(keys.Pointer, count), unsafe.Slice(values.Pointer, count)}
	}
	return o
}

// answer writes the logs, and passes the error on.
func (o jitOptions) answer(err error) error {
	at := map[cu.JITOption]*uintptr{}
	for i, key := range o.keys {
		at[key] = &o.values[i]
	}
	texts := map[cu.JITOption]string{cu.JITInfoLog: "", cu.JITErrorLog: ""}
	if err != nil {
		texts[cu.JITErrorLog] = err.Error()
	}
	for key, text := range texts {
		if buffer, size := at[key], at[key+1]; buffer != nil && size != nil && *buffer != 0 && giveText(libc.At[byte](*buffer), int32(*size), text) == nil {
			*size = uintptr(len(libc.String(*buffer)))
		}
	}
	cu.Some(at[cu.JITWallTime]).Set(0)
	return err
}

func moduleCalls() abi.Calls {
	return abi.Calls{
		"cuModuleLoad":                           func(out *uintptr, path uintptr) error { return withFile(path, out, loadInCurrent) },
		"cuModuleLoadData cuModuleLoadFatBinary": loadInCurrent,
		"cuModuleLoadDataEx": func(out *uintptr, image *byte, count uint32, keys cu.Optional[cu.JITOption], values cu.Optional[uintptr]) error {
			return optionsAt(count, keys, values).answer(loadInCurrent(out, image))
		},
		"cuModuleUnload": func(m *module) error {
			if m.library != nil {
				return cu.NotPermitted
			}
			return m.destroy()
		},
		"cuModuleGetFunction":      giveKernel,
		"cuModuleGetGlobal_v2":     giveVariable,
		"cuModuleGetFunctionCount": func(out *uint32, m *module) error { return give(out, uint32(len(m.kernelNames))) },
		"cuModuleEnumerateFunctions": func(out *uintptr, count uint32, m *module) (err error) {
			for i, name := range m.kernelNames[:min(int(count), len(m.kernelNames))] {
				err = cmp.Or(err, giveKernel(&unsafe.Slice(out, count)[i], m, libc.CString(name)))
			}
			return err
		},
		"cuModuleGetLoadingMode": func(out *int32) error { return give(out, 2) }, // it is lazy
	}
}

func withFile(path uintptr, out *uintptr, load func(*uintptr, *byte) error) error {
	data, err := os.ReadFile(libc.String(path))
	if err != nil {
		return cu.FileNotFound
	}
	size := len(data)
	if data = append(data, make([]byte, elfHeaderSize)...); binarySize(data) > size {
		return cu.InvalidImage.Explain("%s is cut short", libc.String(path))
	}
	return load(out, &data[0])
}

func loadInCurrent(out *uintptr, image *byte) error {
	return inCurrent(func(c *context) error {
		m, err := c.load(imageAt(image), nil)
		if err != nil {
			return err
		}
		return give(out, m.handle)
	})
}

// load, like the functions that find a symbol, lets go of state for a while.
func (c *context) load(image []byte, l *library) (m *module, err error) {
	m = &module{inContext: inContext{context: c}, library: l, managed: managedVariables{}, kernels: map[string]*kernel{}, lazy: map[string]*lazyKernel{}}
	var own []managedSlot
	if unlocked(func() { own, err = m.open(image) }); err != nil {
		return nil, err
	}
	if l != nil {
		m.managed = l.managed
	}
	(&allocation{kind: variable, device: c.device, context: c}).place(m.extent)
	m.register(m)
	if err := m.managed.bind(own, c.device); err != nil {
		return nil, cmp.Or(err, m.destroy())
	}
	return m, nil
}

func (m *module) open(code []byte) (own []managedSlot, err error) {
	var entry *cpuimage.Entry
	if !isNative(code) {
		if entry, m.source, err = lowered(code); err != nil {
			return nil, err
		}
		code, m.sm = entry.Image, entry.SM
	}
	if m.object, err = open(code); err != nil {
		return nil, err
	}
	if m.extent = m.object.Extent(); check.On() {
		m.admit(code)
	}
	if entry == nil {
		return nil, nil
	}
	if entry.Revision > 0 {
		m.info = description(m.object)
	}
	if m.kernelNames = m.exported(code, cpuimage.KernelPrefix); m.info != nil && m.info.kernels_apart != nil {
		m.kernelNames = kernelsApart(m.info)
	}
	return m.managedSlots(code), nil
}

// exported returns the names that follow a prefix among an image's symbols.
func (m *module) exported(code []byte, prefix string) (names []string) {
	seen := map[string]bool{}
	for _, rest := range bytes.Split(code, []byte("\x00"+prefix))[1:] {
		name, _, _ := bytes.Cut(rest, []byte{0})
		if _, err := m.find(prefix, string(name)); err == nil && !seen[string(name)] {
			seen[string(name)], names = true, append(names, string(name))
		}
	}
	return names
}

// destroy leaves the code in place if it cannot wait for it, as when a callback calls exit.
func (m *module) destroy() error {
	idle := m.context.drainWith() == nil
	if objects[m.handle] == nil {
		return nil
	}
	holder(m.extent.Start).remove()
	m.unloaded.Store(true)
	for _, k := range m.kernels {
		_ = k.unregister() // it never fails
	}
	if _ = m.unregister(); m.library == nil {
		m.managed.release(idle)
	} else {
		delete(m.library.modules, m.context)
	}
	if idle && !m.isChecked { // reports may still name its lines
		unlocked(func() {
			for _, part := range m.parts {
				part.Close()
			}
			m.object.Close()
		})
	}
	return nil
}

// find returns the address of a symbol, or of its descriptor in a lowered image. It is called without state.
func (m *module) find(prefix, name string) (uintptr, error) {
	if m.sm != 0 {
		name = prefix + name
	}
	// A lookup also searches the libraries that the image needs.
	if address := m.object.Symbol(name); m.extent.Contains(ranges.Of(address, 1)) {
		return address, nil
	}
	return 0, cu.NotFound
}

func textAt(text *byte) string { return libc.String(uintptr(unsafe.Pointer(text))) }

func giveKernel(out *uintptr, m *module, name *byte) error {
	k, err := m.kernel(textAt(name))
	if err != nil {
		return err
	}
	return give(out, k.handle)
}

func (m *module) kernel(name string) (_ *kernel, err error) {
	if k := m.kernels[name]; k != nil {
		return k, nil
	}
	var address uintptr
	var lazy *lazyKernel
	unlocked(func() {
		if m.info == nil || m.info.kernels_apart == nil {
			address, err = m.find(cpuimage.KernelPrefix, name)
			return
		}
		lazy, err = m.lowerKernel(name)
		if err == nil {
			address = uintptr(unsafe.Pointer(lazy.first))
		}
	})
	if err == nil && m.kernels[name] == nil {
		m.kernels[name] = newKernel(m, name, address)
		m.kernels[name].lazy = lazy
	}
	return m.kernels[name], err
}

// giveVariable gives no size for a native image, whose host knows it.
func giveVariable(address cu.Optional[uintptr], size cu.Optional[uint64], m *module, text *byte) (err error) {
	name := textAt(text)
	r, isManaged := m.managed[name]
	if !isManaged {
		if unlocked(func() { r, err = m.variable(name) }); err != nil {
			return err
		}
	}
	address.Set(r.Start)
	size.Set(r.Size())
	return nil
}

func (m *module) variable(name string) (ranges.Range, error) {
	address, err := m.find(cpuimage.VariablePrefix, name)
	if err != nil || m.sm == 0 {
		return ranges.Of(address, 0), err
	}
	v := libc.At[C.struct_goffload_variable](address)
	return ranges.Of(uintptr(v.address), uint64(v.size)), nil
}

package omp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"goffload/bundler/offload"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// A descriptor is what an executable or a shared library registers.
type descriptor struct {
	imageCount int32
	images     uintptr
	entries    ranges.Range
}

type imageRecord struct {
	bytes ranges.Range
	_     ranges.Range // the descriptor's entries again
}

// An entry is a target region or a global variable.
type entry struct {
	host, name uintptr
	size       uint64 // zero for a region
	flags      uint32
	data       uint64
}

const (
	indirectEntry = 8
	requiresEntry = 16

	requiresUnifiedMemory = 8 // in the data of a requiresEntry
)

// readEntries understands both layouts. Clang 19's begins with the address;
// later ones begin with a zero, the version 1 and a small kind.
func readEntries(table ranges.Range) (entries []entry) {
	type old struct {
		host, name  uintptr
		size        uint64
		flags, data uint32
	}
	type versioned struct {
		reserved      uint64
		version, kind uint16
		flags         uint32
		host, name    uintptr
		size, data    uint64
		_             uintptr
	}
	for at := table.Start; at < table.End; {
		if e := libc.At[versioned](at); e.reserved == 0 && e.version == 1 && e.kind < 16 {
			if e.kind == uint16(offload.OpenMP) {
				entries = append(entries, entry{e.host, e.name, e.size, e.flags, e.data})
			}
			at += unsafe.Sizeof(versioned{})
			continue
		}
		e := libc.At[old](at)
		entries = append(entries, entry{e.host, e.name, e.size, e.flags, uint64(e.data)})
		at += unsafe.Sizeof(old{})
	}
	return entries
}

var registry struct {
	sync.Mutex
	descriptors []uintptr
	generation  int
	users       []*target
}

// AddLibrary registers a descriptor. It is not read until a device is used.
func AddLibrary(address uintptr) {
	registry.Lock()
	defer registry.Unlock()
	registry.descriptors = append(registry.descriptors, address)
	registry.generation++
}

// RemoveLibrary forgets a descriptor, and unloads what came from it.
func RemoveLibrary(address uintptr) {
	registry.Lock()
	registry.descriptors = slices.DeleteFunc(registry.descriptors, func(d uintptr) bool { return d == address })
	users := registry.users
	registry.Unlock()
	for _, t := range users {
		t.unload(address)
	}
}

// containers returns the images that the descriptor's library holds.
func (d *descriptor) containers() (images []offload.Container, err error) {
	for _, r := range libc.Slice[imageRecord](d.images, int(d.imageCount)) {
		c, _, err := offload.Decode(libc.Slice[byte](r.bytes.Start, int(r.bytes.Size())))
		if images = append(images, c); err != nil {
			return nil, fmt.Errorf("an OpenMP image is damaged: %w", err)
		}
	}
	return images, nil
}

func registeredImages() (libraries [][]offload.Container, err error) {
	registry.Lock()
	defer registry.Unlock()
	for _, address := range registry.descriptors {
		images, err := libc.At[descriptor](address).containers()
		if libraries = append(libraries, images); err != nil {
			return nil, err
		}
	}
	return libraries, nil
}

// An image is a module and the entries bound to it, by descriptor. A program
// made by two clangs registers the same images with two entry tables.
type image struct {
	*device.Module
	code        []byte
	forGPU      bool // even if the CPU runs it
	entries     map[uintptr][]entry
	allocations []uintptr
	destroyed   atomic.Bool // its destructors have run
	// keepPointers names the regions that were compiled for OpenMP 5.2 or later.
	keepPointers map[string]bool
}

type region struct {
	device.Kernel
	name string

	*image

	// These are for a GPU.
	environment kernelEnvironment
	maxThreads  int
}

func (t *target) loadLibraries() error {
	registry.Lock()
	if t.upToDate == registry.generation {
		registry.Unlock()
		return nil
	}
	first := !slices.Contains(registry.users, t)
	if first {
		registry.users = append(registry.users, t)
	}
	descriptors := slices.Clone(registry.descriptors)
	t.upToDate = registry.generation
	registry.Unlock()

	if first {
		if err := t.configure(); err != nil {
			return err
		}
	}
	for _, address := range descriptors {
		if err := t.loadLibrary(address); err != nil {
			return err
		}
	}
	return t.publishIndirect()
}

func (t *target) loadLibrary(address uintptr) error {
	d := libc.At[descriptor](address)
	key := libc.At[imageRecord](d.images).bytes.Start
	m, loaded := t.loaded[key]
	if !loaded {
		var err error
		if m, err = t.load(d); err != nil {
			return fmt.Errorf("cannot load the OpenMP image of a library: %w", err)
		}
		t.loaded[key] = m
	}
	if _, bound := m.entries[address]; bound {
		return nil
	}
	m.entries[address] = readEntries(d.entries)
	if slices.ContainsFunc(m.entries[address], func(e entry) bool { return e.flags&requiresEntry != 0 && e.data&requiresUnifiedMemory != 0 }) {
		if reaches, _ := t.Attribute(cu.PageableMemoryAccess); t.IsGPU && reaches == 0 {
			return errors.New("the program requires unified_shared_memory, and this GPU cannot reach the host's memory; " +
				"build with --offload-arch=cpu, and run with GOFFLOAD_DEVICE=cpu")
		}
		t.data.unified = true
		check.ReachesHost.Store(true)
	}
	for _, e := range m.entries[address] {
		if err := t.bind(m, e); err != nil {
			return err
		}
	}
	if m.forGPU && !loaded {
		return t.startImage(m)
	}
	return nil
}

func (t *target) load(d *descriptor) (*image, error) {
	images, err := d.containers()
	if err != nil {
		return nil, err
	}
	chosen, err := t.pick(images)
	if err != nil {
		return nil, err
	}
	forGPU := !isNative(chosen)
	if libc.Tracing() && forGPU {
		libc.Report("load the image for %s on device %d", chosen.Strings[offload.KeyArch], t.number)
	}
	module, err := t.Load(device.Image{Bare: chosen.Image})
	m := &image{Module: module, code: chosen.Image, forGPU: forGPU, entries: map[uintptr][]entry{}, keepPointers: map[string]bool{}}
	for name := range strings.FieldsSeq(chosen.Strings[offload.KeyKeepPointers]) {
		m.keepPointers[name] = true
	}
	return m, err
}

func (t *target) bind(m *image, e entry) error {
	name := libc.String(e.name)
	switch {
	case e.flags&requiresEntry != 0:
	case e.flags&indirectEntry != 0: // its name is that of a pointer to the device's function
		var function uintptr
		if err := loadVariable(t.Device, m.Module, name, &function); err != nil {
			return fmt.Errorf("the device's image does not hold the indirect function %s", name)
		}
		t.data.indirect[e.host] = function
	case e.size == 0:
		// A region that the image lacks is an error only when it is run.
		if k, err := m.Kernel(name); err == nil {
			if t.kernels[e.host] = (&region{Kernel: k, name: name, image: m}); m.forGPU {
				return t.describeRegion(m, t.kernels[e.host])
			}
		}
	default:
		address, _, err := m.Variable(name)
		if err != nil {
			return fmt.Errorf("variable %s is declared target, but the device's image does not export it", name)
		}
		t.data.declare(ranges.Of(e.host, e.size), address)
		if t.data.unified && strings.HasSuffix(name, "_decl_tgt_ref_ptr") { // the device uses the host's variable, through this
			return t.Copy(address, e.host, e.size, device.HostToDevice, cu.Blocking)
		}
	}
	return nil
}

func (t *target) unload(descriptor uintptr) {
	var unused []*image
	t.mu.Lock()
	for start, m := range t.loaded {
		for _, e := range m.entries[descriptor] {
			delete(t.kernels, e.host)
			delete(t.data.indirect, e.host)
			t.data.table.Delete(e.host)
		}
		if delete(m.entries, descriptor); len(m.entries) == 0 {
			delete(t.loaded, start)
			unused = append(unused, m)
		}
	}
	_ = t.publishIndirect() // only a failed device refuses, and that runs nothing more
	t.mu.Unlock()
	for _, m := range unused { // its destructors may call the runtime
		t.finishImage(m)
		for _, allocation := range m.allocations {
			_ = free(t.Device, device.Global, allocation)
		}
		m.Unload()
	}
}

package omp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"goffload/bundler/offload"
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

// An image is a module and the entries bound to it, by descriptor. A program
// made by two clangs registers the same images with two entry tables.
type image struct {
	device.Module
	entries map[uintptr][]entry
}

type region struct {
	device.Kernel
	name string
}

func (t *target) loadLibraries() error {
	registry.Lock()
	if t.upToDate == registry.generation {
		registry.Unlock()
		return nil
	}
	if !slices.Contains(registry.users, t) {
		registry.users = append(registry.users, t)
	}
	descriptors := slices.Clone(registry.descriptors)
	t.upToDate = registry.generation
	registry.Unlock()

	for _, address := range descriptors {
		d := libc.At[descriptor](address)
		m, err := t.load(libc.Slice[imageRecord](d.images, int(d.imageCount)))
		if err != nil {
			return err
		}
		if _, bound := m.entries[address]; bound {
			continue
		}
		m.entries[address] = readEntries(d.entries)
		for _, e := range m.entries[address] {
			if err := t.bind(m, e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *target) load(records []imageRecord) (*image, error) {
	var held []string
	for _, r := range records {
		if m := t.loaded[r.bytes.Start]; m != nil {
			return m, nil
		}
		c, _, err := offload.Decode(libc.Slice[byte](r.bytes.Start, int(r.bytes.Size())))
		if err != nil {
			return nil, fmt.Errorf("an OpenMP image is damaged: %w", err)
		}
		if !strings.HasPrefix(c.Strings[offload.KeyTriple], "x86_64") {
			held = append(held, c.Strings[offload.KeyArch])
			continue
		}
		module, err := t.Load(device.Image{Native: c.Image})
		if err != nil {
			return nil, fmt.Errorf("OpenMP: %w", err)
		}
		t.loaded[r.bytes.Start] = &image{module, map[uintptr][]entry{}}
		return t.loaded[r.bytes.Start], nil
	}
	return nil, fmt.Errorf("the program has OpenMP images for %s, and goffload's runtime runs those for the CPU device only; "+
		"rebuild with --offload-arch=cpu, or link with --goffload-runtime=vendor", strings.Join(held, ", "))
}

func (t *target) bind(m *image, e entry) error {
	name := libc.String(e.name)
	switch {
	case e.flags&requiresEntry != 0:
		if e.data&requiresUnifiedMemory != 0 {
			return errors.New("goffload's runtime does not support requires unified_shared_memory; link with --goffload-runtime=vendor")
		}
	case e.flags&indirectEntry != 0:
		// A host function is callable on this device as it is.
	case e.size == 0:
		// A region that the image lacks is an error only when it is run.
		if k, err := m.Kernel(name); err == nil {
			t.kernels[e.host] = region{k, name}
		}
	default:
		address, _, err := m.Variable(name)
		if err != nil {
			return fmt.Errorf("variable %s is declared target, but the device's image does not export it", name)
		}
		t.data.declare(ranges.Of(e.host, e.size), address)
	}
	return nil
}

func (t *target) unload(descriptor uintptr) {
	var unused []*image
	t.mu.Lock()
	for start, m := range t.loaded {
		for _, e := range m.entries[descriptor] {
			delete(t.kernels, e.host)
			t.data.table.Delete(e.host)
		}
		if delete(m.entries, descriptor); len(m.entries) == 0 {
			delete(t.loaded, start)
			unused = append(unused, m)
		}
	}
	t.mu.Unlock()
	for _, m := range unused { // its destructors may call the runtime
		m.Unload()
	}
}

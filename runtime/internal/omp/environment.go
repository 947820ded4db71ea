package omp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// An environment is what is mapped on one device. It follows OpenMP 5.1: a
// construct changes a reference count once, however many of its items share
// the storage.
type environment struct {
	device    *device.Device
	table     ranges.Map[*mapping]
	indirect  map[uintptr]uintptr // the device's functions, by the host's
	construct uint64              // counts them
	where     location            // of the present one
	sent      bool                // a copy to the device has been started
	// unified memory is shared with the host, and mapped only under the close modifier.
	unified bool
	// keepsPointers lets regions reach memory that is not mapped.
	keepsPointers bool
	// owns tells the CPU device's memory from the host's. A GPU's hardware does that.
	owns func(address uintptr) bool
}

// A mapping is host memory and its counterpart on the device.
type mapping struct {
	host       ranges.Range
	name       uintptr  // clang's text for the item that made it
	where      location // and for the construct
	address    uintptr
	allocation uintptr // zero for a declare target variable, which is never unmapped
	associated bool    // by omp_target_associate_ptr; it has no allocation either
	// The references by ordinary map clauses, and by those with ompx_hold.
	counts [2]struct {
		references int
		changedBy  uint64
	}
	createdBy uint64
	// The pointers within it that have a device's value. Copies pass over them.
	attached ranges.Map[struct{}]
}

func (m *mapping) String() string {
	text := item{begin: m.host.Start, size: m.host.Size(), name: m.name}.String()
	if where := m.where.String(); where != "" {
		text += ", made at " + strings.TrimSuffix(where, ": ") + ","
	}
	return text
}

func (m *mapping) translate(host uintptr) uintptr { return m.address + (host - m.host.Start) }

func (m *mapping) unreferenced() bool {
	return m.allocation != 0 && m.counts[0].references+m.counts[1].references == 0
}

func (e *environment) declare(host ranges.Range, address uintptr) {
	if _, _, known := e.table.First(host); !known {
		e.table.Insert(host, &mapping{host: host, address: address})
	}
}

// find returns the mapping that holds an item, or nil.
func (e *environment) find(it item) (*mapping, error) {
	held, m, ok := e.table.First(it.bytes())
	switch {
	case !ok && it.has(mapPresent) && !e.unified:
		return nil, fmt.Errorf("%v has the present modifier, but is not mapped; map it earlier%s", it, it.namesHint())
	case ok && !held.Contains(it.bytes()) && !it.has(mapImplicit):
		return nil, fmt.Errorf("%v overlaps the mapping of %v without lying inside it; map the whole of it first%s",
			it, m, it.namesHint())
	}
	return m, nil
}

// lookUp returns the device's address for a host's, or zero.
func (e *environment) lookUp(host uintptr) uintptr {
	if _, m, ok := e.table.First(ranges.Of(host, 0)); ok {
		return m.translate(host)
	}
	return 0
}

// counterpart returns what takes the place of an item's base on the device, or
// zero if the item is not mapped.
func (e *environment) counterpart(it item) uintptr {
	if it.has(mapAttach) {
		it.size = 0 // the size is the pointer's
	}
	if _, m, ok := e.table.First(it.bytes()); ok {
		return m.translate(it.origin())
	}
	return 0
}

// unmapped returns what a region gets for a pointer to something that is not mapped. Up to OpenMP 5.1
// a pointer to the host's memory becomes null, and so on the CPU a forgotten map fails as on a GPU.
func (e *environment) unmapped(pointer uintptr, keep bool) uintptr {
	if function, ok := e.indirect[pointer]; ok {
		return function
	}
	if keep || e.unified || e.keepsPointers || e.owns == nil || e.owns(pointer) || slices.Contains(standardStreams(), pointer) {
		return pointer
	}
	return 0
}

// standardStreams work in a region on a GPU too, which does not look into them.
var standardStreams = sync.OnceValue(func() (streams []uintptr) {
	for _, name := range []string{"stdout", "stderr"} {
		streams = append(streams, *libc.At[uintptr](libc.Library{}.Symbol(name)))
	}
	return streams
})

// allocate keeps the item's alignment, which may be that of a larger object.
func (e *environment) allocate(it item) (allocation, address uintptr, err error) {
	padding := it.begin % 256
	if allocation, err = e.device.Alloc(device.Global, it.size+uint64(padding), 0); err != nil || int64(it.size) < 0 {
		return 0, 0, fmt.Errorf("the device has no memory for %v: %w", it, cmp.Or[error](err, cu.OutOfMemory))
	}
	return allocation, allocation + padding, nil
}

// storage returns the ranges whose counts an item changes.
func (it item) storage() []item {
	switch {
	case !it.maps():
		return nil
	case it.has(mapPointerAndObject):
		return []item{{begin: it.base, size: pointerSize, mapType: it.mapType & mapHold, name: it.name}, it}
	}
	return []item{it}
}

func (e *environment) count(m *mapping, it item, change int) {
	c := &m.counts[0]
	if it.has(mapHold) {
		c = &m.counts[1]
	}
	if c.changedBy != e.construct {
		c.references, c.changedBy = max(c.references+change, 0), e.construct
	}
	if change < 0 && it.has(mapDelete) {
		c.references = 0
	}
}

// enter maps the items of a construct.
func (e *environment) enter(items []item) error {
	e.construct++
	for _, whole := range items {
		for _, it := range whole.storage() {
			if err := e.acquire(it); err != nil {
				return err
			}
		}
	}
	for _, it := range items {
		if it.has(mapPointerAndObject|mapAttach) && !it.has(mapLiteral) {
			if err := e.attach(it); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *environment) acquire(it item) error {
	m, err := e.find(it)
	if err != nil || m == nil && (it.size == 0 || e.unified && !it.has(mapClose)) {
		return err
	}
	if m == nil {
		m = &mapping{host: it.bytes(), name: it.name, where: e.where, createdBy: e.construct}
		if m.allocation, m.address, err = e.allocate(it); err != nil {
			return err
		}
		e.table.Insert(m.host, m)
	}
	e.count(m, it, +1)
	if it.has(mapTo) && (m.createdBy == e.construct || it.has(mapAlways)) {
		return e.transfer(m, it, device.HostToDevice)
	}
	return nil
}

// attach points the device's copy of a pointer at the device's copy of its object.
func (e *environment) attach(it item) error {
	slot := ranges.Of(it.base, pointerSize)
	_, holder, held := e.table.First(slot)
	_, object, mapped := e.table.First(ranges.Of(it.begin, 0))
	if !held || !mapped {
		return nil
	}
	fresh := holder.createdBy == e.construct || object.createdBy == e.construct
	if it.has(mapAttach) && !fresh && !it.has(mapAlways) {
		return nil
	}
	if _, _, known := holder.attached.First(slot); !known {
		holder.attached.Insert(slot, struct{}{})
	}
	e.sent = true
	return store(e.device, holder.translate(it.base), object.translate(it.origin()))
}

// exit unmaps the items of a construct. What is copied back depends on the
// counts once all have been lowered.
func (e *environment) exit(items []item) error {
	e.construct++
	type use struct {
		*mapping
		item
	}
	var uses []use
	for _, whole := range items {
		for _, it := range whole.storage() {
			m, err := e.find(it)
			if err != nil {
				return err
			}
			if m != nil {
				e.count(m, it, -1)
				uses = append(uses, use{m, it})
			}
		}
	}
	for _, u := range uses {
		if u.has(mapFrom) && (u.unreferenced() || u.has(mapAlways)) {
			if err := e.transfer(u.mapping, u.item, device.DeviceToHost); err != nil {
				return err
			}
		}
	}
	for _, u := range uses {
		if u.unreferenced() {
			e.table.Delete(u.host.Start)
			if err := free(e.device, device.Global, u.allocation); err != nil {
				return err
			}
			u.allocation = 0
		}
	}
	return nil
}

// update performs a target update. An item that is not mapped is passed over.
func (e *environment) update(items []item) error {
	for _, it := range items {
		if !it.maps() || !it.has(mapTo|mapFrom) {
			continue
		}
		direction := device.DeviceToHost
		if it.has(mapTo) {
			direction = device.HostToDevice
		}
		err := it.eachRun(func(run item) error {
			m, err := e.find(run)
			if m != nil {
				err = e.transfer(m, run, direction)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// transfer copies what is mapped of an item, apart from attached pointers.
func (e *environment) transfer(m *mapping, it item, direction device.Direction) error {
	r := ranges.Range{Start: max(it.begin, m.host.Start), End: min(it.bytes().End, m.host.End)}
	if libc.Tracing() && it.size > 0 {
		libc.Report("copy %v, %s", it, direction)
	}
	e.sent = e.sent || direction == device.HostToDevice
	at := r.Start
	copyUpTo := func(end uintptr) error {
		if end <= at {
			return nil
		}
		to, from := m.translate(at), at
		if direction == device.DeviceToHost {
			to, from = from, to
		}
		if err := e.device.Copy(to, from, uint64(end-at), direction, cu.Blocking); err != nil {
			return fmt.Errorf("cannot copy %v, %s: %w", it, direction, err)
		}
		return nil
	}
	for pointer := range m.attached.Overlapping(r) {
		if err := copyUpTo(pointer.Start); err != nil {
			return err
		}
		at = pointer.End
	}
	return copyUpTo(r.End)
}

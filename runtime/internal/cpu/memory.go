package cpu

import (
	"cmp"
	"math"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// alignment is what cudaMalloc guarantees.
const alignment = 256

// A memoryKind says where memory came from, and so how it goes.
type memoryKind uint8

const (
	pageable   memoryKind = iota // the device does not know it
	pinned                       // the host's
	registered                   // the host's, and the program's own
	managed
	managedVariable
	global // from here on it is the device's own
	variable
	pooled
	mapped
	ofGraph
)

type allocation struct {
	ranges.Range
	kind    memoryKind
	device  *device
	context *context // nil if it outlasts any
	flags   uint32
	id      uint64
	advice  []advice
	owner   any // a pool, a mapping or a graph's allocation
}

var (
	// memory is that of all the devices, which share one space of addresses.
	memory         ranges.Map[*allocation]
	lastAllocation uint64
	unknown        = &allocation{Range: ranges.Of(1, math.MaxUint64)}
)

func (a *allocation) onHost() bool    { return a.kind == pinned || a.kind == registered }
func (a *allocation) onDevice() bool  { return a.kind >= global }
func (a *allocation) isManaged() bool { return a.kind == managed || a.kind == managedVariable }

// place enters an allocation in the table.
func (a *allocation) place(r ranges.Range) *allocation {
	lastAllocation++
	a.Range, a.id = r, lastAllocation
	memory.Insert(r, a)
	if check.On() && a.isForeign() {
		check.Admit(r, kindNames[a.kind])
	}
	return a
}

// isForeign says that its memory is not from obtain.
func (a *allocation) isForeign() bool {
	return a.kind == registered || a.kind == mapped || a.kind == ofGraph
}

// remove takes it out of the table.
func (a *allocation) remove() {
	if memory.Delete(a.Start); check.On() && (a.isForeign() || a.kind == variable) {
		check.Dismiss(a.Range)
	}
}

func obtain(kind memoryKind, size, align uint64) uintptr {
	if check.On() {
		return check.Allocate(size, align, kindNames[kind], kind >= global)
	}
	return libc.Alloc(size, align)
}

// A returning is memory from obtain, or zero, that is to go back once no work uses it.
type returning uintptr

func (r returning) run(_ *context, t *check.Turn) {
	if check.On() && r != 0 {
		check.Free(uintptr(r), t)
	} else {
		libc.Free(uintptr(r))
	}
}

func (a *allocation) allocate(out *uintptr, size uint64) error {
	if size == 0 {
		return cu.InvalidValue
	}
	if size > totalMemory() { // the system might promise it
		return cu.OutOfMemory
	}
	address := obtain(a.kind, size, alignment)
	if address == 0 {
		return cu.OutOfMemory
	}
	return give(out, a.place(ranges.Of(address, size)).Start)
}

// holder returns what holds an address.
func holder(address uintptr) *allocation {
	if _, a, ok := memory.First(ranges.Of(address, 0)); ok {
		return a
	}
	return unknown
}

// access makes the checks that a GPU's driver does: a range must not run off
// its allocation, and one that is said to be on the device has to be.
func access(address uintptr, size uint64, onDevice bool) (*allocation, error) {
	a, wanted := holder(address), ranges.Of(address, size)
	held := a.Range
	for a.kind == mapped && held.End < wanted.End && holder(held.End).kind == mapped {
		held.End = holder(held.End).End
	}
	return a, require((a.kind != pageable || !onDevice) && held.Contains(wanted))
}

// Owns reports whether an address is in a CPU device's memory.
func Owns(address uintptr) bool {
	state.Lock()
	defer state.Unlock()
	return holder(address).kind != pageable
}

func memoryCalls() abi.Calls {
	return abi.Calls{
		"cuMemAlloc_v2": func(out *uintptr, size uint64) error { return allocate(out, global, size, 0, true) },
		"cuMemAllocPitch_v2": func(out *uintptr, pitch *uint64, width, height uint64, element uint32) error {
			*pitch = cu.Pitch(width)
			return allocate(out, global, cu.Product(*pitch, height), 0, element == 4 || element == 8 || element == 16)
		},
		"cuMemAllocManaged": func(out *uintptr, size uint64, flags uint32) error {
			return allocate(out, managed, size, flags, flags == cu.AttachGlobal || flags == cu.AttachHost)
		},
		"cuMemAllocHost_v2": func(out *uintptr, size uint64) error { return allocate(out, pinned, size, 0, true) },
		"cuMemHostAlloc": func(out *uintptr, size uint64, flags uint32) error {
			return allocate(out, pinned, size, flags, flags&^cu.HostAllocFlags == 0)
		},
		"cuMemHostRegister_v2": (*context).registerMemory,
		"cuMemFree_v2":         func(address uintptr) error { return release(global, address) },
		"cuMemFreeHost":        func(address uintptr) error { return release(pinned, address) },
		"cuMemHostUnregister":  func(address uintptr) error { return release(registered, address) },
	}
}

func allocate(out *uintptr, kind memoryKind, size uint64, flags uint32, valid bool) error {
	return inCurrent(func(c *context) error {
		if err := cmp.Or(require(valid), refuseUnsafe()); err != nil {
			return err
		}
		return (&allocation{kind: kind, device: c.device, context: c, flags: flags}).allocate(out, size)
	})
}

func (c *context) registerMemory(address uintptr, size uint64, flags uint32) error {
	if address == 0 || size == 0 || flags&^cu.RegisterFlags != 0 {
		return cu.InvalidValue
	}
	if _, _, overlaps := memory.First(ranges.Of(address, size)); overlaps {
		return cu.AlreadyRegistered
	}
	(&allocation{kind: registered, device: c.device, context: c, flags: flags}).place(ranges.Of(address, size))
	return nil
}

// forget takes an allocation out of the table, and returns what gives its memory back once no work uses it.
func forget(kind memoryKind, address uintptr) (work, error) {
	a := holder(address)
	switch matches := a.kind == kind || kind == global && (a.kind == managed || a.kind == pooled || a.kind == ofGraph); {
	case kind == registered && (!matches || a.Start != address):
		return nil, cu.NotRegistered
	case !matches || a.Start != address:
		check.RefusedFree(address)
		return nil, cu.InvalidValue
	case a.kind == ofGraph:
		return a.owner.(*graphAllocation).free()
	case a.kind == pooled:
		a.owner.(*pool).used.add(-int64(a.Size()))
	}
	if a.remove(); kind == registered {
		return returning(0), nil
	}
	return returning(address), nil
}

// release needs no current context, since the allocation has one.
func release(kind memoryKind, address uintptr) error {
	return locked(func() error {
		c, err := current()
		if owner := holder(address).context; thisThread().current == 0 && owner != nil {
			c, err = owner, owner.failure()
		}
		if err != nil || address == 0 && kind != registered {
			return err
		}
		if err := refuseUnsafe(); err != nil {
			return err
		}
		if err := c.drainWith(); err != nil {
			return err
		}
		giveBack, err := forget(kind, address)
		if err == nil {
			check.Claim(address)
			unlocked(func() { giveBack.run(c, nil) })
		}
		return err
	})
}

func (c *context) freeAll() {
	for r, a := range memory.Overlapping(unknown.Range) {
		if a.context == c && a.kind != variable {
			giveBack, _ := forget(a.kind, r.Start) // it is there
			giveBack.run(c, nil)
		}
	}
}

package nvidia

import (
	"bytes"
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/internal/device"
)

// A GPU is a device.Device. Its methods must be called on a locked thread, as
// every call from C is, because the driver keeps a context for each thread.
type GPU struct {
	handle        uintptr
	driverVersion int

	mu      sync.Mutex
	context atomic.Uintptr // retained on first use; queries need none
}

// call runs a function of the driver in the GPU's primary context.
//
//go:uintptrescapes
func (g *GPU) call(f function, args ...uintptr) error {
	if g.context.Load() == 0 {
		if err := g.retain(); err != nil {
			return err
		}
	}
	if err := driver.ctxSetCurrent.call(g.context.Load()); err != nil {
		return err
	}
	return f.call(args...)
}

func (g *GPU) retain() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	context := g.context.Load()
	if context != 0 {
		return nil
	}
	err := driver.primaryCtxRetain.call(uintptr(unsafe.Pointer(&context)), g.handle)
	if err == nil {
		g.context.Store(context)
	}
	return err
}

// create calls a function whose first argument receives a handle or an address.
func (g *GPU) create(f function, a, b uintptr) (result uintptr, err error) {
	err = g.call(f, uintptr(unsafe.Pointer(&result)), a, b)
	return result, err
}

// Reset implements device.Device, as do the methods that follow.
func (g *GPU) Reset() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.context.Swap(0) != 0 {
		if err := driver.primaryCtxRelease.call(g.handle); err != nil {
			return err
		}
	}
	return driver.primaryCtxReset.call(g.handle)
}

func (g *GPU) Identify() (id device.Identity, err error) {
	var name [256]byte
	err = cmp.Or(
		driver.deviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)), g.handle),
		driver.deviceGetUUID.call(uintptr(unsafe.Pointer(&id.UUID)), g.handle),
		driver.deviceTotalMem.call(uintptr(unsafe.Pointer(&id.Memory)), g.handle),
	)
	text, _, _ := bytes.Cut(name[:], []byte{0})
	id.Name = string(text)
	return id, err
}

func (g *GPU) Attribute(a device.Attribute) (int, error) {
	var value int32
	err := driver.deviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), uintptr(a), g.handle)
	return int(value), err
}

func (g *GPU) FreeMemory() (uint64, error) {
	var free, total uint64
	err := g.call(driver.memGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

func (g *GPU) Alloc(kind device.Memory, size uint64, flags uint32) (uintptr, error) {
	allocators := [...]function{device.Global: driver.memAlloc, device.Managed: driver.memAllocManaged, device.Pinned: driver.memHostAlloc}
	return g.create(allocators[kind], uintptr(size), uintptr(flags))
}

func (g *GPU) Free(kind device.Memory, address uintptr) error {
	if kind == device.Pinned {
		return g.call(driver.memFreeHost, address)
	}
	return g.call(driver.memFree, address)
}

func (g *GPU) Mapped(host uintptr) (uintptr, error) {
	return g.create(driver.memHostGetDevicePointer, host, 0)
}

// Copy leaves the direction to the driver, which knows where an address lies.
func (g *GPU) Copy(to, from uintptr, size uint64, _ device.Direction, s device.Stream) error {
	return g.call(either(s == device.Blocking, driver.memcpy, driver.memcpyAsync), to, from, uintptr(size), uintptr(s))
}

func (g *GPU) Fill(to uintptr, value byte, size uint64, s device.Stream) error {
	return g.call(either(s == device.Blocking, driver.memsetD8, driver.memsetD8Async), to, uintptr(value), uintptr(size), uintptr(s))
}

func either(first bool, a, b function) function {
	if first {
		return a
	}
	return b
}

func (g *GPU) NewStream(flags uint32) (device.Stream, error) {
	s, err := g.create(driver.streamCreate, uintptr(flags), 0)
	return device.Stream(s), err
}

func (g *GPU) DestroyStream(s device.Stream) error { return g.call(driver.streamDestroy, uintptr(s)) }

func (g *GPU) FinishStream(s device.Stream, wait bool) error {
	return g.call(either(wait, driver.streamSynchronize, driver.streamQuery), uintptr(s))
}

func (g *GPU) Order(s device.Stream, e device.Event) error {
	return g.call(driver.streamWaitEvent, uintptr(s), uintptr(e), 0)
}

func (g *GPU) NewEvent(flags uint32) (device.Event, error) {
	e, err := g.create(driver.eventCreate, uintptr(flags), 0)
	return device.Event(e), err
}

func (g *GPU) DestroyEvent(e device.Event) error { return g.call(driver.eventDestroy, uintptr(e)) }

func (g *GPU) Record(e device.Event, s device.Stream) error {
	return g.call(driver.eventRecord, uintptr(e), uintptr(s))
}

func (g *GPU) FinishEvent(e device.Event, wait bool) error {
	return g.call(either(wait, driver.eventSynchronize, driver.eventQuery), uintptr(e))
}

func (g *GPU) Elapsed(start, end device.Event) (milliseconds float32, err error) {
	err = g.call(driver.eventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), uintptr(start), uintptr(end))
	return milliseconds, err
}

func (g *GPU) Finish() error { return g.call(driver.ctxSynchronize) }

package cpu

import (
	"math"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// alignment is what cudaMalloc guarantees.
const alignment = 256

type allocation struct{ pinned bool }

func (d *cpu) Alloc(kind device.Memory, size uint64, _ uint32) (address uintptr, err error) {
	err = d.locked(func() error {
		if address = libc.Alloc(size, alignment); address == 0 {
			return device.OutOfMemory
		}
		d.memory.Insert(ranges.Of(address, size), allocation{kind == device.Pinned})
		return nil
	})
	return address, err
}

func (d *cpu) Free(kind device.Memory, address uintptr) error {
	return d.locked(func() error {
		r, a, ok := d.memory.First(ranges.Of(address, 0))
		if !ok || r.Start != address || a.pinned != (kind == device.Pinned) {
			return device.InvalidValue
		}
		d.memory.Delete(address)
		libc.Free(address)
		return nil
	})
}

func (d *cpu) Mapped(host uintptr) (uintptr, error) {
	return host, d.locked(func() error {
		if _, a, _ := d.memory.First(ranges.Of(host, 0)); !a.pinned {
			return device.InvalidValue
		}
		return nil
	})
}

func (d *cpu) freeAll() {
	for r := range d.memory.Overlapping(ranges.Of(0, math.MaxUint64)) {
		libc.Free(r.Start)
	}
	d.memory = ranges.Map[allocation]{}
}

// accessible makes the checks that a GPU's driver does: a range must not run off
// its allocation, and one that is said to be on the device has to be.
func (d *cpu) accessible(address uintptr, size uint64, onDevice bool) bool {
	if r, _, ok := d.memory.First(ranges.Of(address, 0)); ok {
		return r.Contains(ranges.Of(address, size))
	}
	if !onDevice {
		return address != 0
	}
	for m := range d.modules {
		if m.library.Contains(address) {
			return true
		}
	}
	return false
}

// Owns reports whether an address is in the CPU device's memory.
func Owns(address uintptr) bool {
	theDevice.mu.Lock()
	defer theDevice.mu.Unlock()
	return theDevice.accessible(address, 0, true)
}

func (d *cpu) Copy(to, from uintptr, size uint64, direction device.Direction, stream device.Stream) error {
	err := d.locked(func() error {
		both := direction == device.DeviceToDevice
		if !d.accessible(to, size, both || direction == device.HostToDevice) ||
			!d.accessible(from, size, both || direction == device.DeviceToHost) {
			return device.InvalidValue
		}
		return d.checkStream(stream)
	})
	if err == nil {
		libc.Copy(to, from, size)
	}
	return err
}

func (d *cpu) Fill(to uintptr, value byte, size uint64, stream device.Stream) error {
	err := d.locked(func() error {
		if !d.accessible(to, size, true) {
			return device.InvalidValue
		}
		return d.checkStream(stream)
	})
	if err == nil {
		libc.Fill(to, value, size)
	}
	return err
}

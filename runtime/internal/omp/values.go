package omp

import (
	"unsafe"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// staged lends C memory for some values, since a device is given no address in Go's heap.
func staged[T any](count int, use func(values []T, address uintptr, size uint64) error) error {
	size := uint64(count) * uint64(unsafe.Sizeof(*new(T)))
	address := libc.Alloc(size, pointerSize)
	if address == 0 {
		return cu.OutOfMemory
	}
	defer libc.Free(address)
	return use(libc.Slice[T](address, count), address, size)
}

// store writes values that hold no Go pointer to a device.
func store[T any](d *device.Device, at uintptr, values ...T) error {
	return staged(len(values), func(staging []T, address uintptr, size uint64) error {
		copy(staging, values)
		return d.Copy(at, address, size, device.HostToDevice, cu.Blocking)
	})
}

// upload stores them in new memory, which it adds to a list for the caller to free.
func upload[T any](d *device.Device, allocations *[]uintptr, values ...T) (uintptr, error) {
	if len(values) == 0 {
		return 0, nil
	}
	at, err := d.Alloc(device.Global, uint64(len(values))*uint64(unsafe.Sizeof(values[0])), 0)
	if err != nil {
		return 0, err
	}
	*allocations = append(*allocations, at)
	return at, store(d, at, values...)
}

// loadVariable reads the start of a module's variable.
func loadVariable[T any](d *device.Device, m *device.Module, name string, value *T) error {
	at, _, err := m.Variable(name)
	if err != nil {
		return err
	}
	return staged(1, func(staging []T, address uintptr, size uint64) error {
		err := d.Copy(address, at, size, device.DeviceToHost, cu.Blocking)
		*value = staging[0]
		return err
	})
}

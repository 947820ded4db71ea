package omp

import "C"

import (
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// libomp looks for this one by name.
//
//export __tgt_get_num_devices
func __tgt_get_num_devices() int32 { return int32(len(targets())) }

//export omp_get_num_devices
func omp_get_num_devices() int32 { return __tgt_get_num_devices() }

//export omp_get_initial_device
func omp_get_initial_device() int32 { return __tgt_get_num_devices() }

// named is choose for a routine, to which -1 means the host.
func named(number int32) *target {
	if number == -1 {
		return nil
	}
	return choose(int64(number), 0)
}

// allocatedByUser returns an address that omp_target_alloc gave out, else zero.
func (e *environment) allocatedByUser(address uintptr) uintptr {
	if _, _, ok := e.allocated.First(ranges.Of(address, 0)); ok {
		return address
	}
	return 0
}

//export omp_target_alloc
func omp_target_alloc(size uint64, number int32) (address uintptr) {
	t := named(number)
	switch {
	case size == 0:
		return 0
	case t == nil:
		return libc.Alloc(size, 16)
	}
	t.locked(0, func() error {
		if address, _ = t.Alloc(device.Global, size, 0); address != 0 { // null is the routine's error
			t.data.allocated.Insert(ranges.Of(address, size), struct{}{})
		}
		return nil
	})
	return address
}

//export omp_target_free
func omp_target_free(address uintptr, number int32) {
	t := named(number)
	if t == nil || address == 0 {
		libc.Free(address)
		return
	}
	t.locked(0, func() error {
		t.data.allocated.Delete(address)
		if t.Free(device.Global, address) != nil {
			return device.InvalidValue.Explain("omp_target_free was given %#x, which is not an allocation on device %d", address, number)
		}
		return nil
	})
}

//export omp_target_memcpy
func omp_target_memcpy(to, from uintptr, size uint64, toOffset, fromOffset uintptr, toNumber, fromNumber int32) int32 {
	const failed = -1
	target, source := named(toNumber), named(fromNumber)
	direction := device.DeviceToDevice
	switch {
	case to == 0 || from == 0:
		return failed
	case target == nil && source == nil, size == 0:
		libc.Copy(to+toOffset, from+fromOffset, size)
		return 0
	case source == nil:
		direction = device.HostToDevice
	case target == nil:
		direction, target = device.DeviceToHost, source
	}
	if target.Copy(to+toOffset, from+fromOffset, size, direction, device.Blocking) != nil {
		return failed
	}
	return 0
}

//export omp_get_mapped_ptr
func omp_get_mapped_ptr(host uintptr, number int32) (address uintptr) {
	t := named(number)
	if t == nil {
		return host
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.data.lookUp(host)
}

//export omp_target_is_present
func omp_target_is_present(host uintptr, number int32) int32 {
	if omp_get_mapped_ptr(host, number) != 0 {
		return 1
	}
	return 0
}

package omp

import "C"

import (
	"fmt"
	"slices"
	"sync"

	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// libomp looks for this one by name.
//
//export __tgt_get_num_devices
func __tgt_get_num_devices() int32 {
	all, _ := targets() // the first construct reports why there is none
	return int32(len(all))
}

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

// uids has a C string for each device, and then one for the host.
var uids = sync.OnceValue(func() (texts []uintptr) {
	all, _ := targets()
	for _, t := range all {
		id, _ := t.Identify() // the number tells them apart anyway
		texts = append(texts, libc.NewString(fmt.Sprintf("%s %x %d", id.Name, id.UUID, t.number)))
	}
	return append(texts, libc.NewString("HOST"))
})

//export omp_get_uid_from_device
func omp_get_uid_from_device(number int32) uintptr {
	if number == -1 {
		number = omp_get_initial_device()
	}
	if number < 0 || int(number) >= len(uids()) {
		return 0
	}
	return uids()[number]
}

//export omp_get_device_from_uid
func omp_get_device_from_uid(uid uintptr) int32 {
	const invalidDevice = -2
	if i := slices.IndexFunc(uids(), func(text uintptr) bool { return libc.String(text) == libc.String(uid) }); i >= 0 {
		return int32(i)
	}
	return invalidDevice
}

// allocate returns null for an error, as the routines do.
func allocate(kind device.Memory, flags uint32, size uint64, number int32) (address uintptr) {
	switch t := named(number); {
	case size == 0:
	case t == nil:
		address = libc.Alloc(size, 16)
	default:
		address, _ = t.Alloc(kind, size, flags)
	}
	return address
}

func release(kind device.Memory, address uintptr, number int32) {
	if t := named(number); t == nil || address == 0 {
		libc.Free(address)
	} else if free(t.Device, kind, address) != nil {
		libc.Fatal("cannot free %#x, which is not an allocation on device %d", address, number)
	}
}

//export omp_target_alloc
func omp_target_alloc(size uint64, number int32) uintptr {
	return allocate(device.Global, 0, size, number)
}

//export omp_target_free
func omp_target_free(address uintptr, number int32) { release(device.Global, address, number) }

// libomp's allocators for device memory look for the next six by name.

//export llvm_omp_target_alloc_device
func llvm_omp_target_alloc_device(size uint64, number int32) uintptr {
	return omp_target_alloc(size, number)
}

//export llvm_omp_target_free_device
func llvm_omp_target_free_device(address uintptr, number int32) { omp_target_free(address, number) }

//export llvm_omp_target_alloc_shared
func llvm_omp_target_alloc_shared(size uint64, number int32) uintptr {
	const attachGlobal = 1
	return allocate(device.Managed, attachGlobal, size, number)
}

//export llvm_omp_target_free_shared
func llvm_omp_target_free_shared(address uintptr, number int32) {
	release(device.Managed, address, number)
}

//export llvm_omp_target_alloc_host
func llvm_omp_target_alloc_host(size uint64, number int32) uintptr {
	return allocate(device.Pinned, 0, size, number)
}

//export llvm_omp_target_free_host
func llvm_omp_target_free_host(address uintptr, number int32) {
	release(device.Pinned, address, number)
}

//export llvm_omp_target_lock_mem
func llvm_omp_target_lock_mem(host uintptr, size uint64, number int32) uintptr {
	if t := named(number); t != nil && t.Do(func() error { return cu.API.MemHostRegister(host, size, 0) }) != nil {
		return 0
	}
	return host
}

//export llvm_omp_target_unlock_mem
func llvm_omp_target_unlock_mem(host uintptr, number int32) {
	if t := named(number); t != nil && t.Do(func() error { return cu.API.MemHostUnregister(host) }) != nil {
		libc.Fatal("cannot unlock %#x, which is not locked for device %d", host, number)
	}
}

// onTable runs a routine on a device's mappings. For the host it returns onHost.
func onTable[T any](number int32, onHost T, routine func(*environment) T) T {
	t := named(number)
	if t == nil {
		return onHost
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return routine(&t.data)
}

func truth(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

//export omp_get_mapped_ptr
func omp_get_mapped_ptr(host uintptr, number int32) uintptr {
	return onTable(number, host, func(e *environment) uintptr { return e.lookUp(host) })
}

//export omp_target_is_present
func omp_target_is_present(host uintptr, number int32) int32 {
	return truth(omp_get_mapped_ptr(host, number) != 0)
}

// Once a program has been told that the CPU device reaches the host's memory, its pointers to that keep their values.
//
//export omp_target_is_accessible
func omp_target_is_accessible(host uintptr, _size uint64, number int32) int32 {
	return truth(onTable(number, true, func(e *environment) bool {
		if e.device.IsGPU {
			reaches, _ := e.device.Attribute(cu.PageableMemoryAccess)
			return reaches != 0
		}
		if !e.owns(host) {
			e.keepsPointers = true
			check.ReachesHost.Store(true)
		}
		return true
	}))
}

//export omp_target_associate_ptr
func omp_target_associate_ptr(host, address uintptr, size uint64, offset uintptr, number int32) int32 {
	return onTable(number, failed, func(e *environment) int32 {
		want := mapping{host: ranges.Of(host, size), address: address + offset, associated: true}
		switch _, m, taken := e.table.First(want.host); {
		case host == 0 || address == 0 || size == 0:
			return failed
		case !taken:
			e.table.Insert(want.host, &want)
		case m.host != want.host || m.address != want.address:
			return failed
		}
		return 0
	})
}

//export omp_target_disassociate_ptr
func omp_target_disassociate_ptr(host uintptr, number int32) int32 {
	return onTable(number, failed, func(e *environment) int32 {
		if _, m, ok := e.table.First(ranges.Of(host, 0)); !ok || !m.associated || m.host.Start != host || m.counts[1].references > 0 {
			return failed
		}
		e.table.Delete(host)
		return 0
	})
}

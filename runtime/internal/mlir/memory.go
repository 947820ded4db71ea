package mlir

import "C"

import (
	"errors"

	"goffload/runtime/internal/client"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

//export mgpuMemAlloc
func mgpuMemAlloc(size uint64, _stream uintptr, hostShared uint8) uintptr {
	if size == 0 {
		return 0
	}
	kind, flags := device.Global, uint32(0)
	if hostShared&1 != 0 {
		kind, flags = device.Managed, 1 // attached to every stream
	}
	address, err := current().Alloc(kind, size, flags)
	client.Check("mgpuMemAlloc", err)
	return address
}

//export mgpuMemFree
func mgpuMemFree(address uintptr) {
	if address != 0 {
		client.CheckRelease("mgpuMemFree", current().Free(device.Global, address))
	}
}

//export mgpuMemcpy
func mgpuMemcpy(to, from uintptr, size uint64, stream uintptr) {
	if size > 0 {
		client.Check("mgpuMemcpy", current().Copy(to, from, size, device.Inferred, cu.Stream(stream)))
	}
}

//export mgpuMemset32
func mgpuMemset32(to uintptr, value uint32, count uint64, stream uintptr) {
	if count > 0 {
		do("mgpuMemset32", func() error { return cu.API.Memset32(to, value, count, cu.Stream(stream)) })
	}
}

//export mgpuMemset16
func mgpuMemset16(to uintptr, value uint16, count uint64, stream uintptr) {
	if count > 0 {
		do("mgpuMemset16", func() error { return cu.API.Memset16(to, value, count, cu.Stream(stream)) })
	}
}

// A function that registers its argument may be called again, and memory from gpu.alloc needs no registering.
//
//export mgpuMemHostRegister
func mgpuMemHostRegister(address uintptr, size uint64) {
	if size == 0 {
		return
	}
	d := current()
	err := d.Do(func() error { return cu.API.MemHostRegister(address, size, 0) })
	if err != nil && reachable(d, address) && reachable(d, address+uintptr(size)-1) {
		return
	}
	if errors.Is(err, cu.AlreadyRegistered) {
		err = errors.New("only a part of that memory is registered, and kernels could not reach the rest; register the whole of it first")
	}
	client.Check("mgpuMemHostRegister", err)
}

func reachable(d *device.Device, address uintptr) bool {
	l, err := d.Locate(address)
	return err == nil && l.Device != 0
}

//export mgpuMemHostUnregister
func mgpuMemHostUnregister(address uintptr) {
	client.CheckRelease("mgpuMemHostUnregister", current().Free(device.Registered, address), cu.NotRegistered, cu.InvalidValue)
}

// memref reads a descriptor: two pointers and an offset, then a size and a stride for each dimension.
// It returns the memory from the lowest element to the highest, with any gaps.
func memref(rank int64, descriptor uintptr, elementSize uint64) (address uintptr, size uint64) {
	fields := libc.Slice[int64](descriptor, 3+2*int(rank))
	lowest, highest := fields[2], fields[2]
	for i, count := range fields[3 : 3+rank] {
		if count == 0 {
			return 0, 0
		}
		reach := (count - 1) * fields[3+rank+int64(i)]
		lowest, highest = lowest+min(reach, 0), highest+max(reach, 0)
	}
	return uintptr(fields[1] + lowest*int64(elementSize)), uint64(highest-lowest+1) * elementSize
}

//export mgpuMemHostRegisterMemRef
func mgpuMemHostRegisterMemRef(rank int64, descriptor uintptr, elementSize uint64) {
	mgpuMemHostRegister(memref(rank, descriptor, elementSize))
}

//export mgpuMemHostUnregisterMemRef
func mgpuMemHostUnregisterMemRef(rank int64, descriptor uintptr, elementSize uint64) {
	if address, size := memref(rank, descriptor, elementSize); size > 0 {
		mgpuMemHostUnregister(address)
	}
}

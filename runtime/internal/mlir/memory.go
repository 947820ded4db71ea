package mlir

import "C"

import (
	"slices"

	"goffload/runtime/internal/client"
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
		client.Check("mgpuMemFree", current().Free(device.Global, address))
	}
}

//export mgpuMemcpy
func mgpuMemcpy(to, from uintptr, size uint64, stream uintptr) {
	if size > 0 {
		client.Check("mgpuMemcpy", current().Copy(to, from, size, device.Inferred, device.Stream(stream)))
	}
}

func fill(call string, to uintptr, value uint32, size, count uint64, stream uintptr) {
	if count > 0 {
		client.Check(call, current().Fill(device.Fill{To: to, Value: value, Size: size, Count: count, Rows: 1}, device.Stream(stream)))
	}
}

//export mgpuMemset32
func mgpuMemset32(to uintptr, value uint32, count uint64, stream uintptr) {
	fill("mgpuMemset32", to, value, 4, count, stream)
}

//export mgpuMemset16
func mgpuMemset16(to uintptr, value uint16, count uint64, stream uintptr) {
	fill("mgpuMemset16", to, uint32(value), 2, count, stream)
}

//export mgpuMemHostRegister
func mgpuMemHostRegister(address uintptr, size uint64) {
	if size > 0 {
		client.Check("mgpuMemHostRegister", current().Register(address, size, 0))
	}
}

//export mgpuMemHostUnregister
func mgpuMemHostUnregister(address uintptr) {
	client.Check("mgpuMemHostUnregister", current().Free(device.Registered, address))
}

// memref reads a descriptor: two pointers and an offset, then a size and a stride for each dimension.
func memref(rank int64, descriptor uintptr, elementSize uint64) (address uintptr, size uint64) {
	fields := libc.Slice[uint64](descriptor, 3+2*int(rank))
	sizes, strides, elements := fields[3:3+rank], fields[3+rank:], uint64(1)
	for i, stride := range slices.Backward(strides) {
		if stride != elements && sizes[i] > 1 && elements > 0 {
			libc.Fatal("a memref with gaps cannot be registered; register the one that it is a view of")
		}
		elements *= sizes[i]
	}
	return uintptr(fields[1] + fields[2]*elementSize), elements * elementSize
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

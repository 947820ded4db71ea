package omp

import "C"

import (
	"math"
	"unsafe"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// failed is what a routine returns for an error.
const failed = -1

//export omp_target_memcpy
func omp_target_memcpy(to, from uintptr, size uint64, toOffset, fromOffset uintptr, toNumber, fromNumber int32) int32 {
	return arrived(startCopy(to, from, size, toOffset, fromOffset, toNumber, fromNumber), toNumber)
}

// arrived waits for the copies to a device that have started well.
func arrived(status, number int32) int32 {
	if t := named(number); status == 0 && t != nil && t.settle() != nil {
		return failed
	}
	return status
}

func startCopy(to, from uintptr, size uint64, toOffset, fromOffset uintptr, toNumber, fromNumber int32) int32 {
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
	if libc.Tracing() {
		libc.Report("copy %d bytes at %#x, %s", size, from+fromOffset, direction)
	}
	if target.Copy(to+toOffset, from+fromOffset, size, direction, cu.Blocking) != nil {
		return failed
	}
	return 0
}

// With no memory to copy, it says how many dimensions it takes.
//
//export omp_target_memcpy_rect
func omp_target_memcpy_rect(to, from uintptr, element uint64, dimensions int32, volume, toOffsets, fromOffsets, toSizes, fromSizes uintptr,
	toNumber, fromNumber int32,
) int32 {
	if to == 0 && from == 0 {
		return math.MaxInt32
	}
	if to == 0 || from == 0 || element == 0 || dimensions < 1 || min(volume, toOffsets, fromOffsets, toSizes, fromSizes) == 0 {
		return failed
	}
	at := func(array uintptr, i int) uintptr { return libc.Slice[uintptr](array, int(dimensions))[i] }
	// The indexes count elements, over the dimensions before i.
	var walk func(i int, toIndex, fromIndex uintptr) int32
	walk = func(i int, toIndex, fromIndex uintptr) (status int32) {
		toIndex, fromIndex = toIndex*at(toSizes, i)+at(toOffsets, i), fromIndex*at(fromSizes, i)+at(fromOffsets, i)
		if i == int(dimensions)-1 {
			size := uintptr(element)
			return startCopy(to, from, uint64(at(volume, i)*size), toIndex*size, fromIndex*size, toNumber, fromNumber)
		}
		for n := uintptr(0); n < at(volume, i) && status == 0; n++ {
			status = walk(i+1, toIndex+n, fromIndex+n)
		}
		return status
	}
	return arrived(walk(0, 0, 0), toNumber)
}

//export omp_target_memset
func omp_target_memset(to uintptr, value int32, size uint64, number int32) uintptr {
	switch t := named(number); {
	case to == 0 || size == 0:
	case t == nil:
		libc.Fill(to, byte(value), size)
	case t.Do(func() error { return cu.API.Memset8(to, byte(value), size, cu.Blocking) }) != nil || t.settle() != nil:
		libc.Fatal("omp_target_memset was given %d bytes at %#x, which are not memory of device %d", size, to, number)
	}
	return to
}

// await lets the tasks finish that some depend objects name. The asynchronous routines
// then do their work at once, as a task that is not deferred would.
func await(count int32, objects uintptr) {
	// An object points to an array of these, and the one before the array holds its length.
	type dependence struct{ address, size, kind uintptr }
	var all []dependence
	for _, object := range libc.Slice[uintptr](objects, int(max(count, 0))) {
		length := libc.At[dependence](object - unsafe.Sizeof(dependence{})).address
		all = append(all, libc.Slice[dependence](object, int(length))...)
	}
	if len(all) > 0 {
		awaitDependences(int32(libc.Call(libomp().Symbol("__kmpc_global_thread_num"), 0)), int32(len(all)), uintptr(unsafe.Pointer(&all[0])))
	}
}

//go:uintptrescapes
func awaitDependences(thread, count int32, dependences uintptr) {
	if count > 0 {
		libc.Call(libomp().Symbol("__kmpc_omp_wait_deps"), 0, uintptr(thread), uintptr(count), dependences, 0, 0)
	}
}

//export omp_target_memcpy_async
func omp_target_memcpy_async(to, from uintptr, size uint64, toOffset, fromOffset uintptr, toNumber, fromNumber, count int32, objects uintptr) int32 {
	await(count, objects)
	return omp_target_memcpy(to, from, size, toOffset, fromOffset, toNumber, fromNumber)
}

//export omp_target_memcpy_rect_async
func omp_target_memcpy_rect_async(to, from uintptr, element uint64, dimensions int32, volume, toOffsets, fromOffsets, toSizes, fromSizes uintptr,
	toNumber, fromNumber, count int32, objects uintptr,
) int32 {
	await(count, objects)
	return omp_target_memcpy_rect(to, from, element, dimensions, volume, toOffsets, fromOffsets, toSizes, fromSizes, toNumber, fromNumber)
}

//export omp_target_memset_async
func omp_target_memset_async(to uintptr, value int32, size uint64, number, count int32, objects uintptr) uintptr {
	await(count, objects)
	return omp_target_memset(to, value, size, number)
}

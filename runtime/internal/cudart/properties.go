package cudart

import (
	"encoding/binary"
	"errors"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// A run is consecutive fields of cudaDeviceProp, named by the attribute that
// each one repeats.
type run struct {
	size       int // of a field: 4 for int and 8 for size_t
	only       int // the one major version of CUDA that has them, or zero
	attributes []cu.Attribute
}

func ints(attributes ...cu.Attribute) run  { return run{4, 0, attributes} }
func sizes(attributes ...cu.Attribute) run { return run{8, 0, attributes} }

func (r run) in(version int) run {
	r.only = version
	return r
}

// propertyRuns is the structure from the field after totalGlobalMem to its
// reserved words. testsuite/nvidia/properties.cu checks it against NVIDIA's.
var propertyRuns = []run{
	sizes(8), ints(12, 10), sizes(11), // sharedMemPerBlock to memPitch
	ints(1, 2, 3, 4, 5, 6, 7), ints(13).in(12), // maxThreadsPerBlock to clockRate
	sizes(9), ints(75, 76), sizes(14, 51), // totalConstMem to texturePitchAlignment
	ints(15).in(12), ints(16), ints(17).in(12), ints(18, 19), ints(20).in(12), // deviceOverlap to computeMode
	ints(21, 77), ints(69).in(12), ints(22, 23, 73, 74, 70, 71, 72, 45, 46), // 1D and 2D textures
	ints(24, 25, 26, 47, 48, 49, 52, 42, 43, 27, 28, 29, 53, 54),            // 3D, cubemap and layered textures
	ints(55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68), sizes(30), // surfaces
	ints(31, 32, 33, 34, 50, 35, 40, 41), ints(36).in(12), // concurrentKernels to memoryClockRate
	ints(37, 38, 108, 39, 78, 79, 80), sizes(81), // memoryBusWidth to sharedMemPerMultiprocessor
	ints(82, 83, 84, 85, 86), ints(87).in(12), // regsPerMultiprocessor to singleToDoublePrecisionPerfRatio
	ints(88, 89, 90, 91, 95), ints(96).in(12), // pageableMemoryAccess to cooperativeMultiDeviceLaunch
	sizes(97), ints(100, 101, 106, 109), sizes(111), // sharedMemPerBlockOptin to reservedSharedMemPerBlock
	ints(99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120, 129), // hostRegisterSupported to unifiedFunctionPointers
	ints(130, 131, 133, 134, 139, 140, 143).in(13),                       // deviceNumaConfig to hostNumaMultinodeIpcSupported
}

var propertiesSize = map[int]int{12: 1032, 13: 1008}

const uuidAt, memoryAt = 256, 288

func writeProperties(out uintptr, d *device.Device, version int) error {
	if out == 0 {
		return cu.InvalidValue
	}
	id, err := d.Identify()
	if err != nil {
		return err
	}
	p := libc.Slice[byte](out, propertiesSize[version])
	clear(p)
	copy(p[:uuidAt-1], id.Name)
	copy(p[uuidAt:], id.UUID[:])
	binary.NativeEndian.PutUint64(p[memoryAt:], id.Memory)

	at := memoryAt + 8
	for _, r := range propertyRuns {
		if r.only != 0 && r.only != version {
			continue
		}
		at += -at & (r.size - 1)
		for _, a := range r.attributes {
			value, err := d.Attribute(a)
			if err != nil && !errors.Is(err, cu.InvalidValue) { // an older driver lacks the newest
				return err
			}
			binary.NativeEndian.PutUint32(p[at:], uint32(value)) // a size_t's high half is clear
			at += r.size
		}
	}
	return nil
}

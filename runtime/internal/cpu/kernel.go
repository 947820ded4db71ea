package cpu

// #include "pool.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// A nativeKernel is a function that makes its own threads, through libomp.
type nativeKernel uintptr

func (k nativeKernel) Launch(l *device.Launch) error {
	if len(l.Words) > libc.MaxArguments {
		return device.InvalidValue.Explain("it takes %d arguments, and the limit is %d", len(l.Words), libc.MaxArguments)
	}
	libc.Call(uintptr(k), l.Words...)
	return nil
}

func (nativeKernel) Attribute(device.KernelAttribute) (int, error)  { return 0, device.NotSupported }
func (nativeKernel) SetAttribute(device.KernelAttribute, int) error { return device.NotSupported }

// A loweredKernel is a CUDA kernel that runs a block at a time.
type loweredKernel struct {
	*module
	name string
	info *C.struct_goffload_kernel

	maxDynamicShared, carveout atomic.Int64
}

func newLoweredKernel(m *module, name string, info *C.struct_goffload_kernel) *loweredKernel {
	k := &loweredKernel{module: m, name: name, info: info}
	k.maxDynamicShared.Store(maxShared - int64(info.static_shared))
	k.carveout.Store(-1) // no preference
	return k
}

func (k *loweredKernel) maxThreads() int {
	if limit := int(k.info.max_threads); limit != 0 {
		return min(limit, maxThreads)
	}
	return maxThreads
}

func (k *loweredKernel) Attribute(a device.KernelAttribute) (int, error) {
	switch a {
	case device.KernelMaxThreads:
		return k.maxThreads(), nil
	case device.KernelStaticShared:
		return int(k.info.static_shared), nil
	case device.KernelLocalMemory:
		return int(k.info.local_size), nil
	case device.KernelPTXArch, device.KernelBinaryArch:
		return k.sm, nil
	case device.KernelMaxDynamicShared:
		return int(k.maxDynamicShared.Load()), nil
	case device.KernelSharedCarveout:
		return int(k.carveout.Load()), nil
	default: // registers and caches set no limit here
		return 0, nil
	}
}

func (k *loweredKernel) SetAttribute(a device.KernelAttribute, value int) error {
	switch {
	case a == device.KernelMaxDynamicShared && value >= 0 && value <= maxSharedOptIn-int(k.info.static_shared):
		k.maxDynamicShared.Store(int64(value))
	case a == device.KernelSharedCarveout && value >= -1 && value <= 100:
		k.carveout.Store(int64(value))
	default:
		return device.InvalidValue
	}
	return nil
}

func (k *loweredKernel) check(l *device.Launch) error {
	required := *(*[3]uint32)(unsafe.Pointer(&k.info.required_block))
	switch {
	case k.info.refusal != nil:
		return device.NotSupported.Explain("it cannot run on the CPU device, which does not support %s; run it on a GPU",
			C.GoString(k.info.refusal))
	case k.info.static_shared > maxShared:
		return device.InvalidValue.Explain("it has %d bytes of static shared memory, and CUDA allows %d; make them dynamic",
			k.info.static_shared, maxShared)
	case int(l.Block[0]*l.Block[1]*l.Block[2]) > k.maxThreads(),
		required[0] != 0 && l.Block != required,
		l.Shared > uint64(k.maxDynamicShared.Load()),
		l.Pointers == 0 && k.info.param_count > 0:
		return device.InvalidValue
	}
	return k.device.FinishStream(l.Stream, true)
}

// packArguments lays the arguments out as the kernel's parameter space.
func (k *loweredKernel) packArguments(pointers uintptr) []byte {
	params := unsafe.Slice(k.info.params, k.info.param_count)
	packed := make([]byte, 16+k.info.params_size&^15) // such a size is aligned to 16
	for i, argument := range libc.Slice[uintptr](pointers, len(params)) {
		copy(packed[params[i].offset:], libc.Slice[byte](argument, int(params[i].size)))
	}
	return packed
}

var faults = map[C.int]device.Code{
	C.GOFFLOAD_NO_MEMORY:        device.LaunchFailed,
	C.GOFFLOAD_TRAPPED:          device.LaunchFailed,
	C.GOFFLOAD_DEADLOCKED:       device.LaunchFailed,
	C.GOFFLOAD_ASSERTION_FAILED: device.AssertionFailed,
	C.GOFFLOAD_BAD_INSTRUCTION:  device.IllegalInstruction,
	C.GOFFLOAD_STACK_OVERFLOW:   device.StackOverflow,
}

// Launch returns nil for a kernel that starts and then fails. As on a GPU, the
// calls that follow return its error.
func (k *loweredKernel) Launch(l *device.Launch) error {
	if err := k.check(l); err != nil {
		return err
	}
	arguments := &k.packArguments(l.Pointers)[0]
	var pinner runtime.Pinner
	pinner.Pin(arguments)
	defer pinner.Unpin()
	outcome := C.goffload_run_grid(k.info, C.struct_goffload_launch{
		grid:           *(*[3]C.goffload_u32)(unsafe.Pointer(&l.Grid)),
		block:          *(*[3]C.goffload_u32)(unsafe.Pointer(&l.Block)),
		dynamic_shared: C.goffload_u32(l.Shared),
		workers:        C.goffload_u32(runtime.NumCPU()),
		params:         (*C.uchar)(arguments),
	})
	if outcome.status != C.GOFFLOAD_DONE {
		libc.Report("kernel %s failed in block (%d, %d, %d): %s",
			k.name, outcome.block[0], outcome.block[1], outcome.block[2], C.GoString(outcome.cause))
		k.device.fault.Store(int32(faults[outcome.status]))
	}
	return nil
}

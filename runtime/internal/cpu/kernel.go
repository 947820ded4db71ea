package cpu

// #include "pool.h"
import "C"

import (
	"sync/atomic"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// A nativeKernel is a function that makes its own threads, through libomp.
type nativeKernel uintptr

func (k nativeKernel) Launch(l device.Launch) error {
	if len(l.Words) > libc.MaxArguments {
		return device.InvalidValue.Explain("it takes %d arguments, and the limit is %d", len(l.Words), libc.MaxArguments)
	}
	libc.Call(uintptr(k), l.Words...)
	return nil
}

func (nativeKernel) Attribute(device.KernelAttribute) (int, error)  { return 0, device.NotSupported }
func (nativeKernel) SetAttribute(device.KernelAttribute, int) error { return device.NotSupported }
func (nativeKernel) Occupancy(int, uint64, uint32) (int, error)     { return 0, device.NotSupported }

// A loweredKernel is a CUDA kernel that runs a block at a time.
type loweredKernel struct {
	module *module
	name   string
	info   *C.struct_goffload_kernel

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
		return k.module.sm, nil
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
	case a == device.KernelCachePreference: // there is no cache to divide
	default:
		return device.InvalidValue
	}
	return nil
}

func (k *loweredKernel) Occupancy(threads int, shared uint64, _ uint32) (int, error) {
	if threads > k.maxThreads() || shared > uint64(k.maxDynamicShared.Load()) {
		return 0, nil
	}
	return attributes[device.MaxBlocksPerMultiprocessor], nil
}

package cpu

// #include "pool.h"
import "C"

import (
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A kernel is CUDA's, which runs a block at a time, or else a native function that makes its own threads through libomp.
type kernel struct {
	named
	module   *module
	name     string
	nameLent loan
	info     *C.struct_goffload_kernel
	native   uintptr
	lazy     *lazyKernel // if it has an image of its own

	maxDynamicShared, carveout, clusterPolicy int32
	cluster                                   cu.Dim // that it requires, or zeros
	clusterIsFixed, needsCluster              bool   // by the compiler
	largeClusters                             bool
}

func newKernel(m *module, name string, address uintptr) *kernel {
	k := &kernel{module: m, name: name, info: libc.At[C.struct_goffload_kernel](address), carveout: -1}
	if m.sm == 0 {
		k.info, k.native = new(C.struct_goffload_kernel), address
	}
	if m.info != nil {
		k.cluster, k.needsCluster = *(*cu.Dim)(unsafe.Pointer(&k.info.required_cluster)), k.info.needs_cluster != 0
	}
	k.maxDynamicShared, k.clusterIsFixed = maxShared-int32(k.info.static_shared), k.cluster[0] != 0
	k.register(k)
	return k
}

// findKernel takes a library's kernel for that of the thread's context.
func findKernel(handle uintptr) (k *kernel, err error) {
	if inLibrary, ok := objects[handle].(*libraryKernel); ok {
		err = inLibrary.in(anyContext(), func(found *kernel) error { return give(&k, found) })
		return k, err
	}
	return find[*kernel](handle)
}

func kernelCalls() abi.Calls {
	const loaded = 1
	return abi.Calls{
		"cuFuncGetAttribute": kernelAttribute,
		"cuFuncSetAttribute": (*kernel).setAttribute,
		"cuFuncGetModule":    func(out *uintptr, k *kernel) error { return give(out, k.module.handle) },
		"cuFuncGetName":      func(out *uintptr, k *kernel) error { return k.giveName(out) },
		"cuFuncGetParamInfo": (*kernel).describeParameter,
		"cuFuncIsLoaded":     func(out *int32, _ *kernel) error { return give(out, loaded) },
		"cuFuncLoad":         func(*kernel) error { return nil }, // it was when it got its handle
		// There is no cache to divide, and shared memory has no banks.
		"cuFuncSetCacheConfig":     func(_ *kernel, config uint32) error { return require(config <= lastCacheConfig) },
		"cuFuncSetSharedMemConfig": func(_ *kernel, size uint32) error { return require(size <= lastBankSize) },
	}
}

func (k *kernel) giveName(out *uintptr) error { return give(out, k.nameLent.text(k.name)) }

func (k *kernel) parameters() []C.struct_goffload_param {
	return unsafe.Slice(k.info.params, k.info.param_count)
}

func (k *kernel) describeParameter(index uint64, offset *uint64, size cu.Optional[uint64]) error {
	if index >= uint64(k.info.param_count) {
		return cu.InvalidValue
	}
	size.Set(uint64(k.parameters()[index].size))
	return give(offset, uint64(k.parameters()[index].offset))
}

func (k *kernel) maxThreads() uint64 {
	if limit := uint64(k.info.max_threads); limit != 0 {
		return min(limit, maxThreads)
	}
	return maxThreads
}

func kernelAttribute(out *int32, a cu.KernelAttribute, k *kernel) error {
	values := [...]int32{
		cu.KernelMaxThreads: int32(k.maxThreads()), cu.KernelStaticShared: int32(k.info.static_shared), cu.KernelLocalMemory: int32(k.info.local_size),
		cu.KernelRegisters: maxRegisters / 2048, // so few that they limit nothing
		cu.KernelPTXArch:   int32(k.module.sm), cu.KernelBinaryArch: int32(k.module.sm),
		cu.KernelMaxDynamicShared: k.maxDynamicShared, cu.KernelSharedCarveout: k.carveout, cu.KernelNeedsClusterSize: cu.Flag(k.needsCluster),
		cu.KernelClusterX: int32(k.cluster[0]), int32(k.cluster[1]), int32(k.cluster[2]),
		cu.KernelLargeClusters: cu.Flag(k.largeClusters), cu.KernelClusterPolicy: k.clusterPolicy,
	}
	if a < 0 || int(a) >= len(values) {
		return cu.InvalidValue
	}
	return give(out, values[a])
}

func (k *kernel) setAttribute(a cu.KernelAttribute, value int32) error {
	switch a {
	case cu.KernelMaxDynamicShared:
		return set(&k.maxDynamicShared, value, value >= 0 && value <= attributes[cu.MaxSharedPerBlockOptIn]-int32(k.info.static_shared))
	case cu.KernelSharedCarveout:
		return set(&k.carveout, value, value >= -1 && value <= 100)
	case cu.KernelClusterX, cu.KernelClusterX + 1, cu.KernelClusterX + 2:
		if k.clusterIsFixed {
			return cu.NotPermitted
		}
		return set(&k.cluster[a-cu.KernelClusterX], uint32(value), value >= 0)
	case cu.KernelLargeClusters:
		return give(&k.largeClusters, value != 0)
	}
	return set(&k.clusterPolicy, value, a == cu.KernelClusterPolicy && value >= 0 && value <= 2)
}

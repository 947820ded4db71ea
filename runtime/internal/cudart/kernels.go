package cudart

import "C"

import (
	"cmp"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// funcAttributes is cudaFuncAttributes. The rest concerns clusters.
type funcAttributes struct {
	sizes [3]uint64
	ints  [7]int32
	_     [22]int32
}

var (
	funcSizes = [...]device.KernelAttribute{device.KernelStaticShared, device.KernelConstantMemory, device.KernelLocalMemory}
	funcInts  = [...]device.KernelAttribute{
		device.KernelMaxThreads, device.KernelRegisters, device.KernelPTXArch, device.KernelBinaryArch,
		device.KernelCacheMode, device.KernelMaxDynamicShared, device.KernelSharedCarveout,
	}
)

//export cudaFuncGetAttributes
func cudaFuncGetAttributes(out, stub uintptr) status {
	return query(libc.At[funcAttributes](out), func(c *context) (all funcAttributes, err error) {
		err = c.withKernel(stub, func(k device.Kernel, _ *symbol) (err error) {
			read := func(a device.KernelAttribute) int {
				value, e := k.Attribute(a)
				err = cmp.Or(err, e)
				return value
			}
			for i, a := range funcSizes {
				all.sizes[i] = uint64(read(a))
			}
			for i, a := range funcInts {
				all.ints[i] = int32(read(a))
			}
			return err
		})
		return all, err
	})
}

//export cudaFuncSetAttribute
func cudaFuncSetAttribute(stub uintptr, attribute, value int32) status {
	return onDevice(func(c *context) error {
		return c.withKernel(stub, func(k device.Kernel, _ *symbol) error {
			if attribute < 0 {
				return device.InvalidValue
			}
			return k.SetAttribute(device.KernelAttribute(attribute), int(value))
		})
	})
}

//export cudaFuncSetCacheConfig
func cudaFuncSetCacheConfig(stub uintptr, config uint32) status {
	return onDevice(func(c *context) error {
		return c.withKernel(stub, func(k device.Kernel, _ *symbol) error {
			if config > lastCacheConfig {
				return device.InvalidValue
			}
			return k.SetAttribute(device.KernelCachePreference, int(config))
		})
	})
}

//export cudaOccupancyMaxActiveBlocksPerMultiprocessor
func cudaOccupancyMaxActiveBlocksPerMultiprocessor(out *int32, stub uintptr, threads int32, shared uint64) status {
	return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, stub, threads, shared, 0)
}

//export cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
func cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out *int32, stub uintptr, threads int32, shared uint64, flags uint32) status {
	return query(out, func(c *context) (int32, error) {
		var blocks int
		err := c.withKernel(stub, func(k device.Kernel, _ *symbol) (err error) {
			if threads <= 0 || flags > 1 {
				return device.InvalidValue
			}
			blocks, err = k.Occupancy(int(threads), shared, flags)
			return err
		})
		return int32(blocks), err
	})
}

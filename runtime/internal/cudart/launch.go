package cudart

// #include "dim3.h"
import "C"

import (
	"cmp"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

type launchLimits struct {
	grid, block [3]int
	threads     int
}

func (c *context) readLimits() (l launchLimits, err error) {
	read := func(a device.Attribute) int {
		value, e := c.Attribute(a)
		err = cmp.Or(err, e)
		return value
	}
	for i := range device.Attribute(3) {
		l.grid[i], l.block[i] = read(device.MaxGridX+i), read(device.MaxBlockX+i)
	}
	l.threads = read(device.MaxThreadsPerBlock)
	return l, err
}

// checkShape is here because the driver's own error for a bad shape is not the
// one that programs expect of the runtime.
func (c *context) checkShape(l *device.Launch) error {
	limits, err := c.limits()
	if err != nil {
		return err
	}
	for i := range 3 {
		if l.Grid[i] == 0 || int(l.Grid[i]) > limits.grid[i] || l.Block[i] == 0 || int(l.Block[i]) > limits.block[i] {
			return device.InvalidConfiguration
		}
	}
	if int(l.Block[0]*l.Block[1]*l.Block[2]) > limits.threads {
		return device.InvalidConfiguration
	}
	return nil
}

func dimensions(d C.dim3) [3]uint32 { return [3]uint32{uint32(d.x), uint32(d.y), uint32(d.z)} }

//export cudaLaunchKernel
func cudaLaunchKernel(stub uintptr, grid, block C.dim3, arguments uintptr, shared uint64, stream uintptr) status {
	l := &device.Launch{
		Grid: dimensions(grid), Block: dimensions(block), Shared: shared,
		Stream: device.Stream(stream), Pointers: arguments,
	}
	return onDevice(func(c *context) error {
		if err := c.checkShape(l); err != nil {
			return err
		}
		return c.withKernel(stub, func(k device.Kernel, s *symbol) error {
			if libc.Tracing() {
				libc.Report("launch %s, grid %v, block %v, %d bytes of dynamic shared memory", libc.String(s.name), l.Grid, l.Block, shared)
			}
			return k.Launch(l)
		})
	})
}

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
			return k.SetAttribute(device.KernelAttribute(attribute), int(value))
		})
	})
}

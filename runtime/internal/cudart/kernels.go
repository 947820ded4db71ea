package cudart

import (
	"cmp"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
)

// funcAttributes is a cudaFuncAttributes.
type funcAttributes struct {
	sizes [3]uint64
	ints  [13]int32
	_     [16]int32
}

var (
	funcSizes = [...]cu.KernelAttribute{cu.KernelStaticShared, cu.KernelConstantMemory, cu.KernelLocalMemory}
	funcInts  = [...]cu.KernelAttribute{
		cu.KernelMaxThreads, cu.KernelRegisters, cu.KernelPTXArch, cu.KernelBinaryArch, cu.KernelCacheMode, cu.KernelMaxDynamicShared, cu.KernelSharedCarveout,
		cu.KernelNeedsClusterSize, cu.KernelClusterX, cu.KernelClusterX + 1, cu.KernelClusterX + 2, cu.KernelClusterPolicy, cu.KernelLargeClusters,
	}
)

func kernelCalls() abi.Calls {
	return abi.Calls{
		"cudaFuncGetAttributes": func(c *context, out *funcAttributes, stub uintptr) error {
			return c.withFunction(stub, out.read)
		},
		// A kernel's handle is its stub, which stays good on every device and after a reset.
		"__cudaGetKernel": give[uintptr],
		// The program may give these to the driver, whose launches take a function for a kernel.
		"cudaGetKernel cudaGetFuncBySymbol": func(c *context, out *uintptr, stub uintptr) error {
			return c.withFunction(stub, func(function uintptr) error { return give(out, function) })
		},
		"cudaKernelSetAttributeForDevice": func(kernel uintptr, a cu.KernelAttribute, value int32, d *device.Device) error {
			if stub, ok := stubs.Load(kernel); ok {
				return d.Do(func() error {
					return contextFor(d).withFunction(stub.(uintptr), func(function uintptr) error { return cu.API.FuncSetAttribute(function, a, value) })
				})
			}
			return cu.API.KernelSetAttribute(a, value, kernel, d.Handle)
		},
		"cudaOccupancyMaxPotentialClusterSize": func(c *context, out *int32, stub uintptr, config *launchConfig) error {
			return c.withFunction(stub, func(function uintptr) error { return cu.API.MaxClusterSize(out, function, config.forDriver()) })
		},
		"cudaOccupancyMaxActiveClusters": func(c *context, out *int32, stub uintptr, config *launchConfig) error {
			return c.withFunction(stub, func(function uintptr) error { return cu.API.MaxClusters(out, function, config.forDriver()) })
		},
	}
}

func (all *funcAttributes) read(function uintptr) (err error) {
	*all = funcAttributes{}
	for i, a := range funcSizes {
		var size int32
		err = cmp.Or(err, cu.API.FuncGetAttribute(&size, a, function))
		all.sizes[i] = uint64(size)
	}
	for i, a := range funcInts {
		err = cmp.Or(err, cu.API.FuncGetAttribute(&all.ints[i], a, function))
	}
	return err
}

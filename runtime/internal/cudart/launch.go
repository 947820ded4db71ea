package cudart

// #include "types.h"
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
	if int(l.Threads()) > limits.threads {
		return device.InvalidConfiguration
	}
	return nil
}

func dimensions(d C.dim3) [3]uint32 { return [3]uint32{uint32(d.x), uint32(d.y), uint32(d.z)} }

func launch(stub uintptr, l device.Launch) status {
	return onDevice(func(c *context) error {
		if err := c.checkShape(&l); err != nil {
			return err
		}
		return c.withKernel(stub, func(k device.Kernel, s *symbol) error {
			if libc.Tracing() {
				libc.Report("launch %s, grid %v, block %v, %d bytes of dynamic shared memory", libc.String(s.name), l.Grid, l.Block, l.Shared)
			}
			return k.Launch(l)
		})
	})
}

func describeLaunch(grid, block C.dim3, arguments uintptr, shared uint64, stream uintptr) device.Launch {
	return device.Launch{Grid: dimensions(grid), Block: dimensions(block), Shared: shared, Stream: device.Stream(stream), Pointers: arguments}
}

//export cudaLaunchKernel
func cudaLaunchKernel(stub uintptr, grid, block C.dim3, arguments uintptr, shared uint64, stream uintptr) status {
	return launch(stub, describeLaunch(grid, block, arguments, shared, stream))
}

//export cudaLaunchCooperativeKernel
func cudaLaunchCooperativeKernel(stub uintptr, grid, block C.dim3, arguments uintptr, shared uint64, stream uintptr) status {
	l := describeLaunch(grid, block, arguments, shared, stream)
	l.Attributes = []device.LaunchAttribute{{ID: device.Cooperative, Value: [16]uint32{1}}}
	return launch(stub, l)
}

// launchConfig is cudaLaunchConfig_t.
type launchConfig struct {
	grid, block        C.dim3
	shared             uint64
	stream, attributes uintptr
	count              uint32
}

func launchConfigured(config, stub, arguments uintptr, stream func(uintptr) uintptr) status {
	if config == 0 {
		return finish(device.InvalidValue)
	}
	c := libc.At[launchConfig](config)
	l := describeLaunch(c.grid, c.block, arguments, c.shared, stream(c.stream))
	l.Attributes = libc.Slice[device.LaunchAttribute](c.attributes, int(c.count))
	return launch(stub, l)
}

//export cudaLaunchKernelExC
func cudaLaunchKernelExC(config, stub, arguments uintptr) status {
	return launchConfigured(config, stub, arguments, func(stream uintptr) uintptr { return stream })
}

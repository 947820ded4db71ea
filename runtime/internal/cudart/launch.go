package cudart

import (
	"cmp"
	"math"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// launchConfig is a cudaLaunchConfig_t.
type launchConfig struct {
	grid, block cu.Dim
	shared      uint64
	stream      cu.Stream
	attributes  *cu.LaunchAttribute
	count       uint32
}

// forDriver saturates the size of shared memory, which is then refused like any that is too large.
func (l *launchConfig) forDriver() *cu.LaunchConfig {
	return &cu.LaunchConfig{Grid: l.grid, Block: l.block, Shared: uint32(min(l.shared, math.MaxInt32)), Stream: l.stream, Attributes: l.attributes, Count: l.count}
}

func launchCalls() abi.Calls {
	return abi.Calls{
		"cudaLaunchKernel __cudaLaunchKernel": launchPlainly,
		"cudaLaunchCooperativeKernel": func(c *context, stub uintptr, grid, block cu.Dim, arguments uintptr, shared uint64, s cu.Stream) error {
			l := launchConfig{grid: grid, block: block, shared: shared, stream: s}
			return c.launchWithAttributes(l.forDriver().Cooperating(), stub, arguments)
		},
		"cudaLaunchKernelExC": func(c *context, call api.Call, l *launchConfig, stub, arguments uintptr) error {
			config := l.forDriver()
			config.Stream = ownIf(call.PerThread, config.Stream)
			return c.launchWithAttributes(config, stub, arguments)
		},
	}
}

// ownIf gives stream zero its meaning under --default-stream per-thread.
func ownIf(perThread bool, s cu.Stream) cu.Stream {
	if perThread && s == cu.DefaultStream {
		return cu.PerThreadStream
	}
	return s
}

// launchFromFrame is launchPlainly without reflection, since programs make no call more often.
func launchFromFrame(call api.Call) abi.Function {
	return func(f *abi.Frame) error {
		c, err := current()
		if err != nil {
			return err
		}
		grid, block, rest := (*cu.Dim)(unsafe.Pointer(&f.Integers[1])), (*cu.Dim)(unsafe.Pointer(&f.Integers[3])), libc.At[[2]uint64](f.Stack)
		return launchPlainly(c, f.Integers[0], *grid, *block, f.Integers[5], rest[0], ownIf(call.PerThread, cu.Stream(rest[1])))
	}
}

func launchPlainly(c *context, stub uintptr, grid, block cu.Dim, arguments uintptr, shared uint64, s cu.Stream) error {
	return c.launch(stub, grid, block, shared, func(function uintptr) error {
		return cu.API.Launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2], uint32(min(shared, math.MaxInt32)), s, arguments, 0)
	})
}

func (c *context) launchWithAttributes(l *cu.LaunchConfig, stub, arguments uintptr) error {
	return c.launch(stub, l.Grid, l.Block, uint64(l.Shared), func(function uintptr) error { return cu.API.LaunchEx(l, function, arguments, 0) })
}

func (c *context) launch(stub uintptr, grid, block cu.Dim, shared uint64, call func(function uintptr) error) error {
	if err := c.checkShape(grid, block); err != nil {
		return err
	}
	function, s, err := c.function(stub)
	if err != nil {
		return err
	}
	if libc.Tracing() && s != nil {
		libc.Report("launch %s, grid %v, block %v, %d bytes of dynamic shared memory", libc.String(s.name), grid, block, shared)
	}
	return s.blame(call(function), cu.InvalidFunction)
}

type launchLimits struct {
	grid, block [3]int
	threads     int
}

func (c *context) readLimits() (l launchLimits, err error) {
	read := func(a cu.Attribute) int {
		value, e := c.Attribute(a)
		err = cmp.Or(err, e)
		return value
	}
	for i := range cu.Attribute(3) {
		l.grid[i], l.block[i] = read(cu.MaxGridX+i), read(cu.MaxBlockX+i)
	}
	l.threads = read(cu.MaxThreadsPerBlock)
	return l, err
}

// checkShape is here because the driver's own error for a bad shape is not the one that programs expect of the runtime.
func (c *context) checkShape(grid, block cu.Dim) error {
	limits, err := c.limits()
	if err != nil {
		return err
	}
	for i := range 3 {
		if grid[i] == 0 || int(grid[i]) > limits.grid[i] || block[i] == 0 || int(block[i]) > limits.block[i] {
			return cu.InvalidConfiguration
		}
	}
	if int(block.Count()) > limits.threads {
		return cu.InvalidConfiguration
	}
	return nil
}

package cudart

import (
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

func symbolCalls() abi.Calls {
	return abi.Calls{
		"cudaGetSymbolAddress": func(c *context, out *uintptr, shadow uintptr) error {
			address, _, err := c.variable(shadow)
			return giveUnless(out, address, err)
		},
		"cudaGetSymbolSize": func(c *context, out *uint64, shadow uintptr) error {
			_, size, err := c.variable(shadow)
			return giveUnless(out, size, err)
		},
		"cudaMemcpyToSymbol cudaMemcpyToSymbolAsync":     copySymbol(toSymbol),
		"cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync": copySymbol(fromSymbol),
		// This precedes the host's first use of one of nvcc's __managed__ variables, which cannot fail.
		"__cudaInitModule": func(wrapper uintptr) uint32 {
			c, err := current()
			if err == nil {
				err = c.bindManaged(registry.module(wrapper))
			}
			if err != nil {
				abi.Report(err)
				libc.Fatal("the host uses a __managed__ variable, and no device can hold it (%v)", cu.CodeOf(err))
			}
			return 1
		},
	}
}

// symbolEnds returns the addresses of a copy that has a variable at one end.
type symbolEnds func(c *context, to, from uintptr, size, offset uint64, d device.Direction) (_, _ uintptr, err error)

func toSymbol(c *context, shadow, from uintptr, size, offset uint64, d device.Direction) (_, _ uintptr, err error) {
	to, err := c.partOf(shadow, size, offset, d, device.HostToDevice)
	return to, from, err
}

func fromSymbol(c *context, to, shadow uintptr, size, offset uint64, d device.Direction) (_, _ uintptr, err error) {
	from, err := c.partOf(shadow, size, offset, d, device.DeviceToHost)
	return to, from, err
}

func (c *context) partOf(shadow uintptr, size, offset uint64, d, usual device.Direction) (uintptr, error) {
	address, limit, err := c.variable(shadow)
	switch {
	case err != nil:
		return 0, err
	case offset > limit || size > limit-offset:
		return 0, cu.InvalidValue
	case d != usual && d != device.DeviceToDevice && d != device.Inferred:
		return 0, cu.InvalidDirection
	}
	return address + uintptr(offset), nil
}

func copySymbol(ends symbolEnds) any {
	return func(c *context, to, from uintptr, size, offset uint64, d device.Direction, s cu.Stream) error {
		to, from, err := ends(c, to, from, size, offset, d)
		if err != nil {
			return err
		}
		return c.copy(to, from, size, d, s)
	}
}

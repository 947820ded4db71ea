package cudart

import "C"

import "goffload/runtime/internal/device"

//export cudaGetSymbolAddress
func cudaGetSymbolAddress(out *uintptr, shadow uintptr) status {
	return query(out, func(c *context) (uintptr, error) {
		address, _, err := c.variable(shadow)
		return address, err
	})
}

//export cudaGetSymbolSize
func cudaGetSymbolSize(out *uint64, shadow uintptr) status {
	return query(out, func(c *context) (uint64, error) {
		_, size, err := c.variable(shadow)
		return size, err
	})
}

// copySymbol copies between part of a variable and other. The usual direction,
// to or from the host, says which is the destination.
func copySymbol(shadow, other uintptr, size, offset uint64, usual device.Direction, kind int32, stream uintptr) status {
	return onDevice(func(c *context) error {
		address, limit, err := c.variable(shadow)
		direction := device.Direction(kind)
		switch {
		case err != nil:
			return err
		case offset > limit || size > limit-offset:
			return device.InvalidValue
		case direction != usual && direction != device.DeviceToDevice && direction != device.Inferred:
			return device.InvalidDirection
		}
		to, from := address+uintptr(offset), other
		if usual == device.DeviceToHost {
			to, from = from, to
		}
		return c.copy(to, from, size, direction, device.Stream(stream))
	})
}

//export cudaMemcpyToSymbol
func cudaMemcpyToSymbol(shadow, from uintptr, size, offset uint64, kind int32) status {
	return cudaMemcpyToSymbolAsync(shadow, from, size, offset, kind, blocking)
}

//export cudaMemcpyToSymbolAsync
func cudaMemcpyToSymbolAsync(shadow, from uintptr, size, offset uint64, kind int32, stream uintptr) status {
	return copySymbol(shadow, from, size, offset, device.HostToDevice, kind, stream)
}

//export cudaMemcpyFromSymbol
func cudaMemcpyFromSymbol(to, shadow uintptr, size, offset uint64, kind int32) status {
	return cudaMemcpyFromSymbolAsync(to, shadow, size, offset, kind, blocking)
}

//export cudaMemcpyFromSymbolAsync
func cudaMemcpyFromSymbolAsync(to, shadow uintptr, size, offset uint64, kind int32, stream uintptr) status {
	return copySymbol(shadow, to, size, offset, device.DeviceToHost, kind, stream)
}

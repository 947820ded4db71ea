package cudart

import "C"

import (
	"cmp"

	"goffload/runtime/internal/device"
)

//export cudaGetDeviceCount
func cudaGetDeviceCount(out *int32) status {
	if out == nil {
		return finish(device.InvalidValue)
	}
	*out = 0
	p, err := selected()
	if err == nil {
		*out = int32(len(p.contexts))
	}
	return finish(err)
}

//export cudaGetDevice
func cudaGetDevice(out *int32) status {
	return query(out, func(c *context) (int32, error) { return int32(c.ordinal), nil })
}

//export cudaDeviceGetAttribute
func cudaDeviceGetAttribute(out *int32, attribute, ordinal int32) status {
	return onOrdinal(ordinal, func(c *context) error {
		value, err := c.Attribute(device.Attribute(attribute))
		if out == nil || err != nil {
			return cmp.Or[error](err, device.InvalidValue)
		}
		*out = int32(value)
		return nil
	})
}

// CUDA 12's headers call this.
//
//export cudaGetDeviceProperties_v2
func cudaGetDeviceProperties_v2(out uintptr, ordinal int32) status {
	return onOrdinal(ordinal, func(c *context) error { return writeProperties(out, c, 12) })
}

// CUDA 13's headers call this.
//
//export cudaGetDeviceProperties
func cudaGetDeviceProperties(out uintptr, ordinal int32) status {
	return onOrdinal(ordinal, func(c *context) error { return writeProperties(out, c, 13) })
}

//export cudaDeviceSynchronize
func cudaDeviceSynchronize() status { return onDevice((*context).Finish) }

//export cudaDeviceReset
func cudaDeviceReset() status {
	return onDevice(func(c *context) error {
		c.unloadAll()
		return c.Reset()
	})
}

// Without a driver the version is zero, and that is not an error.
//
//export cudaDriverGetVersion
func cudaDriverGetVersion(out *int32) status {
	version := 0
	if p, err := selected(); err == nil {
		version = p.driverVersion
	}
	return store(out, int32(version))
}

//export cudaRuntimeGetVersion
func cudaRuntimeGetVersion(out *int32) status { return store(out, apiVersion) }

func store(out *int32, value int32) status {
	if out == nil {
		return finish(device.InvalidValue)
	}
	*out = value
	return 0
}

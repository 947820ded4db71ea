package cudart

import (
	"cmp"
	"slices"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libcuda"
	"goffload/runtime/internal/platform"
)

const (
	deviceFlags = 0xff
	mapHost     = 8 // which is always on
)

func deviceCalls() abi.Calls {
	return abi.Calls{
		"cudaGetDeviceCount": func(out *int32) error {
			p, err := platform.Chosen()
			if *out = 0; err == nil {
				*out = int32(len(p.Devices))
			}
			return err
		},
		"cudaGetDevice": func(out *int32) error {
			return onDevice(func(d *device.Device) error { return give(out, int32(d.Ordinal)) })
		},
		"cudaSetDevice": (*device.Device).MakeCurrent,
		"cudaInitDevice": func(d *device.Device, flags, flagsAreValid uint32) (err error) {
			if flagsAreValid != 0 {
				err = setFlags(d, flags)
			}
			_, errStart := d.Context()
			return cmp.Or(err, errStart)
		},
		"cudaSetValidDevices": func(list cu.Optional[int32], count int32) error {
			if count == 0 {
				return nil
			}
			return preferDevices(list.Pointer, count)
		},
		"cudaChooseDevice": chooseDevice,
		"cudaDeviceGetByPCIBusId": func(out *int32, text uintptr) error {
			return onDevice(func(d *device.Device) error { return giveOrdinal(out, d.System, cu.API.DeviceGetByBusID(out, text)) })
		},
		"cudaStreamGetDevice": func(c *context, s cu.Stream, out *int32) error {
			return giveOrdinal(out, c.System, cu.API.StreamGetDevice(s, out))
		},
		// A context that the program made is its own to destroy.
		"cudaDeviceReset cudaThreadExit": func() error {
			return onDevice(func(d *device.Device) error { return contextFor(d.Devices[d.Ordinal]).reset() })
		},
		"cudaSetDeviceFlags": func(flags uint32) error {
			return onDevice(func(d *device.Device) error { return setFlags(d, flags) })
		},
		"cudaGetDeviceFlags": func(out *uint32) error {
			return onDevice(func(d *device.Device) error {
				err := cu.API.PrimaryGetState(d.Handle, out, new(int32))
				return giveUnless(out, *out|mapHost, err)
			})
		},
		// The headers of CUDA 12 call the first, and those of CUDA 13 the second.
		"cudaGetDeviceProperties_v2": func(out uintptr, d *device.Device) error { return writeProperties(out, d, 12) },
		"cudaGetDeviceProperties":    func(out uintptr, d *device.Device) error { return writeProperties(out, d, 13) },

		"cudaRuntimeGetVersion":       func(out *int32) error { return give(out, cu.Version12) },
		"goffload_runtime_version_13": func(out *int32) error { return give(out, cu.Version13) },
		"cudaDriverGetVersion": func(out *int32) error { // without a driver it is zero, and that is not an error
			*out = 0
			if p, err := platform.Chosen(); err == nil {
				*out = int32(p.Version)
			}
			return nil
		},
		"cudaGetDriverEntryPoint": func(call api.Call, name uintptr, out *uintptr, flags uint64, result cu.Optional[int32]) error {
			return entryPoint(call, name, out, cu.Version12, flags, result)
		},
		"cudaGetDriverEntryPointByVersion": entryPoint,
	}
}

func setFlags(d *device.Device, flags uint32) error {
	if flags > deviceFlags {
		return cu.InvalidValue
	}
	return cu.API.PrimarySetFlags(d.Handle, flags&^mapHost)
}

// giveOrdinal replaces the handle that a call of the driver has stored.
func giveOrdinal(out *int32, s *device.System, err error) error {
	if err != nil {
		return err
	}
	d, err := s.WithHandle(*out)
	if err != nil {
		return err
	}
	return give(out, int32(d.Ordinal))
}

// preferDevices gives a thread that has no device yet the first of a list.
func preferDevices(first *int32, count int32) error {
	if first == nil || count < 0 {
		return cu.InvalidValue
	}
	var chosen *device.Device
	for _, ordinal := range slices.Backward(unsafe.Slice(first, count)) {
		var err error
		if chosen, err = platform.Device(ordinal); err != nil {
			return err
		}
	}
	var context uintptr
	if err := cu.API.CtxGetCurrent(&context); err != nil || context != 0 {
		return err
	}
	return chosen.MakeCurrent()
}

// chooseDevice takes the first with as much memory as is asked for, or else the first of all.
func chooseDevice(out *int32, wanted *[memoryAt/8 + 1]uint64) error {
	return onDevice(func(d *device.Device) error {
		return give(out, int32(max(0, slices.IndexFunc(d.Devices, func(d *device.Device) bool {
			id, err := d.Identify()
			return err == nil && id.Memory >= wanted[memoryAt/8]
		}))))
	})
}

func entryPoint(call api.Call, name uintptr, out *uintptr, version int32, flags uint64, result cu.Optional[int32]) error {
	if _, err := platform.Chosen(); err != nil {
		return err
	}
	if flags == 0 && call.PerThread {
		flags = libcuda.ForPerThreadStream
	}
	return libcuda.FindFunction(name, out, version, flags, result)
}

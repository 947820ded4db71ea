package cpu

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A device's handle is its ordinal.
type device struct {
	ordinal           int32
	primary           *context
	retains           int
	defaultPool, pool *pool
	graphMemory       usage
}

var devices []*device

func newDevice(ordinal int32) *device {
	d := &device{ordinal: ordinal}
	d.primary, d.defaultPool = newContext(d, 0), newPool(d, 0)
	d.pool = d.defaultPool
	return d
}

func findDevice(ordinal int32) (*device, error) {
	if ordinal < 0 || int(ordinal) >= len(devices) {
		return nil, cu.InvalidDevice
	}
	return devices[ordinal], nil
}

func deviceCalls() abi.Calls {
	return abi.Calls{
		"cuInit":             func(flags uint32) error { return require(flags == 0) },
		"cuDriverGetVersion": func(out *int32) error { return give(out, cu.Version13) },
		"cuDeviceGetCount":   func(out *int32) error { return give(out, int32(len(devices))) },
		"cuDeviceGet":        func(out *int32, d *device) error { return give(out, d.ordinal) },
		"cuDeviceGetName":    func(out *byte, size int32, _ *device) error { return giveText(out, size, "goffload CPU") },
		"cuDeviceGetUuid cuDeviceGetUuid_v2": func(out *[16]byte, d *device) error {
			return give(out, [16]byte{15: byte(d.ordinal)})
		},
		"cuDeviceTotalMem_v2":   func(out *uint64, _ *device) error { return give(out, totalMemory()) },
		"cuDeviceGetAttribute":  deviceAttribute,
		"cuDeviceGetPCIBusId":   func(out *byte, size int32, d *device) error { return giveText(out, size, d.busID()) },
		"cuDeviceGetByPCIBusId": deviceOnBus,
		"cuDeviceComputeCapability": func(major, minor *int32, _ *device) error {
			*major = attributes[cu.CapabilityMajor]
			return give(minor, attributes[cu.CapabilityMinor])
		},
		"cuDeviceCanAccessPeer":              func(out *int32, d, peer *device) error { return give(out, cu.Flag(d != peer)) },
		"cuDeviceGetP2PAttribute":            peerAttribute,
		"cuDeviceGetTexture1DLinearMaxWidth": func(out *uint64, _ cu.Format, _ uint32, _ *device) error { return give(out, maxLinearTexels) },
		"cuMemGetInfo_v2":                    memoryInfo,
	}
}

func giveText(out *byte, size int32, text string) error {
	if size > 0 {
		buffer := unsafe.Slice(out, size)
		buffer[copy(buffer[:size-1], text)] = 0
	}
	return require(size > 0)
}

func deviceAttribute(out *int32, a cu.Attribute, d *device) error {
	switch {
	case a < 1 || a > cu.LastAttribute:
		return cu.InvalidValue
	case a == cu.PCIBus:
		return give(out, d.ordinal)
	}
	return give(out, attributes[a])
}

func (d *device) busID() string { return fmt.Sprintf("0000:%02X:00.0", d.ordinal) }

// deviceOnBus takes an ID without its domain or its function too, and numbers of any length.
func deviceOnBus(out *int32, text uintptr) error {
	id := libc.String(text)
	if strings.Count(id, ":") == 1 {
		id = "0:" + id
	}
	if !strings.Contains(id, ".") {
		id += ".0"
	}
	var domain, bus, slot, function int
	_, err := fmt.Sscanf(id, "%x:%x:%x.%x", &domain, &bus, &slot, &function)
	id = fmt.Sprintf("%04X:%02X:%02X.%X", domain, bus, slot, function)
	i := slices.IndexFunc(devices, func(d *device) bool { return err == nil && d.busID() == id })
	if i < 0 {
		return cu.InvalidDevice
	}
	return give(out, int32(i))
}

func peerAttribute(out *int32, a int32, from, to *device) error {
	const rank, last = 1, 4 // between them is whether access, atomics and arrays are supported
	if from == to {
		return cu.InvalidDevice
	}
	return set(out, cu.Flag(a != rank), a >= rank && a <= last)
}

func systemInfo() (info syscall.Sysinfo_t) {
	_ = syscall.Sysinfo(&info) // it fails only for a bad address
	return info
}

var totalMemory = sync.OnceValue(func() uint64 {
	info := systemInfo()
	return (info.Totalram + info.Totalswap) * uint64(info.Unit)
})

func memoryInfo(_ *context, free, total cu.Optional[uint64]) error {
	info := systemInfo()
	free.Set((info.Freeram + info.Bufferram) * uint64(info.Unit))
	total.Set(totalMemory())
	return nil
}

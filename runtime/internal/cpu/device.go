// Package cpu is the back end that uses the host's processor as a device. It
// runs CUDA kernels that were lowered from PTX, and OpenMP's native images.
//
// Work is done by the time the call that submits it returns, which is one of
// the orders that streams allow.
package cpu

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/ranges"
)

// Device is the process's one CPU device.
var Device device.Device = theDevice

var theDevice = newDevice()

type cpu struct {
	// fault is the error of a kernel that failed. As on a GPU, every later call
	// returns it until the device is reset.
	fault atomic.Int32

	mu         sync.Mutex
	memory     ranges.Map[allocation]
	modules    map[*module]bool
	streams    map[device.Stream]bool
	events     map[device.Event]*event
	lastHandle uintptr
}

func newDevice() *cpu {
	return &cpu{
		modules: map[*module]bool{}, streams: map[device.Stream]bool{}, events: map[device.Event]*event{},
		lastHandle: uintptr(device.PerThreadStream),
	}
}

// The limits are those of NVIDIA's GPUs, so that a launch that works here works there.
const (
	maxThreads     = 1024
	maxShared      = 48 << 10
	maxSharedOptIn = 227 << 10
)

// attributes leaves at zero the features that the device lacks.
var attributes = map[device.Attribute]int{
	device.CapabilityMajor: 7, device.CapabilityMinor: 5,
	device.WarpSize:           32,
	device.MaxThreadsPerBlock: maxThreads,
	device.MaxBlockX:          maxThreads, device.MaxBlockX + 1: maxThreads, device.MaxBlockX + 2: 64,
	device.MaxGridX: math.MaxInt32, device.MaxGridX + 1: math.MaxUint16, device.MaxGridX + 2: math.MaxUint16,
	device.MaxSharedPerBlock: maxShared, device.MaxSharedPerBlockOptIn: maxSharedOptIn,
	device.MaxRegistersPerBlock: 64 << 10,
	device.ConstantMemory:       64 << 10,
	device.MaxPitch:             math.MaxInt32,
	device.TextureAlignment:     alignment,
	device.ClockKHz:             int(time.Millisecond),

	// A core runs one block at a time.
	device.Multiprocessors:             runtime.NumCPU(),
	device.MaxBlocksPerMultiprocessor:  1,
	device.MaxThreadsPerMultiprocessor: maxThreads,
	device.MaxSharedPerMultiprocessor:  maxSharedOptIn,
	device.RegistersPerMultiprocessor:  64 << 10,

	device.Integrated: 1, device.CanMapHostMemory: 1, device.UnifiedAddressing: 1,
	device.ManagedMemory: 1, device.ConcurrentManagedAccess: 1,
}

func (*cpu) Attribute(a device.Attribute) (int, error) {
	if a < 1 || a > device.LastAttribute {
		return 0, device.InvalidValue
	}
	return attributes[a], nil
}

func (*cpu) Identify() (device.Identity, error) {
	var info syscall.Sysinfo_t
	err := syscall.Sysinfo(&info)
	return device.Identity{Name: "goffload CPU", Memory: info.Totalram * uint64(info.Unit)}, err
}

func (*cpu) FreeMemory() (uint64, error) {
	var info syscall.Sysinfo_t
	err := syscall.Sysinfo(&info)
	return (info.Freeram + info.Bufferram) * uint64(info.Unit), err
}

func (d *cpu) Finish() error {
	if code := device.Code(d.fault.Load()); code != 0 {
		return code
	}
	return nil
}

// locked runs an operation on the tables, unless the device has failed.
func (d *cpu) locked(operation func() error) error {
	if err := d.Finish(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return operation()
}

func (d *cpu) Reset() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.freeAll()
	clear(d.streams)
	clear(d.events)
	d.fault.Store(0)
	return nil
}

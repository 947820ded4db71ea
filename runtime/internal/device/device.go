// Package device is what the runtime's ABIs have in common above CUDA's driver API: a device with a context, and modules on it.
//
// Its methods must be called on a locked thread, as every call from C is, because a back end keeps a context for each thread.
package device

import (
	"bytes"
	"cmp"
	"sync"
	"sync/atomic"

	"goffload/runtime/internal/cu"
)

// A Device works in its primary context, or in one that the program has made current.
type Device struct {
	Ordinal int
	Handle  int32
	*System

	mu      sync.Mutex
	context atomic.Uintptr // retained on first use; queries need none
	trials  sync.Map       // why the driver refused an image, or nil, by its digest
}

// A System is the devices of a back end.
type System struct {
	IsGPU   bool
	Version int // of the API that it supports: 12040 for 12.4
	Devices []*Device

	primaries sync.Map // the Device of each primary context that has been retained
	others    sync.Map // one for each context that the program made itself, by its ID, since addresses are reused
}

// Open lists the devices of the back end that is installed.
func Open(isGPU bool) (*System, error) {
	var version, count int32
	err := cmp.Or(cu.API.DriverGetVersion(&version), cu.API.DeviceGetCount(&count))
	s := &System{IsGPU: isGPU, Version: int(version)}
	for ordinal := range count {
		d := &Device{Ordinal: int(ordinal), System: s}
		s.Devices, err = append(s.Devices, d), cmp.Or(err, cu.API.DeviceGet(&d.Handle, ordinal))
	}
	if err != nil {
		return nil, cu.CodeOf(err).Explain("the driver did not open its devices (%v)", err)
	}
	return s, nil
}

// Identity is what describes a device apart from its attributes.
type Identity struct {
	Name   string
	UUID   [16]byte
	Memory uint64
}

func (d *Device) Identify() (id Identity, err error) {
	var name [256]byte
	err = cmp.Or(cu.API.DeviceGetName(&name[0], int32(len(name)), d.Handle), cu.API.DeviceGetUUID(&id.UUID, d.Handle), cu.API.DeviceTotalMem(&id.Memory, d.Handle))
	text, _, _ := bytes.Cut(name[:], []byte{0})
	id.Name = string(text)
	return id, err
}

func (d *Device) Attribute(a cu.Attribute) (int, error) {
	var value int32
	err := cu.API.DeviceGetAttribute(&value, a, d.Handle)
	return int(value), err
}

// Finish waits for all work.
func (d *Device) Finish() error { return d.Do(cu.API.CtxSynchronize) }

// FinishStream waits for a stream's.
func (d *Device) FinishStream(s cu.Stream) error {
	return d.Do(func() error { return cu.API.StreamSynchronize(s) })
}

// Reset frees all memory, streams and events. Modules are unloaded first.
func (d *Device) Reset() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.context.Swap(0) != 0 {
		if err := cu.API.PrimaryRelease(d.Handle); err != nil {
			return err
		}
	}
	return cu.API.PrimaryReset(d.Handle)
}

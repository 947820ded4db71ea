package cudart

import (
	"sync"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/platform"
)

// A context is a device and what is loaded on it.
type context struct {
	*device.Device
	limits func() (launchLimits, error)

	mu      sync.Mutex
	modules map[*module]*loaded
}

var contexts sync.Map // by device

func contextFor(d *device.Device) *context {
	known, ok := contexts.Load(d)
	if !ok {
		c := &context{Device: d, modules: map[*module]*loaded{}}
		c.limits = sync.OnceValues(c.readLimits)
		known, _ = contexts.LoadOrStore(d, c)
	}
	return known.(*context)
}

// current returns the calling thread's context, which it starts and makes current in the driver.
func current() (*context, error) {
	p, err := platform.Chosen()
	if err != nil {
		return nil, err
	}
	d, err := p.Enter()
	if err != nil {
		return nil, err
	}
	return contextFor(d), nil
}

// onDevice is for a call about the thread's device, which does not start that.
func onDevice(call func(*device.Device) error) error {
	p, err := platform.Chosen()
	if err != nil {
		return err
	}
	d, err := p.Current()
	if err != nil {
		return err
	}
	return call(d)
}

package device

import (
	"cmp"
	"slices"
	"sync"

	"goffload/runtime/internal/cu"
)

var words = sync.Pool{New: func() any { return new(uintptr) }}

func currentContext() (uintptr, error) {
	context := words.Get().(*uintptr) // a variable would be allocated at each call
	defer words.Put(context)
	err := cu.API.CtxGetCurrent(context)
	return *context, err
}

// Current returns the device that works in the calling thread's context, or the first if that has none.
// So libraries that have a runtime of their own, or call the driver, agree with this one.
func (s *System) Current() (*Device, error) {
	d, _, err := s.current()
	return d, err
}

// Enter is Current for a caller that needs the context too.
func (s *System) Enter() (*Device, error) {
	d, context, err := s.current()
	if err == nil && (context == 0 || context != d.context.Load()) {
		err = d.MakeCurrent()
	}
	return d, err
}

func (s *System) current() (_ *Device, context uintptr, err error) {
	if context, err = currentContext(); err != nil || context == 0 || context == s.Devices[0].context.Load() {
		return s.Devices[0], context, err
	}
	if d, ok := s.primaries.Load(context); ok {
		return d.(*Device), context, nil
	}
	d, err := s.other(context)
	return d, context, err
}

func (s *System) other(context uintptr) (*Device, error) {
	var id uint64
	if err := cu.API.CtxGetID(context, &id); err != nil {
		return nil, err
	}
	d, ok := s.others.Load(id)
	if !ok {
		adopted, err := s.adopt(context)
		if err != nil || adopted == s.Devices[adopted.Ordinal] {
			return adopted, err
		}
		d, _ = s.others.LoadOrStore(id, adopted)
	}
	return d.(*Device), nil
}

// WithHandle returns the device that the driver knows by one.
func (s *System) WithHandle(handle int32) (*Device, error) {
	if i := slices.IndexFunc(s.Devices, func(d *Device) bool { return d.Handle == handle }); i >= 0 {
		return s.Devices[i], nil
	}
	return nil, cu.InvalidDevice
}

// adopt returns a Device for the current context, which other code has set.
func (s *System) adopt(context uintptr) (*Device, error) {
	var handle, active int32
	if err := cu.API.CtxGetDevice(&handle); err != nil {
		return nil, err
	}
	primary, err := s.WithHandle(handle)
	if err == nil {
		err = cu.API.PrimaryGetState(handle, new(uint32), &active)
	}
	if err == nil && active != 0 { // else it is not that one, and to retain it would make it
		_, err = primary.Context()
	}
	if err != nil || primary.context.Load() == context {
		return primary, err
	}
	d := &Device{Ordinal: primary.Ordinal, Handle: handle, System: s}
	d.context.Store(context)
	return d, nil
}

// Context returns the device's, which it starts if need be.
func (d *Device) Context() (uintptr, error) {
	if context := d.context.Load(); context != 0 {
		return context, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	context := d.context.Load()
	if context == 0 {
		if err := cu.API.PrimaryRetain(&context, d.Handle); err != nil {
			return 0, err
		}
		d.primaries.Store(context, d)
		d.context.Store(context)
	}
	return context, nil
}

// MakeCurrent gives the calling thread the device's context.
func (d *Device) MakeCurrent() error {
	context, err := d.Context()
	if err != nil {
		return err
	}
	return cu.API.CtxSetCurrent(context)
}

// Do makes calls in the device's context, and leaves the thread its device.
// A thread with no context has the first, and so keeps that one's.
func (d *Device) Do(calls func() error) error {
	before, err := currentContext()
	if err != nil {
		return err
	}
	if before != 0 && before == d.context.Load() {
		return calls()
	}
	if err := d.MakeCurrent(); err != nil {
		return err
	}
	err = calls()
	if owner, _ := d.primaries.Load(before); owner == any(d) || before == 0 && d.Ordinal == 0 {
		return err
	}
	return cmp.Or(err, cu.API.CtxSetCurrent(before))
}

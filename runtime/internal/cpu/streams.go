package cpu

import (
	"time"

	"goffload/runtime/internal/device"
)

type event struct {
	timed    bool
	recorded time.Time
}

func (d *cpu) checkStream(s device.Stream) error {
	if s > device.PerThreadStream && s != device.Blocking && !d.streams[s] {
		return device.InvalidHandle
	}
	return nil
}

func (d *cpu) NewStream(uint32) (s device.Stream, err error) {
	err = d.locked(func() error {
		d.lastHandle++
		s = device.Stream(d.lastHandle)
		d.streams[s] = true
		return nil
	})
	return s, err
}

func (d *cpu) DestroyStream(s device.Stream) error {
	return d.locked(func() error {
		if !d.streams[s] {
			return device.InvalidHandle
		}
		delete(d.streams, s)
		return nil
	})
}

func (d *cpu) FinishStream(s device.Stream, _ bool) error {
	return d.locked(func() error { return d.checkStream(s) })
}

func (d *cpu) NewEvent(flags uint32) (e device.Event, err error) {
	err = d.locked(func() error {
		d.lastHandle++
		e = device.Event(d.lastHandle)
		d.events[e] = &event{timed: flags&device.EventWithoutTiming == 0}
		return nil
	})
	return e, err
}

// withEvent checks both handles, and then uses the event if use is not nil.
func (d *cpu) withEvent(e device.Event, s device.Stream, use func(*event)) error {
	return d.locked(func() error {
		if d.events[e] == nil || d.checkStream(s) != nil {
			return device.InvalidHandle
		}
		if use != nil {
			use(d.events[e])
		}
		return nil
	})
}

func (d *cpu) DestroyEvent(e device.Event) error {
	return d.withEvent(e, device.DefaultStream, func(*event) { delete(d.events, e) })
}

func (d *cpu) Record(e device.Event, s device.Stream) error {
	return d.withEvent(e, s, func(e *event) { e.recorded = time.Now() })
}

func (d *cpu) Order(s device.Stream, e device.Event) error { return d.withEvent(e, s, nil) }

func (d *cpu) FinishEvent(e device.Event, _ bool) error {
	return d.withEvent(e, device.DefaultStream, nil)
}

func (d *cpu) Elapsed(start, end device.Event) (milliseconds float32, err error) {
	err = d.locked(func() error {
		for _, e := range []*event{d.events[start], d.events[end]} {
			if e == nil || !e.timed || e.recorded.IsZero() {
				return device.InvalidHandle
			}
		}
		milliseconds = float32(d.events[end].recorded.Sub(d.events[start].recorded).Seconds() * 1000)
		return nil
	})
	return milliseconds, err
}

package cpu

import (
	"cmp"
	"slices"
	"syscall"
	"time"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// Handles are good on any device, so that one can wait for another.
var (
	streams    = map[device.Stream]*queue{}
	events     = map[device.Event]*event{}
	lastHandle = uintptr(device.PerThreadStream)
)

type event struct {
	device *cpu
	timed  bool
	last   *recording // nil until it is recorded
}

type recording struct {
	mark
	at time.Time
}

func (r *recording) run() { r.at = time.Now() }

// withQueue is locked for an operation on a stream.
func (d *cpu) withQueue(s device.Stream, use func(*queue) error) error {
	return d.locked(func() error {
		switch s {
		case device.DefaultStream, device.LegacyStream, device.Blocking:
			return use(&d.legacy)
		case device.PerThreadStream: // it exists only while it has work
			thread := syscall.Gettid()
			if i := slices.IndexFunc(d.busy, func(q *queue) bool { return q.thread == thread }); i >= 0 {
				return use(d.busy[i])
			}
			return use(&queue{device: d, thread: thread})
		}
		if streams[s] == nil {
			return device.InvalidHandle
		}
		return use(streams[s])
	})
}

func (d *cpu) NewStream(flags uint32, _ int32) (s device.Stream, err error) {
	err = d.locked(func() error {
		lastHandle++
		s = device.Stream(lastHandle)
		streams[s] = &queue{device: d, flags: flags}
		return nil
	})
	return s, err
}

// Priorities has a range of one, into which every stream's falls.
func (d *cpu) Priorities() (least, greatest int32, err error) { return 0, 0, d.failure() }

func (d *cpu) DescribeStream(s device.Stream) (flags uint32, priority int32, err error) {
	err = d.withQueue(s, func(q *queue) error {
		flags = q.flags
		return nil
	})
	return flags, 0, err
}

// DestroyStream leaves the stream's work to be done.
func (d *cpu) DestroyStream(s device.Stream) error {
	return d.locked(func() error {
		if streams[s] == nil {
			return device.InvalidHandle
		}
		delete(streams, s)
		return nil
	})
}

func (d *cpu) FinishStream(s device.Stream, wait bool) error {
	return d.withQueue(s, func(q *queue) error {
		if q == &d.legacy && (wait || q.idle()) {
			return q.settle()
		}
		if !wait && (q == &d.legacy || q.end().pending()) {
			return device.NotReady
		}
		return cmp.Or(await(q.end()), q.device.failure())
	})
}

func (d *cpu) Call(s device.Stream, c device.Callback) error {
	return d.withQueue(s, func(q *queue) error {
		return q.submit(callback(func() {
			if status := uintptr(q.device.fault.Load()); c.WithStatus {
				libc.Call(c.Function, uintptr(s), status, c.Data)
			} else if status == 0 {
				libc.Call(c.Function, c.Data)
			}
		}))
	})
}

func (d *cpu) NewEvent(flags uint32) (e device.Event, err error) {
	err = d.locked(func() error {
		lastHandle++
		e = device.Event(lastHandle)
		events[e] = &event{device: d, timed: flags&device.EventWithoutTiming == 0}
		return nil
	})
	return e, err
}

func (d *cpu) withEvent(e device.Event, s device.Stream, use func(*event, *queue) error) error {
	return d.withQueue(s, func(q *queue) error {
		if events[e] == nil {
			return device.InvalidHandle
		}
		return use(events[e], q)
	})
}

func (d *cpu) DestroyEvent(e device.Event) error {
	return d.withEvent(e, device.DefaultStream, func(*event, *queue) error {
		delete(events, e)
		return nil
	})
}

func (d *cpu) Record(e device.Event, s device.Stream) error {
	return d.withEvent(e, s, func(e *event, q *queue) error {
		if e.device != q.device {
			return device.InvalidHandle
		}
		if e.last = (&recording{}); q.idle() {
			e.last.run()
			return nil
		}
		e.last.mark = mark{q, q.end().count + 1}
		return q.submit(e.last)
	})
}

func (d *cpu) Order(s device.Stream, e device.Event) error {
	return d.withEvent(e, s, func(e *event, q *queue) error {
		if e.last == nil || !e.last.pending() {
			return nil
		}
		return q.submit(function(func() {}), e.last.mark)
	})
}

func (d *cpu) FinishEvent(e device.Event, wait bool) error {
	return d.withEvent(e, device.DefaultStream, func(e *event, _ *queue) error {
		switch {
		case e.last == nil:
			return nil
		case e.last.pending() && !wait:
			return device.NotReady
		}
		return cmp.Or(await(e.last.mark), e.device.failure())
	})
}

func (d *cpu) Elapsed(start, end device.Event) (milliseconds float32, err error) {
	err = d.locked(func() error {
		both := []*event{events[start], events[end]}
		if slices.ContainsFunc(both, func(e *event) bool { return e == nil || !e.timed || e.last == nil }) {
			return device.InvalidHandle
		}
		if both[0].last.pending() || both[1].last.pending() {
			return device.NotReady
		}
		milliseconds = float32(both[1].last.at.Sub(both[0].last.at).Seconds() * 1000)
		return nil
	})
	return milliseconds, err
}

package cpu

import (
	"cmp"
	"slices"
	"time"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
)

type event struct {
	inContext
	timed bool
	last  *recording // nil until it is recorded
	capturing
}

type recording struct {
	mark
	at time.Time
}

func (r *recording) run(*context, *check.Turn) { r.at = time.Now() }

// external is the flag that makes a record or a wait a node of the graph that is being captured.
const external = 1

func eventCalls() abi.Calls {
	return abi.Calls{
		"cuEventCreate":                            (*context).createEvent,
		"cuEventDestroy cuEventDestroy_v2":         (*event).destroy,
		"cuEventRecord":                            func(e *event, q *queue) error { return e.record(q, 0) },
		"cuEventRecordWithFlags":                   (*event).record,
		"cuStreamWaitEvent":                        (*queue).waitFor,
		"cuEventSynchronize":                       func(e *event) error { return e.finish(true) },
		"cuEventQuery":                             func(e *event) error { return e.finish(false) },
		"cuEventElapsedTime cuEventElapsedTime_v2": elapsed,
	}
}

func (c *context) createEvent(out *uintptr, flags uint32) error {
	const blockingSync, interprocess = 1, 4
	if flags&interprocess != 0 {
		return cu.Missing("events that processes share")
	}
	if flags&^(blockingSync|cu.EventWithoutTiming) != 0 {
		return cu.InvalidValue
	}
	e := &event{inContext: inContext{context: c}, timed: flags&cu.EventWithoutTiming == 0}
	return give(out, e.register(e))
}

func (e *event) destroy() error { return e.unregister() }

type recordEvent struct{ *event }

func (recordEvent) kind() cu.NodeType { return cu.RecordType }
func (r recordEvent) enqueue(q *queue) {
	if r.last, r.capturing = new(recording), (capturing{}); q.idle() {
		r.last.run(nil, q.takeTurn())
		r.last.clock = q.order.clock()
		return
	}
	q.push(r.last)
	r.last.mark = q.end()
}

type waitEvent struct{ *event }

func (waitEvent) kind() cu.NodeType { return cu.WaitType }
func (w waitEvent) enqueue(q *queue) {
	if w.last != nil {
		q.follow(w.last.mark)
	}
}

func (e *event) record(q *queue, flags uint32) error {
	captured, err := q.captures()
	switch {
	case e.context != q.context:
		return cu.InvalidHandle
	case err != nil || flags > external:
		return cmp.Or[error](err, cu.InvalidValue)
	case flags == external && !captured:
		return cu.IllegalState
	case flags == 0 && captured:
		e.last, e.capturing = nil, capturing{q.capture, slices.Clone(q.frontier)}
		return nil
	}
	return q.submit(recordEvent{e})
}

func (e *event) isCaptured() bool { return e.capture != nil && !e.capture.ended }

func (q *queue) waitFor(e *event, flags uint32) error {
	captured, err := q.captures()
	switch {
	case err != nil || flags > external:
		return cmp.Or[error](err, cu.InvalidValue)
	case flags == external && !captured:
		return cu.IllegalState
	case flags == external:
	case e.isCaptured():
		return q.join(e.capturing)
	case captured && e.last == nil:
		return nil
	case captured:
		return q.capture.invalidate(cu.CaptureIsolation)
	}
	return q.submit(waitEvent{e})
}

func (e *event) finish(wait bool) error {
	switch {
	case e.isCaptured():
		return e.capture.invalidate(cu.CapturedEvent)
	case e.last == nil:
		return e.context.failure()
	case e.last.pending() && !wait:
		return cmp.Or[error](e.context.failure(), cu.NotReady)
	}
	return cmp.Or(await(e.last.mark), e.context.failure())
}

func elapsed(out *float32, start, end *event) error {
	for _, e := range []*event{start, end} {
		if !e.isCaptured() && (!e.timed || e.last == nil) {
			return cu.InvalidHandle
		}
	}
	if err := cmp.Or(start.finish(false), end.finish(false)); err != nil {
		return err
	}
	return give(out, float32(end.last.at.Sub(start.last.at).Seconds()*1000))
}

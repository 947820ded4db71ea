package cpu

import (
	"cmp"
	"maps"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// An operation is what a stream is given to do, or a node of a graph. It does not change.
type operation interface {
	kind() cu.NodeType
	enqueue(*queue)
}

// submit gives a stream an operation, to do or to capture.
func (q *queue) submit(o operation) error {
	if captured, err := q.captures(); err != nil {
		return err
	} else if captured {
		q.captureNode(o)
		return nil
	}
	o.enqueue(q)
	return q.throttle()
}

// findQueue takes the streams of any context, so that one can wait for another.
func findQueue(s cu.Stream) (*queue, error) {
	if s > cu.PerThreadStream && !s.IsBlocking() {
		q, err := find[*queue](uintptr(s))
		if err != nil {
			return nil, err
		}
		return q, q.context.failure()
	}
	c, err := current()
	switch {
	case err != nil:
		return nil, err
	case s != cu.PerThreadStream && s != cu.BlockingPerThread:
		return &c.legacy, nil
	}
	t := thisThread()
	if c.perThread[t] == nil {
		c.perThread[t] = &queue{inContext: inContext{context: c}}
		c.perThread[t].register(nil)
	}
	return c.perThread[t], nil
}

// withQueue is for the busiest calls, which take handles as cu.API does and so need no reflection.
func withQueue(s cu.Stream, use func(*queue) error) error {
	state.Lock()
	defer state.Unlock()
	q, err := findQueue(s)
	if err != nil {
		return err
	}
	return use(q)
}

// Priorities are kept for programs to read back. Every stream with work has a thread.
const leastPriority, greatestPriority = 0, -5

func streamCalls() abi.Calls {
	return abi.Calls{
		"cuStreamCreate":                     func(c *context, out *cu.Stream, flags uint32) error { return c.createStream(out, flags, 0) },
		"cuStreamCreateWithPriority":         (*context).createStream,
		"cuStreamDestroy cuStreamDestroy_v2": destroyStream,
		"cuStreamSynchronize":                func(s cu.Stream) error { return withQueue(s, (*queue).synchronize) },
		"cuStreamQuery":                      (*queue).query,
		"cuCtxGetStreamPriorityRange": func(_ *context, least, greatest cu.Optional[int32]) error {
			least.Set(leastPriority)
			greatest.Set(greatestPriority)
			return nil
		},
		"cuStreamGetFlags":    func(q *queue, out *uint32) error { return give(out, q.flags) },
		"cuStreamGetPriority": func(q *queue, out *int32) error { return give(out, int32(q.attributes[cu.Priority][0])) },
		"cuStreamGetId":       func(q *queue, out *uint64) error { return give(out, q.id()) },
		"cuStreamGetDevice":   func(q *queue, out *int32) error { return give(out, q.context.device.ordinal) },
		"cuStreamGetCtx":      func(q *queue, out *uintptr) error { return give(out, q.context.handle) },
		"cuStreamGetCtx_v2": func(q *queue, out *uintptr, green cu.Optional[uintptr]) error {
			green.Set(0)
			return give(out, q.context.handle)
		},
		"cuStreamGetAttribute":   func(q *queue, id uint32, out *cu.AttributeValue) error { return q.attributes.get(id, out) },
		"cuStreamSetAttribute":   func(q *queue, id uint32, value *cu.AttributeValue) error { return q.attributes.set(id, value) },
		"cuStreamCopyAttributes": func(to, from *queue) error { return give(&to.attributes, maps.Clone(from.attributes)) },
		"cuLaunchHostFunc": func(q *queue, function, data uintptr) error {
			o, err := newHostCall(&cu.HostNode{Function: function, Data: data})
			if err != nil {
				return err
			}
			return q.submit(o)
		},
		"cuStreamAddCallback": addCallback,
	}
}

func (c *context) createStream(out *cu.Stream, flags uint32, priority int32) error {
	if flags&^cu.NonBlocking != 0 {
		return cu.InvalidValue
	}
	q := &queue{inContext: inContext{context: c}, flags: flags}
	if priority < leastPriority {
		q.attributes = attributeSet{cu.Priority: {uint32(max(priority, greatestPriority))}}
	}
	return give(out, cu.Stream(q.register(q)))
}

func destroyStream(s cu.Stream) error {
	return withQueue(s, func(q *queue) error {
		if s <= cu.PerThreadStream {
			return cu.InvalidHandle
		}
		return q.destroy()
	})
}

// destroy leaves the stream's work to be done.
func (q *queue) destroy() error {
	q.abandonCapture()
	return q.unregister()
}

func (q *queue) synchronize() error {
	if err := q.refuseCapture(); err != nil {
		return err
	}
	if q.isLegacy() {
		return q.settle()
	}
	return cmp.Or(await(q.end()), q.context.failure())
}

func (q *queue) query() error {
	if q.length() > 0 || q.isLegacy() && !q.idle() {
		return cmp.Or[error](q.refuseCapture(), cu.NotReady)
	}
	return q.synchronize()
}

// An attributeSet has those of a stream or a launch, by their IDs.
type attributeSet map[uint32]cu.AttributeValue

func (s attributeSet) get(id uint32, out *cu.AttributeValue) error {
	return set(out, s[id], id > 0 && id <= cu.LastLaunchAttribute)
}

func (s *attributeSet) set(id uint32, value *cu.AttributeValue) error {
	if id == 0 || id > cu.LastLaunchAttribute {
		return cu.InvalidValue
	}
	if *s == nil {
		*s = attributeSet{}
	}
	(*s)[id] = *value
	return nil
}

type hostCall cu.HostNode

func newHostCall(p *cu.HostNode) (operation, error) { return hostCall(*p), require(p.Function != 0) }

func (hostCall) kind() cu.NodeType { return cu.HostType }
func (h hostCall) enqueue(q *queue) {
	q.push(callback(func(c *context) {
		if c.failure() == nil {
			libc.Call(h.Function, h.Data)
		}
	}))
}

// addCallback is for the kind that is told of an error.
func addCallback(s cu.Stream, function, data uintptr, flags uint32) error {
	return withQueue(s, func(q *queue) error {
		if err := cmp.Or(require(function != 0 && flags == 0), q.refuseCapture()); err != nil {
			return err
		}
		q.push(callback(func(c *context) { libc.Call(function, uintptr(s), uintptr(c.fault.Load()), data) }))
		return q.throttle()
	})
}

// libraryWork is what a library does in place of a kernel.
type libraryWork func()

func (libraryWork) kind() cu.NodeType  { return cu.KernelType }
func (w libraryWork) enqueue(q *queue) { q.push(w) }
func (w libraryWork) run(c *context, _ *check.Turn) {
	if c.failure() == nil {
		defer check.Visit()()
		w()
	}
}

// Submit gives a stream of the thread's context some work. If that is captured, it runs at each launch of the graph.
func Submit(s cu.Stream, work func()) error {
	return withQueue(s, func(q *queue) error { return q.submit(libraryWork(work)) })
}

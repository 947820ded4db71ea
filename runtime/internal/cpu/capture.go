package cpu

import (
	"cmp"
	"slices"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A captureMode says whose captures forbid a thread the calls that are unsafe, such as cuMemAlloc.
type captureMode uint32

const (
	globalMode captureMode = iota
	threadLocalMode
	relaxedMode
)

// A capture turns what some streams are given into a graph.
type capture struct {
	graph     *graph
	ownsGraph bool
	members   []*queue // the first began it
	mode      captureMode
	thread    *thread
	id        uint64

	invalid, ended bool
	lent           [2]loan // the nodes and the edges of a frontier
}

// capturing is a stream's part in a capture, or an event's. The frontier is what the next node depends on.
type capturing struct {
	capture  *capture
	frontier []edge
}

var (
	captures    []*capture
	lastCapture uint64
)

func captureCalls() abi.Calls {
	return abi.Calls{
		"cuStreamBeginCapture_v2": func(q *queue, mode captureMode) error { return q.beginCapture(nil, nil, mode) },
		"cuStreamBeginCaptureToGraph": func(q *queue, g *graph, nodes, data uintptr, count uint64, mode captureMode) error {
			after, err := g.edgesFrom(nodes, data, count)
			if err != nil {
				return err
			}
			return q.beginCapture(g, after, mode)
		},
		"cuStreamEndCapture":  (*queue).endCapture,
		"cuStreamIsCapturing": (*queue).captureStatus,
		"cuStreamGetCaptureInfo": func(q *queue, status *int32, id cu.Optional[uint64]) error {
			return q.describeCapture(status, id, noAddress, noAddress, noAddress, cu.Optional[uint64]{})
		},
		"cuStreamGetCaptureInfo_v2": func(q *queue, status *int32, id cu.Optional[uint64], g, nodes cu.Optional[uintptr], count cu.Optional[uint64]) error {
			return q.describeCapture(status, id, g, nodes, noAddress, count)
		},
		"cuStreamGetCaptureInfo_v3": (*queue).describeCapture,
		"cuStreamUpdateCaptureDependencies": func(q *queue, nodes uintptr, count uint64, flags uint32) error {
			return q.moveFrontier(nodes, 0, count, flags)
		},
		"cuStreamUpdateCaptureDependencies_v2": (*queue).moveFrontier,
		"cuThreadExchangeStreamCaptureMode": func(mode *captureMode) error {
			if t := thisThread(); *mode <= relaxedMode {
				*mode, t.captureMode = t.captureMode, *mode
				return nil
			}
			return cu.InvalidValue
		},
	}
}

var noAddress cu.Optional[uintptr]

func (c *capture) invalidate(why cu.Code) error {
	c.invalid = true
	return why
}

// interruptCaptures invalidates those that have such a stream, and returns an error if there are any.
func interruptCaptures(why cu.Code, hit func(*queue) bool) (err error) {
	for _, c := range captures {
		if slices.ContainsFunc(c.members, hit) {
			err = c.invalidate(why)
		}
	}
	return err
}

// refuseUnsafe is for a call whose effect a graph could not repeat.
func refuseUnsafe() error {
	if len(captures) == 0 {
		return nil
	}
	t := thisThread()
	return interruptCaptures(cu.CaptureUnsupported, func(q *queue) bool {
		c := q.capture
		return t.captureMode != relaxedMode && (c.thread == t && c.mode != relaxedMode || c.mode == globalMode && t.captureMode == globalMode)
	})
}

// captures reports whether what the stream is given goes into a graph. The error says that it can take nothing.
func (q *queue) captures() (bool, error) {
	switch {
	case q.capture == nil:
		return false, interruptCaptures(cu.CaptureImplicit, q.takesTurnsWith)
	case q.capture.invalid:
		return true, cu.CaptureInvalidated
	}
	return true, nil
}

// refuseCapture is for a call that cannot be part of a graph.
func (q *queue) refuseCapture() error {
	captured, err := q.captures()
	if captured && err == nil {
		return q.capture.invalidate(cu.CaptureUnsupported)
	}
	return err
}

func (q *queue) captureNode(o operation) {
	q.frontier = []edge{{from: q.capture.graph.add(o, q.frontier)}}
}

func (q *queue) beginCapture(g *graph, after []edge, mode captureMode) error {
	switch {
	case mode > relaxedMode:
		return cu.InvalidValue
	case q.isLegacy():
		return cu.CaptureUnsupported
	case q.capture != nil:
		return cu.IllegalState
	}
	lastCapture++
	c := &capture{graph: g, ownsGraph: g == nil, members: []*queue{q}, mode: mode, thread: thisThread(), id: lastCapture}
	if c.ownsGraph {
		c.graph = newGraph()
	}
	captures, q.capturing = append(captures, c), capturing{c, after}
	return nil
}

// join makes a stream wait for an event of a capture, and so be part of that.
func (q *queue) join(e capturing) error {
	switch {
	case e.capture.invalid:
		return cu.CaptureInvalidated
	case q.isLegacy():
		return e.capture.invalidate(cu.CaptureImplicit)
	case q.capture == nil:
		q.capture, e.capture.members = e.capture, append(e.capture.members, q)
	case q.capture != e.capture:
		return cmp.Or(q.capture.invalidate(cu.CaptureMerge), e.capture.invalidate(cu.CaptureMerge))
	}
	q.extendFrontier(e.frontier)
	return nil
}

func (q *queue) extendFrontier(edges []edge) {
	for _, e := range edges {
		if !slices.Contains(q.frontier, e) {
			q.frontier = append(q.frontier, e)
		}
	}
}

func (q *queue) moveFrontier(nodes, data uintptr, count uint64, flags uint32) error {
	const replace = 1
	if captured, err := q.captures(); err != nil || !captured {
		return cmp.Or[error](err, cu.IllegalState)
	}
	edges, err := q.capture.graph.edgesFrom(nodes, data, count)
	if err != nil || flags > replace {
		return cu.InvalidValue
	}
	if flags == replace {
		q.frontier = nil
	}
	q.extendFrontier(edges)
	return nil
}

func (q *queue) endCapture(out cu.Optional[uintptr]) (err error) {
	c := q.capture
	switch out.Set(0); {
	case c == nil:
		return cu.IllegalState
	case c.members[0] != q:
		return c.invalidate(cu.CaptureUnmatched)
	case c.mode != relaxedMode && c.thread != thisThread():
		err = cu.CaptureWrongThread
	case c.invalid:
		err = cu.CaptureInvalidated
	case !c.isJoined():
		err = cu.CaptureUnjoined
	default:
		out.Set(c.graph.handle)
	}
	c.end(err == nil)
	return err
}

// isJoined reports whether the first stream has waited for all that the others were given.
func (c *capture) isJoined() bool {
	behind := map[*node]bool{}
	for pending := slices.Clone(c.members[0].frontier); len(pending) > 0; pending = pending[1:] {
		if n := pending[0].from; !behind[n] {
			behind[n], pending = true, append(pending, n.after...)
		}
	}
	return !slices.ContainsFunc(c.members, func(q *queue) bool {
		return slices.ContainsFunc(q.frontier, func(e edge) bool { return !behind[e.from] })
	})
}

func (c *capture) end(keepsGraph bool) {
	for _, q := range c.members {
		q.capturing = capturing{}
	}
	c.ended, captures = true, slices.DeleteFunc(captures, func(other *capture) bool { return other == c })
	if !keepsGraph && c.ownsGraph {
		c.graph.dispose()
	}
}

// abandonCapture is for a stream that goes. The capture cannot be ended without the one that began it.
func (q *queue) abandonCapture() {
	if q.capture != nil && q.capture.members[0] == q {
		q.capture.end(false)
	}
}

func (q *queue) captureStatus(out *int32) error {
	const none, active, invalidated = 0, 1, 2
	switch {
	case q.capture != nil && q.capture.invalid:
		return give(out, invalidated)
	case q.capture != nil:
		return give(out, active)
	case slices.ContainsFunc(captures, func(c *capture) bool { return slices.ContainsFunc(c.members, q.takesTurnsWith) }):
		return cu.CaptureImplicit
	}
	return give(out, none)
}

func (q *queue) describeCapture(status *int32, id cu.Optional[uint64], g, nodes, data cu.Optional[uintptr], count cu.Optional[uint64]) error {
	c := q.capture
	if err := q.captureStatus(status); err != nil || c == nil || c.invalid {
		return err
	}
	id.Set(c.id)
	g.Set(c.graph.handle)
	count.Set(uint64(len(q.frontier)))
	addresses := [2]uintptr{c.lent[0].reserve(8 * len(q.frontier)), c.lent[1].reserve(8 * len(q.frontier))}
	for i, e := range q.frontier {
		libc.Slice[uintptr](addresses[0], i+1)[i], libc.Slice[uint64](addresses[1], i+1)[i] = e.from.handle, e.data
	}
	nodes.Set(addresses[0])
	data.Set(addresses[1])
	return nil
}

package cpu

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/race"
)

// A queue is the work of a stream. The context's servers do it. A thread that
// waits for it does the work itself if it gets there first, and so is spared two wake-ups.
type queue struct {
	inContext
	flags      uint32
	attributes attributeSet
	capturing
	order order

	tasks      []task // from first on
	first      int
	completed  uint64
	running    bool
	inCallback int // the thread that is running one
}

// A task begins once those before it in its queue and its marks are done.
type task struct {
	work
	after []mark
	turn  *check.Turn
}

// Work runs even in a context that has failed, and most then does nothing.
type work interface{ run(*context, *check.Turn) }

// A chore is the device's own work, which is done in any case.
type chore func()

func (f chore) run(*context, *check.Turn) { f() }

// A callback is the program's code, which expects a thread other than its own.
type callback func(*context)

func (f callback) run(c *context, t *check.Turn) {
	if t != nil { // it may tell the program's other threads
		state.Lock()
		hostClock = hostClock.Join(t.Clock)
		state.Unlock()
	}
	f(c)
}

// A mark is a point in a queue. The zero mark has been reached.
type mark struct {
	queue *queue
	count uint64
	clock *race.Clock
}

func (m mark) pending() bool { return m.queue != nil && m.queue.completed < m.count }

func (q *queue) length() int    { return len(q.tasks) - q.first }
func (q *queue) end() mark      { return mark{q, q.completed + uint64(q.length()), q.order.clock()} }
func (q *queue) isLegacy() bool { return q == &q.context.legacy }

// takesTurnsWith says that the legacy stream does with every stream of its context that is not NonBlocking.
func (q *queue) takesTurnsWith(other *queue) bool {
	return other != q && other.context == q.context && (q.isLegacy() || other.isLegacy()) && (q.flags|other.flags)&cu.NonBlocking == 0
}

// implied returns the work of other queues that a new task waits for.
func (q *queue) implied() (marks []mark) {
	for _, other := range q.context.busy {
		if q.takesTurnsWith(other) {
			marks = append(marks, other.end())
		}
	}
	return marks
}

func (q *queue) idle() bool { return q.length() == 0 && q.implied() == nil }

const (
	// maxTasks is about what a GPU's driver queues in a stream before it makes the caller wait, and maxBusy
	// is as many streams.
	maxTasks = 1024
	maxBusy  = 1024
	// maxServers bounds the threads, since each task that is running holds one. A GPU has at most
	// 32 queues in hardware, so no program can count on more tasks running at once.
	maxServers = 32
)

var launchBlocking = sync.OnceValue(func() bool { return libc.Getenv("CUDA_LAUNCH_BLOCKING") == "1" })

// push, like all that follows, is called with state held.
func (q *queue) push(w work, after ...mark) {
	libc.Synchronize()
	c := q.context
	if q.tasks = append(q.tasks, task{w, append(q.implied(), after...), q.takeTurn(after...)}); q.length() > 1 {
		return
	}
	if c.busy = append(c.busy, q); c.servers < min(len(c.busy), maxServers) {
		c.servers++
		go c.serve()
	} else {
		progress.Broadcast()
	}
}

// follow makes later work wait for a mark.
func (q *queue) follow(m mark) {
	if m.pending() && m.queue != q {
		q.push(chore(func() {}), m)
	} else {
		q.takeTurn(m)
	}
}

// throttle keeps the caller from getting too far ahead.
func (q *queue) throttle() error {
	if launchBlocking() {
		return await(q.end())
	}
	if q.length() > maxTasks {
		return await(mark{queue: q, count: q.end().count - maxTasks/2})
	}
	for c := q.context; len(c.busy) > maxBusy && !c.insideCallback(); {
		progress.Wait()
	}
	return nil
}

// serve runs the tasks of any queue, for as long as there is a queue for each server.
func (c *context) serve() {
	state.Lock()
	defer state.Unlock()
	for c.servers <= len(c.busy) {
		if !slices.ContainsFunc(c.busy, func(q *queue) bool { return q.advance(true) }) {
			progress.Wait()
		}
	}
	c.servers--
}

// advance runs the next task, if it can.
func (q *queue) advance(serving bool) bool {
	t := q.tasks[q.first]
	_, isCallback := t.work.(callback)
	if q.running || isCallback && !serving || slices.ContainsFunc(t.after, mark.pending) {
		return false
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if q.running = true; isCallback {
		q.inCallback = syscall.Gettid()
	}
	state.Unlock()
	libc.Synchronize()
	t.run(q.context, t.turn)
	libc.Synchronize()
	state.Lock()

	q.running, q.inCallback, q.tasks[q.first] = false, 0, task{}
	q.completed++
	if q.first++; q.first >= q.length() {
		q.tasks, q.first = slices.Delete(q.tasks, 0, q.first), 0
	}
	if q.length() == 0 {
		q.context.busy = slices.DeleteFunc(q.context.busy, func(other *queue) bool { return other == q })
	}
	progress.Broadcast()
	return true
}

func await(marks ...mark) error {
	for _, m := range marks {
		for m.pending() {
			if m.queue.advance(false) {
				continue
			}
			if m.queue.context.insideCallback() {
				return cu.NotPermitted.Explain("a stream's callback may not wait for the device")
			}
			progress.Wait()
		}
		hostClock = hostClock.Join(m.clock)
	}
	libc.Synchronize()
	return nil
}

func (c *context) insideCallback() bool {
	return slices.ContainsFunc(c.busy, func(q *queue) bool { return q.inCallback != 0 && q.inCallback == syscall.Gettid() })
}

// settle waits for all that a new task would, and returns any error of the context.
func (q *queue) settle() error {
	end := q.end()
	end.clock = end.clock.Join(q.impliedClock())
	return cmp.Or(await(q.implied()...), await(end), q.context.failure())
}

// drain waits for the work that the context has now.
func (c *context) drain() error {
	marks := append(make([]mark, 0, 4), mark{clock: c.clock})
	for _, q := range c.busy {
		marks = append(marks, q.end())
	}
	return await(marks...)
}

// drainWith waits for all work that may use the context's memory, as a GPU does before it frees any.
func (c *context) drainWith() error {
	for _, d := range devices {
		if err := d.primary.drain(); err != nil {
			return err
		}
	}
	if c == c.device.primary {
		return nil
	}
	return c.drain()
}

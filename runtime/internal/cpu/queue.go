package cpu

import (
	"runtime"
	"slices"
	"sync"
	"syscall"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// state guards the tables of all devices, and all queues. No work runs under it.
var (
	state    sync.Mutex
	progress = sync.NewCond(&state)
)

// A queue is the work of a stream. A goroutine serves it while it has any. A thread that
// waits for it does the work itself if it gets there first, and so is spared two wake-ups.
type queue struct {
	device *cpu
	flags  uint32
	thread int // the one whose default stream it is, if any

	tasks           []task
	completed       uint64
	running, served bool
	inCallback      int // the thread that is running one
}

// A task begins once those before it in its queue and its marks are done.
type task struct {
	operation
	after []mark
}

type operation interface{ run() }

type function func()

func (f function) run() { f() }

// A callback is the program's code, which expects a thread other than its own.
type callback func()

func (f callback) run() { f() }

// A mark is a point in a queue. The zero mark has been reached.
type mark struct {
	queue *queue
	count uint64
}

func (m mark) pending() bool { return m.queue != nil && m.queue.completed < m.count }

func (q *queue) end() mark { return mark{q, q.completed + uint64(len(q.tasks))} }

// implied returns the work of other queues that a new task waits for: the legacy stream
// takes turns with every stream that is not NonBlocking.
func (q *queue) implied() (marks []mark) {
	legacy := &q.device.legacy
	for _, other := range q.device.busy {
		if other != q && (q == legacy || other == legacy) && (q.flags|other.flags)&device.NonBlocking == 0 {
			marks = append(marks, other.end())
		}
	}
	return marks
}

func (q *queue) idle() bool { return len(q.tasks) == 0 && q.implied() == nil }

// maxTasks is about what a GPU's driver queues before it makes the caller wait.
const maxTasks = 1024

var launchBlocking = sync.OnceValue(func() bool { return libc.Getenv("CUDA_LAUNCH_BLOCKING") == "1" })

// submit, like all that follows, is called with state held.
func (q *queue) submit(o operation, after ...mark) error {
	libc.Synchronize()
	if q.tasks = append(q.tasks, task{o, append(q.implied(), after...)}); len(q.tasks) == 1 {
		q.device.busy = append(q.device.busy, q)
	}
	if !q.served {
		q.served = true
		go q.serve()
	}
	if launchBlocking() {
		return await(q.end())
	}
	if len(q.tasks) > maxTasks {
		return await(mark{q, q.completed + maxTasks/2})
	}
	return nil
}

func (q *queue) serve() {
	state.Lock()
	defer state.Unlock()
	for len(q.tasks) > 0 {
		if !q.advance(true) {
			progress.Wait()
		}
	}
	q.served = false
}

// advance runs the next task, if it can.
func (q *queue) advance(serving bool) bool {
	t := q.tasks[0]
	_, isCallback := t.operation.(callback)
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
	t.run()
	libc.Synchronize()
	state.Lock()

	q.running, q.inCallback = false, 0
	q.completed++
	if q.tasks = slices.Delete(q.tasks, 0, 1); len(q.tasks) == 0 {
		q.device.busy = slices.DeleteFunc(q.device.busy, func(other *queue) bool { return other == q })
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
			if m.queue.device.insideCallback() {
				return device.NotPermitted.Explain("a stream's callback may not wait for the device")
			}
			progress.Wait()
		}
	}
	libc.Synchronize()
	return nil
}

func (d *cpu) insideCallback() bool {
	return slices.ContainsFunc(d.busy, func(q *queue) bool { return q.inCallback != 0 && q.inCallback == syscall.Gettid() })
}

// settle waits for all that a new task would, and returns any error of the device.
func (q *queue) settle() error {
	if err := await(append(q.implied(), q.end())...); err != nil {
		return err
	}
	return q.device.failure()
}

// drain waits for the work that the device has now.
func (d *cpu) drain() error {
	var marks []mark
	for _, q := range d.busy {
		marks = append(marks, q.end())
	}
	return await(marks...)
}

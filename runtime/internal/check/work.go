package check

// #include "check.h"
import "C"

import (
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/finding"
	"goffload/runtime/internal/race"
	"goffload/runtime/internal/ranges"
)

// A Turn is the place of some work in the order of streams.
type Turn struct {
	race.Position
	Stream  string
	callers []uintptr
}

var lastStream atomic.Uint64

// NewTurn is called by the thread that gives the work.
func NewTurn(s *race.Stream, name string, after *race.Clock) *Turn {
	if s.ID == 0 {
		s.ID = lastStream.Add(1)
	}
	return &Turn{s.Next(after), name, Callers()}
}

var detector race.Detector

// withDevice keeps out the kernels that follow every access, and so guards the detector and what is defined.
func withDevice(use func()) {
	C.goffload_take_device()
	defer C.goffload_leave_device()
	use()
}

func readTraces() {
	for {
		readTrace(C.goffload_await_trace())
		C.goffload_return_trace()
	}
}

func readTrace(t *C.struct_goffload_trace) {
	if t.length > 0 {
		detector.Run(cgo.Handle(t.launch).Value().(*race.Operation), unsafe.Slice((*race.Event)(unsafe.Pointer(&t.events)), t.length))
	}
	t.length = 0
}

// A label says what an operation is, for a report.
type label struct {
	*Turn
	name  string // of a kernel, or else a noun
	block [3]uint32
}

type toucher struct{ *race.Operation }

func (o toucher) touch(r ranges.Range, writes bool) {
	if o.Operation != nil && holder(r.Start) != nil {
		detector.Touch(o.Operation, r, writes)
	}
}

var one = [3]uint32{1, 1, 1}

func (t *Turn) touch(name string, use func(toucher)) {
	if !wants(finding.Races) {
		use(toucher{})
		return
	}
	o := detector.Begin(t.Position, label{Turn: t, name: name}, one, one, 0)
	use(toucher{o})
	reportRaces(detector.End(o))
}

// Rows visits those of a copy. A fill's come from the null address.
type Rows func(visit func(to, from uintptr, size uint64))

// Move does a copy or a fill, by the given function.
func (t *Turn) Move(name string, rows Rows, move func()) {
	defer Visit()()
	if !followsAll() {
		move()
		return
	}
	withDevice(func() {
		t.touch(name, func(o toucher) {
			rows(func(to, from uintptr, size uint64) {
				o.touch(ranges.Of(from, size), false)
				o.touch(ranges.Of(to, size), true)
				copyDefined(ranges.Of(to, size), ranges.Of(from, size))
			})
		})
		move()
	})
}

// A Launch is a grid that is being watched.
type Launch struct {
	Kernel               string
	Grid, Block, Cluster [3]uint32
	Params               ranges.Range
	// Checkers has the address of a struct goffload_checker for each worker.
	Checkers []uintptr

	watchers []*C.struct_goffload_watcher
}

// ReachesHost is set for a program that requires a device on which all of the host's memory is valid.
var ReachesHost atomic.Bool

var spare struct {
	sync.Mutex
	watchers []*C.struct_goffload_watcher
}

func (l *Launch) addWatcher() {
	spare.Lock()
	defer spare.Unlock()
	if len(spare.watchers) == 0 {
		spare.watchers = append(spare.watchers, C.goffload_new_watcher())
	}
	last := len(spare.watchers) - 1
	w := spare.watchers[last]
	if w.checker.follows_all = 0; followsAll() {
		w.checker.follows_all = 1
	}
	w.traces, w.tracks, w.has_killed, w.found_count = C.bool(wants(finding.Races)), C.bool(wants(finding.Initialization) && !isBlind.Load()), false, 0
	w.reaches_host = C.bool(ReachesHost.Load())
	w.params, w.params_size = C.u64(l.Params.Start), C.u64(l.Params.Size())
	w.spare = [2][2]C.u64{{C.u64(guarded.Start), arenaSize}, {C.u64(open.Start), arenaSize}}
	spare.watchers, l.watchers, l.Checkers = spare.watchers[:last], append(l.watchers, w), append(l.Checkers, uintptr(unsafe.Pointer(w)))
}

// Watch calls run, with checkers for at most that many workers. It returns whether a thread has ended at a bad address.
func (t *Turn) Watch(l *Launch, workers int, run func()) (hasKilled bool) {
	defer Visit()()
	for l.addWatcher(); len(l.watchers) < workers && !followsAll(); {
		l.addWatcher()
	}
	var races []*race.Race
	switch {
	case wants(finding.Races):
		withDevice(func() { races = t.trace(l, run) })
	case followsAll():
		withDevice(run)
	default:
		run()
	}
	for _, w := range l.watchers {
		for i := range w.found[:w.found_count] {
			l.describe(w, &w.found[i])
		}
		hasKilled = hasKilled || bool(w.has_killed)
	}
	if !hasKilled { // else they may be only its effect
		reportRaces(races)
	}
	spare.Lock()
	defer spare.Unlock()
	spare.watchers = append(spare.watchers, l.watchers...)
	return hasKilled
}

func (t *Turn) trace(l *Launch, run func()) []*race.Race {
	cluster := l.Cluster
	if cluster[0] == 0 {
		cluster = one
	}
	o := detector.Begin(t.Position, label{t, l.Kernel, l.Block}, l.Grid, cluster, l.Block[0]*l.Block[1]*l.Block[2])
	handle := cgo.NewHandle(o)
	defer handle.Delete()
	C.goffload_trace.launch = C.u64(handle)
	run()
	C.goffload_await_reader()
	readTrace(C.goffload_trace)
	return detector.End(o)
}

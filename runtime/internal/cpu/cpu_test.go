package cpu

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, code cu.Code, err error) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got %v, want %v", err, code)
	}
}

// start gives the test's thread a context, which is reset at its end.
func start(t *testing.T) {
	runtime.LockOSThread()
	var c uintptr
	must(t, Install(0))
	must(t, cu.API.PrimaryRetain(&c, 0))
	must(t, cu.API.CtxSetCurrent(c))
	t.Cleanup(func() { must(t, cu.API.PrimaryRelease(0)) })
}

func newStream(t *testing.T, flags uint32) (s cu.Stream) {
	must(t, cu.API.StreamCreate(&s, flags, 0))
	return s
}

// A log has the numbers of the pieces of work that have run.
type log []int

func (l *log) work(n int) libraryWork { return func() { *l = append(*l, n) } }

func TestLegacyStreamTakesTurnsOnlyWithBlockingStreams(t *testing.T) {
	start(t)
	blocking, free, gate := newStream(t, 0), newStream(t, cu.NonBlocking), make(chan int)
	var l log
	must(t, Submit(blocking, func() { l.work(<-gate)() }), Submit(cu.LegacyStream, l.work(3)), Submit(free, l.work(1)), cu.API.StreamSynchronize(free))
	fails(t, cu.NotReady, withQueue(cu.LegacyStream, (*queue).query))
	gate <- 2
	must(t, cu.API.CtxSynchronize())
	if !slices.Equal(l, log{1, 2, 3}) {
		t.Errorf("the order was %v", l)
	}
}

func TestEventsOrderStreams(t *testing.T) {
	start(t)
	streams := []cu.Stream{newStream(t, cu.NonBlocking), newStream(t, cu.NonBlocking), newStream(t, 0)}
	var event uintptr
	var l, want log
	must(t, cu.API.EventCreate(&event, 0))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3 * maxTasks {
		s := streams[random.IntN(len(streams))]
		must(t, cu.API.StreamWaitEvent(s, event, 0), Submit(s, l.work(i)), cu.API.EventRecord(event, s))
		want = append(want, i)
	}
	if must(t, cu.API.EventSynchronize(event)); !slices.Equal(l, want) {
		t.Errorf("the order was %v", l)
	}
}

func TestRandomGraphsRunInAnOrderThatTheirEdgesAllow(t *testing.T) {
	start(t)
	for seed := range uint64(50) {
		const count = 30
		random := rand.New(rand.NewPCG(seed, 0))
		var l log
		var edges [][2]int
		must(t, withQueue(cu.LegacyStream, func(q *queue) error {
			g, ranks := newGraph(), random.Perm(count)
			for i := range count {
				g.add(l.work(i), nil)
			}
			for range 2 * count {
				if from, to := random.IntN(count), random.IntN(count); ranks[from] < ranks[to] {
					edges, g.nodes[to].after = append(edges, [2]int{from, to}), append(g.nodes[to].after, edge{from: g.nodes[from]})
				}
			}
			var handle uintptr
			must(t, instantiate(&handle, g, 0))
			g.dispose()
			return errors.Join(objects[handle].(*exec).launch(q), q.settle())
		}))
		if len(l) != count || slices.ContainsFunc(edges, func(e [2]int) bool { return slices.Index(l, e[0]) > slices.Index(l, e[1]) }) {
			t.Fatalf("seed %d: the order %v breaks one of %v", seed, l, edges)
		}
	}
}

func TestCaptureDefersWorkAndRefusesToWait(t *testing.T) {
	start(t)
	s := newStream(t, 0)
	var l log
	var g uintptr
	begin := func(q *queue) error { return q.beginCapture(nil, nil, globalMode) }
	end := func(q *queue) error { return q.endCapture(cu.Some(&g)) }
	must(t, withQueue(s, begin), Submit(s, l.work(1)), Submit(s, l.work(2)), withQueue(s, end), cu.API.CtxSynchronize())
	if nodes := objects[g].(*graph).nodes; len(l) != 0 || len(nodes) != 2 || nodes[1].edgeFrom(nodes[0]) != 0 {
		t.Errorf("%v has run, and there are %d nodes", l, len(nodes))
	}
	must(t, withQueue(s, begin))
	fails(t, cu.CaptureUnsupported, cu.API.CtxSynchronize())
	fails(t, cu.CaptureInvalidated, Submit(s, l.work(3)))
	fails(t, cu.CaptureInvalidated, withQueue(s, end))
	must(t, cu.API.StreamSynchronize(s))
}

func TestAllocatorKnowsItsRanges(t *testing.T) {
	start(t)
	random, sizes := rand.New(rand.NewPCG(3, 4)), map[uintptr]uint64{}
	var pooledBytes uint64
	for i := range 300 {
		var address uintptr
		size := 1 + random.Uint64N(5000)
		if i%2 == 0 {
			must(t, cu.API.MemAlloc(&address, size))
		} else {
			must(t, cu.API.MemAllocAsync(&address, size, cu.LegacyStream))
			pooledBytes += size
		}
		sizes[address] = size
	}
	if used := devices[0].pool.used.now; used != pooledBytes {
		t.Errorf("the pool has %d bytes, not %d", used, pooledBytes)
	}
	for address, size := range sizes {
		must(t, cu.API.Memset8(address, byte(size), size, cu.Blocking), cu.API.CtxSynchronize())
		if address%alignment != 0 || libc.Slice[byte](address, int(size))[size-1] != byte(size) {
			t.Fatalf("%d bytes at %#x", size, address)
		}
		fails(t, cu.InvalidValue, cu.API.Memset8(address, 0, size+1, cu.Blocking))
		fails(t, cu.InvalidValue, cu.API.MemFree(address+1))
		must(t, cu.API.MemFreeAsync(address, cu.LegacyStream))
		fails(t, cu.InvalidValue, cu.API.MemFree(address))
	}
	fails(t, cu.OutOfMemory, cu.API.MemAlloc(new(uintptr), 1<<60))
	if used := devices[0].pool.used; used.now != 0 || used.highest != pooledBytes {
		t.Errorf("the pool's use is %+v", used)
	}
}

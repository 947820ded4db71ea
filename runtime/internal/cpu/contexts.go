package cpu

/*
#include <stdint.h>

enum { MAX_CONTEXTS = 64 };

struct thread {
  uintptr_t current, below[MAX_CONTEXTS];
  uint32_t depth, capture_mode;
};

// With this model it is as far from the thread pointer in every thread. There is room for few such.
static _Thread_local struct thread *known __attribute__((tls_model("initial-exec")));

static inline uintptr_t known_offset(void) { return (uintptr_t)&known - (uintptr_t)__builtin_thread_pointer(); }

static inline struct thread *this_thread(void) {
  static _Thread_local struct thread thread;
  return known = &thread;
}
*/
import "C"

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/race"
	"goffload/runtime/internal/tls"
)

// A thread is one of the program's, with its stack of contexts. Its address identifies it.
type thread struct {
	current     uintptr
	below       [C.MAX_CONTEXTS]uintptr
	depth       uint32
	captureMode captureMode
}

var knownOffset = uintptr(C.known_offset())

func thisThread() *thread {
	if known := tls.Load(knownOffset); known != 0 {
		return libc.At[thread](known)
	}
	return (*thread)(unsafe.Pointer(C.this_thread()))
}

type context struct {
	named
	device *device
	// fault is the error of a kernel that failed. As on a GPU, every later call returns it until the context is reset.
	fault atomic.Int32

	legacy    queue
	cleanUp   queue // for chores that no stream is to wait for
	perThread map[*thread]*queue
	busy      []*queue // those that have work
	servers   int      // the goroutines that do it
	// The clocks of all its work, and of that which takes turns with the legacy stream's.
	clock, blockingClock *race.Clock

	flags, cacheConfig, bankSize uint32
	limits                       [len(limits)]uint64
	peers                        map[*context]bool
}

// limits begin as a GPU's do. They are kept for programs to read back; the stack, printf
// and malloc are the host's, and have more room than any of them would give.
var limits = [...]uint64{
	cu.StackSize: 1 << 10, 1 << 20, cu.HeapSize: 8 << 20, // between them is printf's buffer
	2, cu.PendingLaunches: 2048, // the depth and the number of launches from device code
	64, 0, // the L2 cache's fetch granularity, and its part for lines that persist
}

const (
	contextFlags    = 0xff
	lastCacheConfig = 3
	lastBankSize    = 2
)

func newContext(d *device, flags uint32) *context {
	c := &context{device: d, flags: flags, limits: limits, perThread: map[*thread]*queue{}, peers: map[*context]bool{}}
	c.register(c)
	c.legacy.inContext = inContext{named{lastHandle + 1}, c}
	c.cleanUp = queue{inContext: inContext{context: c}, flags: cu.NonBlocking}
	return c
}

// A givenContext is one that a call names, where a *context is the thread's.
type givenContext struct{ *context }

// findContext takes null for the thread's.
func findContext(handle uintptr) (givenContext, error) {
	c, err := lookUp[*context](cmp.Or(handle, thisThread().current), cu.InvalidContext)
	if err != nil && handle == 0 && thisThread().current != 0 {
		err = cu.ContextDestroyed
	}
	return givenContext{c}, err
}

// current returns the thread's context, unless that has failed.
func current() (*context, error) {
	c, err := findContext(0)
	if err != nil {
		return nil, err
	}
	return c.context, c.failure()
}

func inCurrent(use func(*context) error) error {
	state.Lock()
	defer state.Unlock()
	c, err := current()
	if err != nil {
		return err
	}
	return use(c)
}

func (c *context) failure() error {
	if code := cu.Code(c.fault.Load()); code != 0 {
		return code
	}
	return nil
}

func contextCalls() abi.Calls {
	return abi.Calls{
		"cuDevicePrimaryCtxRetain": func(out *uintptr, d *device) error {
			d.retains++
			return give(out, d.primary.handle)
		},
		"cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2": (*device).release,
		"cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2":     func(d *device) error { return d.primary.reset() },
		"cuDevicePrimaryCtxGetState": func(d *device, flags *uint32, active *int32) error {
			*flags = d.primary.flags
			return give(active, cu.Flag(d.retains > 0))
		},
		"cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2": func(d *device, flags uint32) error { return d.primary.setFlags(flags) },

		"cuCtxCreate_v2": createContext,
		"cuCtxCreate_v3": func(out *uintptr, _ uintptr, affinities int32, flags uint32, d *device) error {
			if affinities != 0 {
				return cu.Missing("a context on some of the multiprocessors")
			}
			return createContext(out, flags, d)
		},
		"cuCtxCreate_v4": func(out *uintptr, parameters cu.Optional[[3]uint64], flags uint32, d *device) error {
			if p := parameters.Pointer; p != nil && (uint32(p[1]) != 0 || p[2] != 0) {
				return cu.Missing("a context for graphics, or on some of the multiprocessors")
			}
			return createContext(out, flags, d)
		},
		"cuCtxDestroy cuCtxDestroy_v2 cuCtxDetach": destroyContext,
		"cuCtxGetCurrent":                          func(out *uintptr) error { return give(out, thisThread().current) },
		"cuCtxSetCurrent":                          setCurrent,
		"cuCtxPushCurrent cuCtxPushCurrent_v2":     func(c givenContext) error { return thisThread().push(c.handle) },
		"cuCtxPopCurrent cuCtxPopCurrent_v2":       func(out cu.Optional[uintptr]) error { return thisThread().pop(out) },

		"cuCtxSynchronize":    func() error { return locked(func() error { return onCurrent(givenContext.synchronize) }) },
		"cuCtxSynchronize_v2": givenContext.synchronize,
		"cuCtxGetDevice": func(out *int32) error {
			return locked(func() error { return onCurrent(func(c givenContext) error { return give(out, c.device.ordinal) }) })
		},
		"cuCtxGetDevice_v2":  func(out *int32, c givenContext) error { return give(out, c.device.ordinal) },
		"cuCtxGetId":         func(c givenContext, out *uint64) error { return give(out, c.id()) },
		"cuCtxGetApiVersion": func(_ givenContext, out *uint32) error { return give(out, 3020) }, // since then contexts have not changed

		"cuCtxGetFlags":           func(c *context, out *uint32) error { return give(out, c.flags) },
		"cuCtxSetFlags":           (*context).setFlags,
		"cuCtxGetCacheConfig":     func(c *context, out *uint32) error { return give(out, c.cacheConfig) },
		"cuCtxSetCacheConfig":     func(c *context, config uint32) error { return set(&c.cacheConfig, config, config <= lastCacheConfig) },
		"cuCtxGetSharedMemConfig": func(c *context, out *uint32) error { return give(out, max(c.bankSize, 1)) },
		"cuCtxSetSharedMemConfig": func(c *context, size uint32) error { return set(&c.bankSize, size, size <= lastBankSize) },
		"cuCtxGetLimit": func(c *context, out *uint64, l cu.Limit) error {
			return c.withLimit(l, func(limit *uint64) { *out = *limit })
		},
		"cuCtxSetLimit": func(c *context, l cu.Limit, value uint64) error {
			return c.withLimit(l, func(limit *uint64) { *limit = value })
		},
		"cuCtxEnablePeerAccess":  (*context).enablePeer,
		"cuCtxDisablePeerAccess": (*context).disablePeer,
		// No profiler listens here, and no line stays in a cache.
		"cuProfilerStart cuProfilerStop cuCtxResetPersistingL2Cache": (*context).failure,
	}
}

// onCurrent is for a call that works in a context that has failed.
func onCurrent(use func(givenContext) error) error {
	c, err := findContext(0)
	if err != nil {
		return err
	}
	return use(c)
}

func (d *device) release() error {
	if d.retains == 0 {
		return cu.InvalidContext
	}
	if d.retains--; d.retains == 0 {
		return d.primary.reset()
	}
	return nil
}

func createContext(out *uintptr, flags uint32, d *device) error {
	if flags&^contextFlags != 0 {
		return cu.InvalidValue
	}
	*out = newContext(d, flags).handle
	return thisThread().push(*out)
}

func destroyContext(handle uintptr) error {
	return locked(func() error {
		c, err := lookUp[*context](handle, cu.InvalidContext)
		if err != nil || c == c.device.primary {
			return cu.InvalidContext
		}
		if t := thisThread(); t.current == handle {
			err = t.pop(cu.Optional[uintptr]{})
		}
		return cmp.Or(err, c.reset(), c.unregister())
	})
}

func setCurrent(handle uintptr) error {
	t := thisThread()
	if handle == 0 {
		_ = t.pop(cu.Optional[uintptr]{}) // with none, there is nothing to do
		return nil
	}
	return locked(func() error {
		_, err := findContext(handle)
		if err == nil {
			t.current = handle
		}
		return err
	})
}

func (t *thread) push(handle uintptr) error {
	if int(t.depth) == len(t.below) {
		return cu.OutOfMemory.Explain("a thread has %d contexts on its stack, which is the limit; pop one for each push", len(t.below))
	}
	t.below[t.depth], t.current = t.current, handle
	t.depth++
	return nil
}

func (t *thread) pop(out cu.Optional[uintptr]) error {
	if t.current == 0 {
		return cu.InvalidContext
	}
	out.Set(t.current)
	if t.current = 0; t.depth > 0 {
		t.depth--
		t.current = t.below[t.depth]
	}
	return nil
}

func (c *context) setFlags(flags uint32) error { return set(&c.flags, flags, flags&^contextFlags == 0) }

func (c *context) withLimit(l cu.Limit, use func(*uint64)) error {
	switch {
	case l < 0:
		return cu.InvalidValue
	case int(l) >= len(c.limits):
		return cu.UnsupportedLimit
	}
	use(&c.limits[l])
	return nil
}

func (c *context) enablePeer(peer givenContext, flags uint32) error {
	switch {
	case flags != 0:
		return cu.InvalidValue
	case peer.device == c.device:
		return cu.InvalidDevice
	case c.peers[peer.context]:
		return cu.PeerAlreadyReached
	}
	c.peers[peer.context] = true
	return nil
}

func (c *context) disablePeer(peer givenContext) error {
	if !c.peers[peer.context] {
		return cu.PeerNotReached
	}
	delete(c.peers, peer.context)
	return nil
}

// synchronize waits even in a context that has failed, whose callbacks are still to be told.
func (c givenContext) synchronize() error {
	if err := interruptCaptures(cu.CaptureUnsupported, func(q *queue) bool { return q.context == c.context }); err != nil {
		return err
	}
	return cmp.Or(c.drain(), c.failure())
}

// reset destroys all that the context owns.
func (c *context) reset() error {
	if err := c.drain(); err != nil {
		return err
	}
	c.freeAll()
	for _, q := range c.perThread {
		q.abandonCapture()
	}
	for _, handle := range slices.Sorted(maps.Keys(objects)) {
		if o, ok := objects[handle].(owned); ok && o.owner() == c {
			_ = o.destroy() // nothing is left to wait for
		}
	}
	c.cacheConfig, c.bankSize, c.limits = 0, 0, limits
	clear(c.peers)
	c.fault.Store(0)
	return nil
}

package cpu

// #include "pool.h"
import "C"

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

var faults = map[C.int]cu.Code{
	C.GOFFLOAD_NO_MEMORY:        cu.LaunchFailed,
	C.GOFFLOAD_BAD_ADDRESS:      cu.IllegalAddress,
	C.GOFFLOAD_TRAPPED:          cu.LaunchFailed,
	C.GOFFLOAD_DEADLOCKED:       cu.LaunchFailed,
	C.GOFFLOAD_ASSERTION_FAILED: cu.AssertionFailed,
	C.GOFFLOAD_BAD_INSTRUCTION:  cu.IllegalInstruction,
	C.GOFFLOAD_STACK_OVERFLOW:   cu.StackOverflow,
	C.GOFFLOAD_OFF_SURFACE:      cu.IllegalAddress,
}

func (c *context) fail(code cu.Code, format string, args ...any) {
	libc.Report(format, args...)
	c.fault.Store(int32(code))
}

// run then does what the grid has asked for from the device: each request in turn, with all that follows from it.
// That is an order which any streams and events of device code allow.
func (l *launch) run(c *context, t *check.Turn) {
	m, pending := l.kernel.module, l.runGrid(c, t)
	if l.runsOnce {
		launches.Put(l)
	}
	for len(pending) > 0 {
		last := len(pending) - 1
		child := pending[last]
		pending = append(pending[:last], m.runChild(c, child, t)...)
		libc.Free(uintptr(unsafe.Pointer(child)))
	}
}

type child = C.struct_goffload_child

func dimensions(d cu.Dim) [3]C.goffload_u32 { return *(*[3]C.goffload_u32)(unsafe.Pointer(&d)) }

// runGrid returns the grid's children, the first to run at the end.
func (l *launch) runGrid(c *context, t *check.Turn) (children []*child) {
	k := l.kernel
	if c.failure() != nil {
		return nil
	}
	if k.module.unloaded.Load() {
		c.fail(cu.LaunchFailed, "kernel %s is in a graph that was launched after the kernel's module was unloaded", k.name)
		return nil
	}
	var outcome C.struct_goffload_outcome
	if t == nil || !k.module.isChecked {
		defer check.Visit()()
		outcome = l.start(c, runtime.NumCPU(), nil)
	} else {
		outcome = l.watch(c, t)
	}
	if outcome.status != C.GOFFLOAD_DONE && c.failure() == nil {
		cause := C.GoString(outcome.cause)
		if outcome.status == C.GOFFLOAD_BAD_ADDRESS {
			cause = fmt.Sprintf("it accessed the bad address %#x; build with -lineinfo to see the line", outcome.address)
			if outcome.line != nil {
				cause = fmt.Sprintf("it accessed the bad address %#x at %s", outcome.address, C.GoString(outcome.line))
			}
		}
		c.fail(faults[outcome.status], "kernel %s failed in block (%d, %d, %d): %s", k.name, outcome.block[0], outcome.block[1], outcome.block[2], cause)
	}
	for at := outcome.children; at != nil; at = at.earlier {
		children = append(children, at)
	}
	slices.SortStableFunc(children, func(a, b *child) int { return int(b.is_tail) - int(a.is_tail) })
	return children
}

func (l *launch) start(c *context, workers int, checkers *uintptr) C.struct_goffload_outcome {
	k := l.kernel
	request := C.struct_goffload_request{
		grid: dimensions(l.grid), block: dimensions(l.block), cluster: dimensions(l.cluster), checkers: (*C.ulong)(unsafe.Pointer(checkers)),
		dynamic_shared: C.goffload_u32(l.shared), workers: C.goffload_u32(workers), device: C.goffload_u32(c.device.ordinal),
		level: C.goffload_u32(level()), has_ranges: k.module.info != nil, cooperative: C.bool(l.cooperative), resident: C.bool(l.resident),
	}
	run := func(info *C.struct_goffload_kernel, faster *atomic.Uintptr) C.struct_goffload_outcome {
		request.faster = (*C.ulong)(unsafe.Pointer(faster))
		return C.goffload_run_grid(info, request, (*C.uchar)(unsafe.Pointer(&l.arguments[0])))
	}
	if k.lazy == nil {
		return run(k.info, nil)
	}
	outcome, err := k.lazy.run(l, run)
	if err != nil {
		c.fail(cu.LaunchFailed, "kernel %s cannot run with blocks of %v: %v", k.name, l.block, err)
	}
	return outcome
}

// watch is start under goffload check.
func (l *launch) watch(c *context, t *check.Turn) (outcome C.struct_goffload_outcome) {
	params := ranges.Of(uintptr(unsafe.Pointer(&l.arguments[0])), uint64(l.kernel.info.params_size))
	watched := &check.Launch{Kernel: l.kernel.name, Grid: l.grid, Block: l.block, Cluster: l.cluster, Params: params}
	hasKilled := t.Watch(watched, runtime.NumCPU(), func() { outcome = l.start(c, len(watched.Checkers), &watched.Checkers[0]) })
	switch block := *(*cu.Dim)(unsafe.Pointer(&outcome.block)); {
	case hasKilled:
		c.fault.Store(int32(cu.IllegalAddress))
	case outcome.status == C.GOFFLOAD_DEADLOCKED:
		watched.Deadlock(block, C.GoString(outcome.cause))
	case outcome.status == C.GOFFLOAD_BAD_ADDRESS:
		watched.Fault(block, fmt.Sprintf("a function of the C library was given the address %#x", outcome.address))
	case outcome.status == C.GOFFLOAD_STACK_OVERFLOW, outcome.status == C.GOFFLOAD_OFF_SURFACE:
		watched.Fault(block, C.GoString(outcome.cause))
	}
	return outcome
}

func (m *module) runChild(c *context, ch *child, t *check.Turn) []*child {
	params := uintptr(unsafe.Pointer(ch)) + unsafe.Sizeof(*ch)
	if c.failure() != nil {
		return nil
	}
	if ch.kernel == nil {
		words := libc.Slice[uintptr](params, 3) // where to, where from or what with, and how much
		if ch.is_fill != 0 {
			fill{To: words[0], Value: uint32(words[1]), ElementSize: 1, Width: uint64(words[2]), Height: 1}.do(t)
		} else {
			copyBox(box{address: words[0]}, box{address: words[1]}, cu.Extent{Width: uint64(words[2]), Height: 1, Depth: 1}, t)
		}
		return nil
	}
	name := C.GoString(ch.kernel)
	l := &launch{grid: *(*cu.Dim)(unsafe.Pointer(&ch.grid)), block: *(*cu.Dim)(unsafe.Pointer(&ch.block)), shared: uint32(ch.shared)}
	err := locked(func() (err error) {
		if l.kernel, err = m.kernel(name); err != nil {
			return err
		}
		l.cluster = l.kernel.cluster
		return l.check()
	})
	if err != nil {
		c.fail(cu.LaunchFailed, "kernel %s could not be launched from the device: %v", name, err)
		return nil
	}
	copy(l.space(), libc.Slice[byte](params, int(ch.params_size)))
	return l.runGrid(c, t)
}

package cpu

// #include "pool.h"
import "C"

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// A grid is a launch of a lowered kernel, with a copy of its arguments.
type grid struct {
	kernel    *loweredKernel
	request   C.struct_goffload_request
	arguments [][2]uint64 // aligned as any parameter can ask
}

var grids = sync.Pool{New: func() any { return new(grid) }}

func (k *loweredKernel) check(l *device.Launch) error {
	required := *(*[3]uint32)(unsafe.Pointer(&k.info.required_block))
	switch {
	case k.info.refusal != nil:
		return device.NotSupported.Explain("it cannot run on the CPU device, which does not support %s; run it on a GPU",
			C.GoString(k.info.refusal))
	case k.info.static_shared > maxShared:
		return device.InvalidValue.Explain("it has %d bytes of static shared memory, and CUDA allows %d; make them dynamic",
			k.info.static_shared, maxShared)
	case exceeds(l.Grid, device.MaxGridX) || exceeds(l.Block, device.MaxBlockX) || l.Threads() > maxThreads:
		return device.InvalidValue.Explain("no GPU takes a grid of %v with blocks of %v; divide the work otherwise", l.Grid, l.Block)
	case l.Threads() > uint64(k.maxThreads()), l.Threads() == 0, l.Blocks() == 0,
		required[0] != 0 && l.Block != required,
		l.Shared > uint64(k.maxDynamicShared.Load()),
		l.Pointers == 0 && len(l.Words) < int(k.info.param_count):
		return device.InvalidValue
	}
	return nil
}

// exceeds compares sizes with the three attributes that limit them.
func exceeds(sizes [3]uint32, first device.Attribute) bool {
	for i, size := range sizes {
		if int(size) > attributes[first+device.Attribute(i)] {
			return true
		}
	}
	return false
}

// isCooperative refuses the attributes that the device cannot honour.
func isCooperative(l *device.Launch) (cooperative bool, err error) {
	for _, a := range l.Attributes {
		switch {
		case a.ID == device.Cooperative:
			cooperative = a.Value[0] != 0
		case a.ID == device.ClusterDimensions && slices.Max(a.Value[:3]) > 1:
			return false, device.NotSupported.Explain("the CPU device does not support clusters; run it on a GPU")
		case a.ID == device.ProgrammaticEvent || a.ID == device.CompletionEvent:
			return false, device.NotSupported.Explain("the CPU device does not support events among a launch's attributes; use cudaEventRecord")
		}
	}
	if limit := attributes[device.Multiprocessors]; cooperative && l.Blocks() > uint64(limit) {
		return false, device.GridTooLarge.Explain("a cooperative launch can have %d blocks on this CPU, one for each multiprocessor", limit)
	}
	return cooperative, nil
}

// pack lays the arguments out as the kernel's parameter space.
func (g *grid) pack(l *device.Launch) {
	info := g.kernel.info
	g.arguments = slices.Grow(g.arguments[:0], 1+int(info.params_size)/16)[:1+info.params_size/16]
	packed := unsafe.Slice((*byte)(unsafe.Pointer(&g.arguments[0])), info.params_size)
	for i, p := range unsafe.Slice(info.params, info.param_count) {
		if to := packed[p.offset:][:p.size]; l.Pointers != 0 {
			copy(to, libc.Slice[byte](libc.Slice[uintptr](l.Pointers, i+1)[i], len(to)))
		} else {
			copy(to, (*[8]byte)(unsafe.Pointer(&l.Words[i]))[:])
		}
	}
}

// Launch returns nil for a kernel that starts and then fails. As on a GPU, the
// calls that follow return its error.
func (k *loweredKernel) Launch(l device.Launch) error {
	cooperative, err := isCooperative(&l)
	if err == nil {
		err = k.check(&l)
	}
	if err != nil {
		return err
	}
	g := grids.Get().(*grid)
	g.kernel, g.request = k, C.struct_goffload_request{
		grid:           *(*[3]C.goffload_u32)(unsafe.Pointer(&l.Grid)),
		block:          *(*[3]C.goffload_u32)(unsafe.Pointer(&l.Block)),
		dynamic_shared: C.goffload_u32(l.Shared), workers: C.goffload_u32(runtime.NumCPU()), cooperative: C.bool(cooperative),
		level: C.goffload_u32(level()), has_ranges: k.module.info != nil,
	}
	g.pack(&l)
	return k.module.device.withQueue(l.Stream, func(q *queue) error {
		if q.device != k.module.device {
			return device.InvalidHandle
		}
		return q.submit(g)
	})
}

var faults = map[C.int]device.Code{
	C.GOFFLOAD_NO_MEMORY:        device.LaunchFailed,
	C.GOFFLOAD_BAD_ADDRESS:      device.IllegalAddress,
	C.GOFFLOAD_TRAPPED:          device.LaunchFailed,
	C.GOFFLOAD_DEADLOCKED:       device.LaunchFailed,
	C.GOFFLOAD_ASSERTION_FAILED: device.AssertionFailed,
	C.GOFFLOAD_BAD_INSTRUCTION:  device.IllegalInstruction,
	C.GOFFLOAD_STACK_OVERFLOW:   device.StackOverflow,
}

func (g *grid) run() {
	defer grids.Put(g)
	k := g.kernel
	if k.module.device.failure() != nil {
		return
	}
	outcome := C.goffload_run_grid(k.info, g.request, (*C.uchar)(unsafe.Pointer(&g.arguments[0])))
	if outcome.status != C.GOFFLOAD_DONE {
		cause := C.GoString(outcome.cause)
		if outcome.status == C.GOFFLOAD_BAD_ADDRESS {
			cause = fmt.Sprintf("it accessed the bad address %#x; build with -lineinfo to see the line", outcome.address)
			if outcome.line != nil {
				cause = fmt.Sprintf("it accessed the bad address %#x at %s", outcome.address, C.GoString(outcome.line))
			}
		}
		libc.Report("kernel %s failed in block (%d, %d, %d): %s", k.name, outcome.block[0], outcome.block[1], outcome.block[2], cause)
		k.module.device.fault.Store(int32(faults[outcome.status]))
	}
}

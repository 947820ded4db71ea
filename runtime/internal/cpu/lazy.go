package cpu

// #include "pool.h"
import "C"

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// The kernels of a large module are compiled as they are needed, in two tiers. A long kernel first gets a quick
// image, which compiles several times quicker and runs slower. Tests mostly need no more.
// The full image replaces it once the kernel has run for about as long as that takes to compile, also in the middle of a launch.
// Both give the same results.

// A lazyKernel is one of those.
type lazyKernel struct {
	first  *C.struct_goffload_kernel
	budget time.Duration // for which the first image may run; zero if that is the full one
	most   uint64        // threads that it may run in one launch; more could use up the budget many times over
	spent  atomic.Int64
	full   func() (*C.struct_goffload_kernel, error)
}

func kernelsApart(info *C.struct_goffload_module) []string {
	return strings.Fields(C.GoString(info.kernels_apart))
}

// lowerKernel is for a module whose kernels have an image each.
func (m *module) lowerKernel(name string) (*lazyKernel, error) {
	m.lowering.Lock()
	defer m.lowering.Unlock()
	if k := m.lazy[name]; k != nil {
		return k, nil
	}
	if !slices.Contains(m.kernelNames, name) {
		return nil, cu.NotFound
	}
	library, err := m.loadPart(name, !check.On())
	if err != nil {
		return nil, check.Fail(name, err)
	}
	k := &lazyKernel{first: kernelIn(library, name)}
	if size := library.Symbol(cpuimage.QuickPrefix + name); size != 0 {
		const perOperation, threads, doubles = 400 * time.Microsecond, 1 << 17, 16_000 // at that size, since register allocation is quadratic
		operations := *libc.At[uint64](size)
		growth := 1 + operations/doubles
		k.budget, k.most = time.Duration(operations*growth)*perOperation, threads*growth
	}
	k.full = sync.OnceValues(func() (*C.struct_goffload_kernel, error) {
		m.lowering.Lock()
		defer m.lowering.Unlock()
		library, err := m.loadPart(name, false)
		if err != nil {
			return nil, err
		}
		return kernelIn(library, name), nil
	})
	m.lazy[name] = k
	return k, nil
}

func kernelIn(library libc.Library, name string) *C.struct_goffload_kernel {
	return libc.At[C.struct_goffload_kernel](library.Symbol(cpuimage.KernelPrefix + name))
}

func (m *module) loadPart(kernel string, quickWillDo bool) (library libc.Library, err error) {
	entry, err := m.source.Kernel(kernel, quickWillDo)
	if err != nil {
		return library, cu.NoImageForDevice.Explain("it has no CPU image, and %v; rebuild with --offload-arch=cpu as well", err)
	}
	library, err = open(entry.Image)
	if err == nil {
		description(library).symbols = m.info.symbols
		m.parts = append(m.parts, library)
	}
	return library, err
}

// A gridRunner runs a grid. A kernel that it finds in faster takes over the blocks that have not begun.
type gridRunner func(kernel *C.struct_goffload_kernel, faster *atomic.Uintptr) C.struct_goffload_outcome

// run runs a grid from the image that is due. If the full one cannot be had, the quick one goes on where it can.
func (k *lazyKernel) run(l *launch, start gridRunner) (C.struct_goffload_outcome, error) {
	if k.budget == 0 {
		return start(k.first, nil), nil
	}
	if time.Duration(k.spent.Load()) < k.budget && l.grid.Count() < k.most/l.block.Count() {
		if outcome := k.runQuick(start); outcome.status != C.GOFFLOAD_NO_CODE {
			return outcome, nil
		}
	}
	full, err := k.full()
	if err == nil {
		k.spent.Store(int64(k.budget))
		return start(full, nil), nil
	}
	outcome := start(k.first, nil)
	if outcome.status == C.GOFFLOAD_NO_CODE {
		return outcome, err
	}
	return outcome, nil
}

// runQuick has the full image compiled beside a launch that uses up the budget.
func (k *lazyKernel) runQuick(start gridRunner) C.struct_goffload_outcome {
	began, faster, compiled := time.Now(), new(atomic.Uintptr), make(chan struct{})
	overdue := time.AfterFunc(k.budget-time.Duration(k.spent.Load()), func() {
		defer close(compiled)
		if full, err := k.full(); err == nil {
			faster.Store(uintptr(unsafe.Pointer(full)))
		}
	})
	outcome := start(k.first, faster)
	k.spent.Add(int64(time.Since(began)))
	if !overdue.Stop() { // the next run of the program will find it
		<-compiled
	}
	return outcome
}

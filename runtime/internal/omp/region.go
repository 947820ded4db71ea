package omp

import "C"

import (
	"cmp"
	"errors"
	"fmt"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// kernelArguments is clang's structure of that name. A CPU image passes the numbers
// of teams and threads to libomp by itself.
type kernelArguments struct {
	version, count                              uint32
	bases, begins, sizes, types, names, mappers uintptr
	iterations                                  uint64 // of the loop, if the region is one
	_                                           uint64 // flags
	teams, threads                              [3]uint32
	shared                                      uint32
}

const (
	argumentsVersion = 3
	runOnHost        = 1
)

//export __tgt_target_kernel
func __tgt_target_kernel(at uintptr, number int64, _teams, _threads int32, id, arguments uintptr) int32 {
	where := location(at)
	t := choose(number, where)
	if t == nil {
		return runOnHost
	}
	a := libc.At[kernelArguments](arguments)
	if a.version != argumentsVersion {
		libc.Fatal("%sa target region passes arguments of version %d; compile it with clang 19 to 22", where, a.version)
	}
	c := clauses{a.count, a.bases, a.begins, a.sizes, a.types, a.names, a.mappers}
	written := c.items()
	all := c.expand(written)

	var r run
	t.locked(where, func() (err error) {
		if r.region = t.kernels[id]; r.region == nil {
			return errors.New("the device's image does not hold this target region; is it hidden from the device pass by a macro?")
		}
		if r.destroyed.Load() {
			return fmt.Errorf("cannot run %s after the device's destructors: %w", r.name, cu.ShuttingDown)
		}
		if err := t.data.enter(all); err != nil {
			return err
		}
		return r.prepare(&t.data, written)
	})
	launch := device.Launch{Words: r.words}
	if r.forGPU {
		launch.Grid, launch.Block = r.shape(a)
		launch.Shared = max(uint64(a.shared), t.shared)
	}
	if libc.Tracing() {
		libc.Report("launch %s%s", r.name, map[bool]string{true: fmt.Sprintf(", %d teams of %d threads", launch.Grid[0], launch.Block[0])}[r.forGPU])
	}
	if err := t.launchAndWait(r.Kernel, launch); err != nil {
		libc.Fatal("%scannot run %s: %v", where, r.name, explainExit(err))
	}
	t.locked(where, func() error {
		err := t.data.exit(all)
		for _, allocation := range r.private {
			err = cmp.Or(err, free(t.Device, device.Global, allocation))
		}
		return err
	})
	return 0
}

// A run is one execution of a region.
type run struct {
	*region
	words   []uintptr
	private []uintptr
}

func (r *run) prepare(e *environment, items []item) error {
	first, err := r.launchEnvironment(e.device)
	if err != nil {
		return err
	}
	r.words = append(make([]uintptr, 0, 1+len(items)), first)
	values := make([]uintptr, len(items))
	for i, it := range items {
		switch parent := int(it.mapType>>memberShift) - 1; {
		case it.has(mapArgument):
			values[i], err = r.argument(e, it)
			r.words = append(r.words, values[i])
		case it.has(mapLiteral) && it.has(mapPointerAndObject) && parent >= 0 && parent < i:
			// A lambda's capture: base is the field, and begin what it points to.
			if captured := e.lookUp(it.begin); captured != 0 && values[parent] != 0 {
				err = store(e.device, values[parent]+(it.base-items[parent].base), captured)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) argument(e *environment, it item) (uintptr, error) {
	switch {
	case it.has(mapLiteral):
		return it.base, nil
	case !it.has(mapPrivate):
		if counterpart := e.counterpart(it); counterpart != 0 {
			return counterpart, nil
		}
		return e.unmapped(it.origin(), r.keepPointers[r.name] || r.forGPU), nil
	case it.size == 0:
		return 0, nil
	}
	allocation, address, err := e.allocate(it)
	if err != nil {
		return 0, err
	}
	r.private = append(r.private, allocation)
	if it.has(mapTo) {
		if libc.Tracing() {
			libc.Report("copy firstprivate %v, %s", it, device.HostToDevice)
		}
		if err := e.device.Copy(address, it.begin, it.size, device.HostToDevice, cu.Blocking); err != nil {
			return 0, fmt.Errorf("cannot copy firstprivate %v: %w", it, err)
		}
	}
	return address + (it.base - it.begin), nil
}

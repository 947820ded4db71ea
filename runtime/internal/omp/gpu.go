package omp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// What a GPU's image holds besides the program's own code is LLVM's device runtime. This file
// is the host's side of that, with the structures as LLVM 19 lays them out.

// A deviceEnvironment is what the routines on the device answer from.
type deviceEnvironment struct {
	debug                     uint32 // which of the checks that -fopenmp-target-debug compiled in are on
	devices, number           uint32
	shared                    uint32 // the dynamic shared memory that every region has
	ticksPerSecond            uint64
	indirect                  uintptr // pairs of a host's and a device's function, sorted
	indirectCount, warpsInAll uint64
}

// A kernelEnvironment begins the constant that the compiler gives each kernel.
type kernelEnvironment struct {
	_                                        [2]uint8
	mode                                     uint8
	minThreads, maxThreads, _, _             int32
	reductionDataSize, reductionBufferLength int32
}

// The modes. A generic kernel runs its sequential part on a warp of its own; one that has both
// bits was written so, and optimized not to.
const (
	genericMode = 1
	spmdMode    = 2
)

// A launchEnvironment is where teams combine their reductions.
type launchEnvironment struct {
	_      [2]uint32 // counters, which start at zero
	buffer uintptr
}

// checkAssertions is the default for that. It does nothing for an image that was built without the option.
const checkAssertions = "1"

const (
	warpSize       = 32
	defaultThreads = 128
	defaultTeams   = 3200
	noTeams        = -1 // for a region without a teams construct
)

var maxTeams, teamsThreadLimit = control("omp_get_max_teams"), control("omp_get_teams_thread_limit")

// control reads one of libomp's settings, which a variable or a routine has set. If neither has, there is no limit.
func control(routine string) func() int {
	get := sync.OnceValue(func() uintptr { return libomp().Symbol(routine) })
	return func() int {
		if get() == 0 {
			return math.MaxInt32
		}
		return cmp.Or(int(int32(libc.Call(get()))), math.MaxInt32)
	}
}

// sizeIn returns the number of bytes in one of the variables that LLVM's runtime reads, or zero.
func sizeIn(variable string) (uint64, error) {
	text := libc.Getenv(variable)
	size, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; set it to a number of bytes, or unset it", variable, text)
	}
	return size, nil
}

// configure applies those variables. A GPU's heap cannot change once a kernel has used it.
func (t *target) configure() error {
	for _, limit := range []struct {
		variable string
		cu.Limit
	}{{"LIBOMPTARGET_STACK_SIZE", cu.StackSize}, {"LIBOMPTARGET_HEAP_SIZE", cu.HeapSize}} {
		size, err := sizeIn(limit.variable)
		if err != nil {
			return err
		}
		if size == 0 {
			continue
		}
		if err := t.Do(func() error { return cu.API.CtxSetLimit(limit.Limit, size) }); err != nil {
			return fmt.Errorf("the device refused %s=%d (%w); ask for less", limit.variable, size, err)
		}
	}
	var err error
	t.shared, err = sizeIn("LIBOMPTARGET_SHARED_MEMORY_SIZE")
	return err
}

// startImage tells a GPU's image where it runs, and runs its constructors.
func (t *target) startImage(m *image) error {
	if address, _, err := m.Variable("__omp_rtl_device_environment"); err == nil { // else nothing reads it
		cores, errCores := t.Attribute(cu.Multiprocessors)
		threads, errThreads := t.Attribute(cu.MaxThreadsPerMultiprocessor)
		e := deviceEnvironment{
			debug:   uint32(number(cmp.Or(libc.Getenv("LIBOMPTARGET_DEVICE_RTL_DEBUG"), checkAssertions))),
			devices: uint32(t.count), number: uint32(t.number), shared: uint32(t.shared), ticksPerSecond: 1e9,
			indirectCount: uint64(len(t.data.indirect)), warpsInAll: uint64(cores * threads / warpSize),
		}
		e.indirect, err = upload(t.Device, &m.allocations, t.indirectPairs()...)
		if err := cmp.Or(errCores, errThreads, err, store(t.Device, address, e)); err != nil {
			return err
		}
	}
	return t.runStructors(m, "init")
}

// finishImage runs its destructors, once.
func (t *target) finishImage(m *image) {
	if !m.forGPU || m.destroyed.Load() {
		return
	}
	if _, err := m.Kernel("nvptx$device$fini"); err != nil || m.destroyed.Swap(true) {
		return
	}
	if err := t.runStructors(m, "fini"); err != nil {
		libc.Report("%v", err)
	}
}

// structorName matches the variable that points to a constructor or a destructor, in PTX and
// among a cubin's symbols. It ends with the priority.
var structorName = regexp.MustCompile(`__(init|fini)_array_object_[\w$]+_(\d+)\b`)

// runStructors makes the array that no linker has made, and launches the kernel that walks it.
func (t *target) runStructors(m *image, kind string) error {
	kernel, err := m.Kernel("nvptx$device$" + kind)
	if errors.Is(err, cu.NotFound) {
		return nil
	}
	var names []string
	priorities := map[string]int{}
	for _, found := range structorName.FindAllSubmatch(m.code, -1) {
		name := string(found[0])
		if _, seen := priorities[name]; !seen && string(found[1]) == kind {
			names, priorities[name] = append(names, name), number(string(found[2]))
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return priorities[a] - priorities[b] })
	functions := make([]uintptr, len(names))
	for i, name := range names {
		err = cmp.Or(err, loadVariable(t.Device, m.Module, name, &functions[i]))
	}
	array, errArray := upload(t.Device, &m.allocations, functions...)
	for bound, value := range map[string]uintptr{"start": array, "end": array + pointerSize*uintptr(len(names))} {
		address, _, errBound := m.Variable("__" + kind + "_array_" + bound)
		if err = cmp.Or(err, errArray, errBound); err == nil {
			err = store(t.Device, address, value)
		}
	}
	if err == nil {
		err = t.launchAndWait(kernel, device.Launch{Grid: [3]uint32{1, 1, 1}, Block: [3]uint32{1, 1, 1}})
	}
	if err != nil {
		return fmt.Errorf("cannot run the device's __%s_array: %w", kind, err)
	}
	return nil
}

// describeRegion reads what limits the launches of a GPU's kernel. One that was written with
// ompx_bare has no environment.
func (t *target) describeRegion(m *image, r *region) (err error) {
	if r.maxThreads, err = r.Attribute(cu.KernelMaxThreads); err != nil {
		return err
	}
	if err = loadVariable(t.Device, m.Module, r.name+"_kernel_environment", &r.environment); errors.Is(err, cu.NotFound) {
		return nil
	}
	if limit := int(r.environment.maxThreads); limit > 0 {
		r.maxThreads = min(r.maxThreads, limit)
	}
	return err
}

// shape chooses the numbers of teams and threads where the clauses leave them open.
func (r *region) shape(a *kernelArguments) (grid, block cu.Dim) {
	mode := r.environment.mode
	if mode == 0 {
		for i := range 3 {
			grid[i], block[i] = max(a.teams[i], 1), max(a.threads[i], 1)
		}
		return grid, block
	}
	threads, asked := max(defaultThreads, int(r.environment.minThreads)), int(int32(a.threads[0]))
	if asked > 0 {
		if threads = asked; mode == genericMode {
			threads += warpSize
		}
	} else if int32(a.teams[0]) != noTeams {
		limit := teamsThreadLimit()
		if mode == genericMode {
			limit += warpSize
		}
		threads = min(threads, limit)
	}
	threads = min(threads, r.maxThreads)

	teams := uint64(min(defaultTeams, maxTeams()))
	switch {
	case int32(a.teams[0]) == noTeams:
		teams = 1
	case int32(a.teams[0]) > 0:
		teams = uint64(a.teams[0])
	case a.iterations > 0 && mode == spmdMode: // an iteration for each thread
		teams = min(teams, (a.iterations-1)/uint64(threads)+1)
	case a.iterations > 0: // one for each team
		teams = min(teams, a.iterations)
	}
	return [3]uint32{uint32(teams), 1, 1}, [3]uint32{uint32(threads), 1, 1}
}

// launchEnvironment returns a kernel's first argument.
func (r *run) launchEnvironment(d *device.Device) (uintptr, error) {
	size := uint64(r.environment.reductionDataSize) * uint64(r.environment.reductionBufferLength)
	if size == 0 {
		return math.MaxUint64, nil // as LLVM's runtime passes
	}
	buffer, err := d.Alloc(device.Global, size, 0)
	if err != nil {
		return 0, fmt.Errorf("the device has no memory for a reduction of %d bytes", size)
	}
	r.private = append(r.private, buffer)
	return upload(d, &r.private, launchEnvironment{buffer: buffer})
}

func (t *target) launchAndWait(k device.Kernel, l device.Launch) error {
	if err := k.Launch(l); err != nil {
		return err
	}
	return t.FinishStream(cu.DefaultStream)
}

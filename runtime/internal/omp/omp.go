// Package omp is the libomptarget ABI over package device: what clang 19
// to 22 call for target constructs, and OpenMP's device routines.
//
// Clang runs a region on the host if the runtime returns an error, whatever the
// cause. So every error here ends the program with a message instead.
package omp

import (
	"strings"
	"sync"

	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// A target is a device with its data environment.
type target struct {
	*device.Device
	number, count int  // its own among the devices, and how many those are
	lowersPTX     bool // the CPU may run a GPU's image

	mu       sync.Mutex
	data     environment
	kernels  map[uintptr]*region // by the address that identifies it on the host
	loaded   map[uintptr]*image  // by the address of the first of its library's
	upToDate int                 // the registry's generation when last loaded
	shared   uint64              // the least dynamic shared memory of a region on a GPU
}

func newTarget(d *device.Device, number, count int) *target {
	t := &target{Device: d, number: number, count: count, kernels: map[uintptr]*region{}, loaded: map[uintptr]*image{}}
	if !d.IsGPU {
		t.data.owns = cpu.Owns
	}
	t.data.device, t.data.indirect = t.Device, map[uintptr]uintptr{}
	return t
}

var libomp = sync.OnceValue(func() libc.Library {
	library, _ := libc.Loaded("libomp.so.5") // else it is linked statically, and in the global scope
	return library
})

// defaultDevice asks libomp, which keeps the setting for each task.
var defaultDevice = sync.OnceValue(func() uintptr { return libomp().Symbol("omp_get_default_device") })

// choose returns the device with that number, or nil for the host.
func choose(number int64, where location) *target {
	const useDefault = -1
	all, err := targets()
	if err != nil {
		libc.Fatal("%s%v", where, err)
	}
	if len(all) == 0 {
		return nil
	}
	if number == useDefault {
		number = 0
		if get := defaultDevice(); get != 0 {
			number = int64(int32(libc.Call(get)))
		}
	}
	switch {
	case number == int64(len(all)) || number == useDefault: // as the default, -1 is omp_initial_device
		return nil
	case number < 0 || number > int64(len(all)):
		libc.Fatal("%sthere is no OpenMP device %d; the program has %d, and number %[3]d is the host", where, number, len(all))
	}
	t := all[number]
	t.locked(where, t.loadLibraries)
	return t
}

func (t *target) locked(where location, operation func() error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data.where = where
	if err := operation(); err != nil {
		libc.Fatal("%s%v", where, explainExit(err))
	}
}

// A location is the address of clang's ident_t.
type location uintptr

// String returns "file:line: " if the program has that.
func (l location) String() string {
	if l == 0 {
		return ""
	}
	const textAt = 16
	fields := describe(*libc.At[uintptr](uintptr(l) + textAt))
	if fields[0] == "" {
		return ""
	}
	return fields[0] + ":" + fields[2] + ": "
}

// describe splits ";file;function;line;column;;" or ";variable;file;line;column;;".
// For a program without locations, all its results are empty.
func describe(text uintptr) (fields [3]string) {
	if parts := strings.Split(libc.String(text), ";"); len(parts) > len(fields) && parts[1] != "unknown" {
		copy(fields[:], parts[1:])
	}
	return fields
}

// Package client is what the ABIs of code generators, MLIR's and Polly's, have in common.
// Their images arrive at run time, and their calls have no way to return an error.
package client

import (
	"crypto/sha256"
	"errors"
	"slices"
	"sync"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// Check ends the program if a call has failed.
func Check(call string, err error) {
	if err != nil {
		libc.Fatal("%s: %v", call, err)
	}
}

// CheckRelease is Check for a call that gives something back. At exit the driver may have taken it already.
func CheckRelease(call string, err error, harmless ...cu.Code) {
	if !errors.Is(err, cu.ShuttingDown) && !slices.Contains(harmless, cu.CodeOf(err)) {
		Check(call, err)
	}
}

// Handles stand for Go's values in C. None is zero.
type Handles[T any] struct {
	mu     sync.Mutex
	values map[uintptr]T
	last   uintptr
}

// Add returns a new handle.
func (h *Handles[T]) Add(value T) uintptr {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last++; h.values == nil {
		h.values = map[uintptr]T{}
	}
	h.values[h.last] = value
	return h.last
}

// Get returns the value behind a handle.
func (h *Handles[T]) Get(call string, handle uintptr) T {
	h.mu.Lock()
	defer h.mu.Unlock()
	value, ok := h.values[handle]
	if !ok {
		libc.Fatal("%s: %#x is not a handle that the runtime gave out, or it has been freed", call, handle)
	}
	return value
}

// Remove returns the value behind a handle, which is then no longer good.
func (h *Handles[T]) Remove(call string, handle uintptr) T {
	value := h.Get(call, handle)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.values, handle)
	return value
}

// A Module is an image on a device.
type Module struct {
	*device.Module
	kernels sync.Map // handles, by name
}

type imageKey struct {
	device *device.Device
	digest [sha256.Size]byte
}

var (
	// Modules and Kernels stay for the life of the process. MLIR 19 loads its module
	// for every launch, and unloads it before the launch is done.
	Modules Handles[*Module]
	Kernels Handles[device.Kernel]

	loading sync.Mutex
	loaded  = map[imageKey]uintptr{}
)

// Load returns the handle of a module. It goes by the contents, since a JIT reuses addresses.
func Load(call string, d *device.Device, image device.Image) uintptr {
	key := imageKey{d, sha256.Sum256(image.Bare)}
	if image.Bare == nil {
		key.digest = sha256.Sum256(image.Fatbinary)
	}
	loading.Lock()
	defer loading.Unlock()
	if loaded[key] == 0 {
		m, err := d.Load(image)
		Check(call, err)
		loaded[key] = Modules.Add(&Module{Module: m})
	}
	return loaded[key]
}

// FindKernel returns the handle of a module's kernel.
func FindKernel(call string, module uintptr, name string) uintptr {
	m := Modules.Get(call, module)
	if handle, ok := m.kernels.Load(name); ok {
		return handle.(uintptr)
	}
	k, err := m.Kernel(name)
	if err != nil {
		libc.Fatal("%s: the module has no kernel %s (%v)", call, name, err)
	}
	handle, _ := m.kernels.LoadOrStore(name, Kernels.Add(k))
	return handle.(uintptr)
}

package omp

import (
	"errors"
	"fmt"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
)

// NVIDIA's driver shuts down in an exit handler that it registers as it starts. The runtime starts it at the first
// use, so the destructors of what was constructed before then run without it. They can still unmap and free.

func unlessShutDown(err error) error {
	if errors.Is(err, cu.ShuttingDown) {
		return nil
	}
	return err
}

// free has nothing left to do once the driver is gone.
func free(d *device.Device, kind device.Memory, address uintptr) error {
	return unlessShutDown(d.Free(kind, address))
}

// settle waits for the copies that have returned early. A construct or a routine is done only once its data
// has arrived, since a library's stream may read it next.
func (t *target) settle() error { return unlessShutDown(t.FinishStream(cu.DefaultStream)) }

// explainExit adds the cause and the remedy to the error of a use that came too late.
func explainExit(err error) error {
	if errors.Is(err, cu.ShuttingDown) {
		return fmt.Errorf("%w; the program is exiting, and the GPU has shut down. To use it in a destructor or an exit handler, "+
			"call omp_get_num_devices() before constructing the object or registering the handler", err)
	}
	return err
}

// destroyGlobals runs the device's destructors, while there is still a driver to do so.
func (t *target) destroyGlobals() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, m := range t.loaded {
		t.finishImage(m)
	}
}

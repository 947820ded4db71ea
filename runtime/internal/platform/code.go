package platform

import (
	"cmp"
	"fmt"
	"slices"

	"goffload/runtime/internal/device"
)

// Code is what the choice needs to know of one object's or library's images.
type Code struct {
	Language string
	Named    string // the GPUs that its build asked for, if any
	// NotForGPUs is why none of NVIDIA's could run it. Accepts is why a given one cannot.
	NotForGPUs error
	Accepts    func(*device.Device) error
	OnCPU      bool
	SM         int  // the architecture of the CUDA code that the CPU would run
	OnHost     bool // it can run without any device
}

// A program is all the code that is registered.
type program []Code

func (p program) named() (named string) {
	for _, c := range p {
		named = cmp.Or(named, c.Named)
	}
	return named
}

// architecture returns the newest, since no GPU runs code that is newer than itself.
func (p program) architecture() (sm int) {
	for _, c := range p {
		sm = max(sm, c.SM)
	}
	return sm
}

// notForGPUs returns a reason not to start the driver, if there is one.
func (p program) notForGPUs() error {
	if len(p) == 0 || slices.ContainsFunc(p, func(c Code) bool { return c.NotForGPUs == nil }) {
		return nil
	}
	return p[max(0, slices.IndexFunc(p, func(c Code) bool { return c.Named != "" }))].NotForGPUs
}

// prefersCPU returns why a GPU is passed over, if it is. That takes code which it cannot run, and
// a CPU that can run it all, or else all that has no host to fall back on.
func (p program) prefersCPU(gpu *device.Device) error {
	needsDevice := slices.DeleteFunc(slices.Clone(p), func(c Code) bool { return c.OnHost })
	mixed := slices.ContainsFunc(p, func(c Code) bool { return c.Language != p[0].Language })
	for _, part := range []program{p, needsDevice} {
		if slices.ContainsFunc(part, func(c Code) bool { return !c.OnCPU }) {
			continue
		}
		for _, c := range part {
			if err := c.Accepts(gpu); err != nil && mixed {
				return fmt.Errorf("CUDA and OpenMP share the device, and for the program's %s, %w", c.Language, err)
			} else if err != nil {
				return err
			}
		}
		break
	}
	return nil
}

// usesCPU is false if all the code would leave the CPU device for the host.
func (p program) usesCPU() bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(c Code) bool { return c.OnCPU || !c.OnHost })
}

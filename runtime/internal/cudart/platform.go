package cudart

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/lowering"
	"goffload/runtime/internal/nvidia"
)

// apiVersion is that of the newest headers whose layouts the runtime follows by default.
const apiVersion = 12090

// A platform is the devices of the back end in use. A process has one.
type platform struct {
	contexts      []*context
	driverVersion int
}

// A context is a device and what is loaded on it.
type context struct {
	device.Device
	ordinal int
	limits  func() (launchLimits, error)

	mu      sync.Mutex
	modules map[*module]*loaded
}

var selected = sync.OnceValues(func() (*platform, error) {
	choice, err := device.Chosen()
	if err != nil {
		return nil, err
	}
	if choice == device.OnlyCPU {
		return onCPU()
	}
	system, err := nvidia.Open()
	if choice == device.Automatic {
		if named, why := fallBack(system, err); why != nil {
			if named != "" || libc.Tracing() {
				libc.Report("running on the CPU, not on %s: %v", cmp.Or(named, "a GPU"), why)
			}
			return onCPU()
		}
	}
	if err != nil {
		return nil, device.CodeOf(err).Explain("GOFFLOAD_DEVICE is cuda, but %v", err)
	}
	return newPlatform(system.Version, system.GPUs...), nil
})

func onCPU() (*platform, error) {
	devices, err := cpu.Devices()
	return newPlatform(apiVersion, devices...), err
}

func contextOf(ordinal int32) (*context, error) {
	p, err := selected()
	switch {
	case err != nil:
		return nil, err
	case ordinal < 0 || int(ordinal) >= len(p.contexts):
		return nil, device.InvalidDevice
	}
	return p.contexts[ordinal], nil
}

// Device returns one of the process's devices, for the ABIs that share them.
func Device(ordinal int32) (device.Device, error) {
	c, err := contextOf(ordinal)
	if err != nil {
		return nil, err
	}
	return c.Device, nil
}

// fallBack says which GPUs the program was built for by name, and why it should
// run on the CPU, if it should. A GPU that cannot run a module is passed over
// only if the CPU can run them all.
func fallBack(system *nvidia.System, noDriver error) (named string, why error) {
	allOnCPU := true
	for _, m := range registry.list() {
		image, _ := m.image() // one that is damaged is reported when it is used
		entries, _, _ := fatbin.Decode(image)
		own, _ := cpuimage.Find(entries)
		if own != nil {
			named = cmp.Or(named, own.NamedGPUs)
		} else {
			named, allOnCPU = cmp.Or(named, archsIn(entries)), allOnCPU && lowering.Source(image) != nil
		}
		if noDriver == nil && why == nil {
			why = system.GPUs[0].Accepts(entries)
		}
	}
	if !allOnCPU {
		why = nil
	}
	return named, cmp.Or(noDriver, why)
}

func archsIn(entries []fatbin.Entry) string {
	var archs []string
	for _, e := range entries {
		if !slices.Contains(archs, e.Arch()) {
			archs = append(archs, e.Arch())
		}
	}
	return strings.Join(archs, ", ")
}

func newPlatform[D device.Device](driverVersion int, devices ...D) *platform {
	p := &platform{driverVersion: driverVersion}
	for i, d := range devices {
		c := &context{Device: d, ordinal: i, modules: map[*module]*loaded{}}
		c.limits = sync.OnceValues(c.readLimits)
		p.contexts = append(p.contexts, c)
		if libc.Tracing() {
			id, _ := d.Identify() // the name is only for show
			libc.Report("device %d is %s", i, id.Name)
		}
	}
	return p
}

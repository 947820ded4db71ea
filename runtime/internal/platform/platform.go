// Package platform chooses the back end, once for the process. Every ABI then has the same
// devices, and so a pointer from one is good in another.
package platform

import (
	"cmp"
	"sync"
	"sync/atomic"

	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/nvidia"
)

// A Platform is the devices of one back end.
type Platform struct {
	*device.System
	// Forced says that GOFFLOAD_DEVICE named the back end. If it did not, and that is the CPU, NoGPU says why.
	Forced bool
	NoGPU  error
}

var surveys []func() []Code

// Consult has the choice take an ABI's registered code into account. It is for an init function.
func Consult(survey func() []Code) { surveys = append(surveys, survey) }

var asked atomic.Bool

// IsChosen reports whether anything has asked for the platform.
func IsChosen() bool { return asked.Load() }

// Chosen returns the process's platform, whose functions are then those of cu.API.
var Chosen = sync.OnceValues(func() (*Platform, error) {
	asked.Store(true)
	p, err := choose()
	if err == nil && libc.Tracing() {
		for i, d := range p.Devices {
			id, _ := d.Identify() // the name is only for show
			libc.Report("device %d is %s", i, id.Name)
		}
	}
	return p, err
})

func choose() (p *Platform, err error) {
	name := libc.Getenv("GOFFLOAD_DEVICE")
	if check.On() {
		name = "cpu"
	}
	switch name {
	case "cpu":
		p = &Platform{Forced: true}
		p.System, err = openCPU(surveyAll())
		return p, err
	case "cuda":
		gpus, err := openGPUs()
		if err != nil {
			return nil, cu.CodeOf(err).Explain("GOFFLOAD_DEVICE is cuda, but %v", err)
		}
		return &Platform{System: gpus, Forced: true}, nil
	case "":
		return chooseByCode(surveyAll())
	default:
		return nil, cu.InitializationFailed.Explain("GOFFLOAD_DEVICE is %q; set it to cpu or cuda, or unset it", name)
	}
}

func surveyAll() (all program) {
	for _, survey := range surveys {
		all = append(all, survey()...)
	}
	return all
}

func openGPUs() (*device.System, error) {
	if err := nvidia.Install(); err != nil {
		return nil, err
	}
	return device.Open(true)
}

func openCPU(all program) (*device.System, error) {
	if err := cpu.Install(all.architecture()); err != nil {
		return nil, err
	}
	return device.Open(false)
}

func chooseByCode(all program) (*Platform, error) {
	why := all.notForGPUs()
	passesOverGPU := false
	if why == nil {
		var gpus *device.System
		if gpus, why = openGPUs(); why == nil {
			why = all.prefersCPU(gpus.Devices[0])
		}
		if why == nil {
			return &Platform{System: gpus}, nil
		}
		passesOverGPU = !nvidia.IsAbsent(why)
	}
	if named := all.named(); all.usesCPU() && (named != "" || passesOverGPU || libc.Tracing()) {
		libc.Report("running on the CPU, not on %s: %v", cmp.Or(named, "a GPU"), why)
	}
	system, err := openCPU(all)
	return &Platform{System: system, NoGPU: why}, err
}

// Device returns one of the process's devices.
func Device(ordinal int32) (*device.Device, error) {
	p, err := Chosen()
	switch {
	case err != nil:
		return nil, err
	case ordinal < 0 || int(ordinal) >= len(p.Devices):
		return nil, cu.InvalidDevice
	}
	return p.Devices[ordinal], nil
}

package omp

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"goffload/bundler/fatbin"
	"goffload/bundler/offload"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/platform"
)

func policyIs(value string) bool { return strings.EqualFold(libc.Getenv("OMP_TARGET_OFFLOAD"), value) }

func init() { platform.Consult(survey) }

var errAMD = errors.New("AMD's GPUs need --goffload-runtime=vendor")

// survey says where the registered libraries can run.
func survey() (all []platform.Code) {
	if policyIs("disabled") {
		return nil
	}
	libraries, _ := registeredImages() // targets reports one that is damaged
	for _, images := range libraries {
		code := platform.Code{Language: "OpenMP", Named: gpusIn(images), OnCPU: slices.ContainsFunc(images, isNative), OnHost: true}
		code.Accepts = func(gpu *device.Device) error {
			_, err := pickForGPU(gpu, images)
			return err
		}
		if code.Named == "" {
			code.NotForGPUs = errors.New("it was built only for the CPU")
		} else if onlyForAMD(images) {
			code.NotForGPUs = errAMD
		}
		all = append(all, code)
	}
	return all
}

// targets returns the process's devices, if they can run every library's regions. If
// they cannot, the error says why, unless regions may run on the host.
var targets = sync.OnceValues(func() ([]*target, error) {
	if policyIs("disabled") {
		return nil, nil
	}
	libraries, err := registeredImages()
	if err != nil {
		return nil, err
	}
	p, err := platform.Chosen()
	if err != nil {
		return nil, err
	}
	devices := p.Devices
	if !p.IsGPU {
		devices = devices[:1]
	}
	var all []*target
	for i, d := range devices {
		if all = append(all, newTarget(d, i, len(devices))); p.IsGPU {
			libc.AtExit(all[i].destroyGlobals)
		}
	}
	all[0].lowersPTX = p.Forced // else the host is the quicker fallback
	switch err = all[0].acceptsAll(libraries); {
	case err == nil:
		return all, nil
	case p.Forced && p.IsGPU:
		return nil, fmt.Errorf("GOFFLOAD_DEVICE is cuda, but %w", err)
	case p.NoGPU != nil:
		err = fmt.Errorf("%w, and %w", p.NoGPU, err)
	case p.IsGPU:
		err = fmt.Errorf("%w, and not all of the program has an image for the CPU", err)
	}
	if p.Forced || policyIs("mandatory") {
		return nil, fmt.Errorf("no device can run the program's target regions: %w", err)
	}
	libc.Report("running target regions on the host, not on %s: %v", cmp.Or(gpusIn(slices.Concat(libraries...)), "a device"), err)
	return nil, nil
})

func onlyForAMD(images []offload.Container) bool {
	isNVIDIAs := func(c offload.Container) bool { return strings.HasPrefix(c.Strings[offload.KeyTriple], "nvptx") }
	return gpusIn(images) != "" && !slices.ContainsFunc(images, isNVIDIAs)
}

func gpusIn(images []offload.Container) string {
	var archs []string
	for _, c := range images {
		if arch := c.Strings[offload.KeyArch]; arch != "" && !slices.Contains(archs, arch) {
			archs = append(archs, arch)
		}
	}
	return strings.Join(archs, ", ")
}

func (t *target) acceptsAll(libraries [][]offload.Container) (err error) {
	for _, images := range libraries {
		_, e := t.pick(images)
		err = cmp.Or(err, e)
	}
	return err
}

var smName = regexp.MustCompile(`^sm_(\d+)([af]?)$`)

func isNative(c offload.Container) bool {
	return strings.HasPrefix(c.Strings[offload.KeyTriple], "x86_64")
}

// pick returns which of a library's images to load.
func (t *target) pick(images []offload.Container) (chosen offload.Container, err error) {
	i := slices.IndexFunc(images, isNative)
	if t.IsGPU {
		i, err = pickForGPU(t.Device, images)
	} else if t.lowersPTX && (i < 0 || check.On()) {
		for _, c := range images {
			if ptx := c.Strings[offload.KeyPTX]; ptx != "" {
				c.Kind, c.Image = offload.PTX, append([]byte(ptx), 0)
			}
			if c.Kind == offload.PTX {
				return c, nil
			}
		}
	}
	if i < 0 {
		return chosen, errors.New("there is no CPU image; rebuild with --offload-arch=cpu as well")
	}
	return images[i], err
}

// pickForGPU returns the newest image that it can run.
func pickForGPU(gpu *device.Device, images []offload.Container) (int, error) {
	if onlyForAMD(images) {
		return 0, errAMD
	}
	best, newest, entries := -1, 0, []fatbin.Entry{}
	for i, c := range images {
		name := smName.FindStringSubmatch(c.Strings[offload.KeyArch])
		if name == nil {
			continue
		}
		e := fatbin.Entry{Kind: fatbin.Cubin, SM: number(name[1]), Suffix: name[2]}
		if c.Kind == offload.PTX {
			e.Kind, e.Data = fatbin.PTX, c.Image
			e.Major, e.Minor = device.PTXVersion(c.Image)
		}
		if entries = append(entries, e); e.SM > newest && gpu.Accepts([]fatbin.Entry{e}) == nil {
			best, newest = i, e.SM
		}
	}
	if best < 0 {
		return 0, gpu.Accepts(entries)
	}
	return best, nil
}

// number returns zero for what is none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

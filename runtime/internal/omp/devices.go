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
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/nvidia"
)

func policyIs(value string) bool { return strings.EqualFold(libc.Getenv("OMP_TARGET_OFFLOAD"), value) }

// targets returns the devices: the GPUs if every library has an image for them, or else
// the CPU. If there is none, the error says why, unless regions may run on the host.
var targets = sync.OnceValues(func() ([]*target, error) {
	if policyIs("disabled") {
		return nil, nil
	}
	choice, err := device.Chosen()
	if err != nil {
		return nil, err
	}
	libraries, err := registeredImages()
	if err != nil {
		return nil, err
	}
	named := gpusIn(slices.Concat(libraries...))
	var why error
	if choice == device.OnlyCUDA || choice == device.Automatic && named != "" {
		var gpus []*target
		if gpus, why = gpuTargets(libraries); why == nil {
			return gpus, nil
		}
	}
	if choice == device.OnlyCUDA {
		return nil, fmt.Errorf("GOFFLOAD_DEVICE is cuda, but %w", why)
	}
	t := newTarget(cpu.Device, nil, 0, 1)
	if err := t.acceptsAll(libraries); err != nil {
		if why != nil {
			err = fmt.Errorf("%w, and %w", why, err)
		}
		if choice == device.OnlyCPU || policyIs("mandatory") {
			return nil, fmt.Errorf("no device can run the program's target regions: %w", err)
		}
		libc.Report("running target regions on the host, not on %s: %v", named, err)
		return nil, nil
	}
	if why != nil {
		libc.Report("running on the CPU, not on %s: %v", named, why)
	}
	return []*target{t}, nil
})

func gpuTargets(libraries [][]offload.Container) (gpus []*target, err error) {
	isNVIDIAs := func(c offload.Container) bool { return strings.HasPrefix(c.Strings[offload.KeyTriple], "nvptx") }
	if all := slices.Concat(libraries...); gpusIn(all) != "" && !slices.ContainsFunc(all, isNVIDIAs) {
		return nil, errors.New("AMD's GPUs need --goffload-runtime=vendor")
	}
	system, err := nvidia.Open()
	if err != nil {
		return nil, err
	}
	for i, gpu := range system.GPUs {
		gpus = append(gpus, newTarget(gpu, gpu, i, len(system.GPUs)))
	}
	return gpus, gpus[0].acceptsAll(libraries)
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

var (
	smName     = regexp.MustCompile(`^sm_(\d+)([af]?)$`)
	ptxVersion = regexp.MustCompile(`(?m)^\.version (\d+)\.(\d+)`)
)

func isNative(c offload.Container) bool {
	return strings.HasPrefix(c.Strings[offload.KeyTriple], "x86_64")
}

// pick returns which of a library's images to load: for a GPU, the newest that it can run.
func (t *target) pick(images []offload.Container) (int, error) {
	if t.gpu == nil {
		i := slices.IndexFunc(images, isNative)
		if choice, _ := device.Chosen(); i < 0 && choice == device.OnlyCPU { // else the host is the quicker fallback
			i = slices.IndexFunc(images, func(c offload.Container) bool { return c.Kind == offload.PTX })
		}
		if i < 0 {
			return 0, errors.New("there is no CPU image; rebuild with --offload-arch=cpu as well")
		}
		return i, nil
	}
	best, newest, entries := -1, 0, []fatbin.Entry{}
	for i, c := range images {
		name := smName.FindStringSubmatch(c.Strings[offload.KeyArch])
		if name == nil {
			continue
		}
		e := fatbin.Entry{Kind: fatbin.Cubin, SM: number(name[1]), Suffix: name[2]}
		if c.Kind == offload.PTX {
			if version := ptxVersion.FindSubmatch(c.Image); version != nil {
				e.Kind, e.Major, e.Minor = fatbin.PTX, number(string(version[1])), number(string(version[2]))
			}
		}
		if entries = append(entries, e); e.SM > newest && t.gpu.Accepts([]fatbin.Entry{e}) == nil {
			best, newest = i, e.SM
		}
	}
	return best, t.gpu.Accepts(entries)
}

// number returns zero for what is none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

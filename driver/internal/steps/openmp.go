package steps

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/driver/internal/job"
	"goffload/internal/lazy"
	"goffload/internal/target"
	"goffload/linker"
)

func container(arch target.Arch, kind offload.ImageKind, image []byte) offload.Container {
	name := arch.Name
	if arch == target.CPUDevice {
		name = "" // LLVM's tools would take "cpu" for a processor
	}
	return offload.Container{
		Kind: kind, Producer: offload.OpenMP, Image: image,
		Strings: map[string]string{offload.KeyTriple: arch.Family.Triple(), offload.KeyArch: name},
	}
}

// linked returns the container of a finished image.
func linked(arch target.Arch, image []byte) offload.Container {
	if arch.Family == target.NVPTX && !bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return container(arch, offload.PTX, append(image, 0))
	}
	return container(arch, offload.Object, image)
}

// EmbedContainers takes an OpenMP host object and relocatable device code for
// each architecture, and writes the object. Further inputs are only waited for.
type EmbedContainers struct {
	Archs []target.Arch
	Hide  bool // the host was compiled with protected visibility in place of hidden
}

func (s EmbedContainers) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs[:1+len(s.Archs)])
	if err != nil {
		return err
	}
	regions, err := bundler.TargetRegions(files[0])
	if err != nil {
		return err
	}
	var containers []offload.Container
	held := map[string]bool{}
	for i, arch := range s.Archs {
		c, kernels, err := relocatable(arch, files[1+i])
		if err != nil {
			return err
		}
		for _, name := range kernels {
			held[name] = true
		}
		containers = append(containers, c)
	}
	var missing []string
	for _, name := range regions {
		if m := regionName().FindStringSubmatch(name); m != nil && !held[name] {
			missing = append(missing, fmt.Sprintf("the target region at line %s of %s", m[2], demangle.Filter(m[1])))
		}
	}
	object, err := bundler.EmbedContainers(files[0], containers, s.Hide)
	if err := cmp.Or(lacksKernels(missing), err); err != nil {
		return err
	}
	return publish(sh, outputs[0], object)
}

var regionName = lazy.Regexp(`^__omp_offloading_[[:xdigit:]]+_[[:xdigit:]]+_(.*)_l(\d+)(?:_\d+)?$`)

// relocatable returns a device pass's output in its container, and its kernels.
func relocatable(arch target.Arch, code []byte) (c offload.Container, kernels []string, err error) {
	if !arch.IsGPU() {
		kernels, err = bundler.ELFKernels(code)
		return container(arch, offload.Object, code), kernels, err
	}
	symbols, err := bundler.CodeSymbols(code)
	for _, s := range symbols {
		if s.Defined && regionName().MatchString(s.Name) {
			kernels = append(kernels, s.Name)
		}
	}
	c = container(arch, offload.Bitcode, code)
	c.Strings[bundler.KeyKernels] = strings.Join(kernels, " ")
	return c, kernels, err
}

// OffloadInfo takes the host's IR, and writes the part of it that device passes read.
type OffloadInfo struct{}

func (OffloadInfo) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], func(module []byte) ([]byte, error) { return linker.OffloadInfo(module), nil })
}

// NameRegions takes a pass's IR and the host's, and writes the first with no inode in its names.
type NameRegions struct {
	MarksWaits bool // see linker.MarkWaits
}

func (s NameRegions) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	if s.MarksWaits {
		files[0] = linker.MarkWaits(files[0])
	}
	return write(outputs[0], linker.NameRegions(files[0], files[1]))
}

// MarkKeepPointers copies the CPU device's object, with a note that it was compiled for OpenMP 5.2 or later.
type MarkKeepPointers struct{}

func (MarkKeepPointers) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], bundler.MarkKeepPointers)
}

// AdaptRegions copies a GPU's linked IR, with its calls through pointers made to find indirect functions.
type AdaptRegions struct {
	Fences bool // the back end cannot order atomics
}

func (s AdaptRegions) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], func(module []byte) ([]byte, error) {
		if s.Fences {
			module = linker.FenceAtomics(module)
		}
		return linker.LookUpIndirectCalls(module), nil
	})
}

// WriteRegistration writes the C that registers a program's OpenMP images, without the images.
type WriteRegistration struct{ Images int }

func (s WriteRegistration) Run(_ context.Context, _ *job.Shell, _, outputs []string) error {
	return write(outputs[0], linker.OpenMPRegistration(slices.Repeat([]string{os.DevNull}, s.Images)))
}

// EmbedImages takes the object of that C and a linked image for each architecture, and writes the object with them.
// A further input is the PTX of the first cubin.
type EmbedImages struct{ Archs []target.Arch }

func (s EmbedImages) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	var images []offload.Container
	for i, arch := range s.Archs {
		images = append(images, linked(arch, files[1+i]))
		if arch.Family == target.NVPTX && len(files) > 1+len(s.Archs) {
			images[i].Strings[offload.KeyPTX], files = string(files[1+len(s.Archs)]), files[:1+len(s.Archs)]
		}
		if arch.IsGPU() {
			continue
		}
		regions, err := bundler.KeepPointers(files[1+i])
		if err != nil {
			return err
		}
		if regions != "" {
			images[i].Strings[offload.KeyKeepPointers] = regions
		}
	}
	object, err := bundler.FillImages(files[0], images)
	if err != nil {
		return err
	}
	return write(outputs[0], object)
}

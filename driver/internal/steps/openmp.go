package steps

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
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

// AttachContainers takes an OpenMP host object and relocatable device code for
// each architecture, and writes the object. Further inputs are only waited for.
type AttachContainers struct {
	Archs []target.Arch
	Hide  bool // the host was compiled with protected visibility in place of hidden
}

func (s AttachContainers) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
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
		c, kernels, err := relocatable(arch, files[1+i], regions)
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
		if m := regionName.FindStringSubmatch(name); m != nil && !held[name] {
			missing = append(missing, fmt.Sprintf("the target region at line %s of %s", m[2], demangle.Filter(m[1])))
		}
	}
	object, err := bundler.AttachContainers(files[0], containers, s.Hide)
	if err := cmp.Or(lacksKernels(missing), err); err != nil {
		return err
	}
	return publish(sh, outputs[0], object)
}

var regionName = regexp.MustCompile(`^__omp_offloading_[[:xdigit:]]+_[[:xdigit:]]+_(.*)_l(\d+)(?:_\d+)?$`)

// relocatable returns a device pass's output in its container, and its kernels.
func relocatable(arch target.Arch, code []byte, regions []string) (c offload.Container, kernels []string, err error) {
	if !arch.IsGPU() {
		kernels, err = bundler.ELFKernels(code)
		return container(arch, offload.Object, code), kernels, err
	}
	// Bitcode has its symbols' names as plain bytes, and each kernel has this companion.
	kernels = slices.DeleteFunc(slices.Clone(regions), func(name string) bool { return !bytes.Contains(code, []byte(name+"_kernel_environment")) })
	c = container(arch, offload.Bitcode, code)
	c.Strings[bundler.KeyKernels] = strings.Join(kernels, " ")
	return c, kernels, nil
}

// Gather takes the objects and archives of a link. It writes the device code for
// one architecture beside its output, a response file that lists that code.
type Gather struct {
	Arch target.Arch
	// Trial says that the last input is the result of linking the others. Only the
	// archive members that the linker took for it are gathered.
	Trial bool
}

func (s Gather) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	taken := map[bundler.Unit]bool{}
	if s.Trial {
		err := bundler.Walk(inputs[len(inputs)-1], func(o bundler.Object) error {
			units, err := o.Units()
			for _, u := range units {
				taken[u] = true
			}
			return err
		})
		if inputs = inputs[:len(inputs)-1]; err != nil {
			return err
		}
	}
	var files []string
	for _, input := range inputs {
		err := bundler.Walk(input, func(o bundler.Object) error {
			images, err := s.images(o, taken)
			for _, image := range images {
				// Named after the object, since the linker's messages will show it.
				name := strings.TrimSuffix(filepath.Base(input+"/"+o.Member), ".o")
				path := fmt.Sprintf("%s-%d-%s.o", strings.TrimSuffix(outputs[0], filepath.Ext(outputs[0])), len(files), name)
				files, err = append(files, path), errors.Join(err, write(path, image))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if s.Arch.IsGPU() { // bitcode, for clang to link into an empty module
		var flags []string
		for _, file := range files {
			flags = append(flags, "-Xclang", "-mlink-bitcode-file", "-Xclang", file)
		}
		files = flags
	}
	return write(outputs[0], cmdline.Join(files))
}

func (s Gather) images(o bundler.Object, taken map[bundler.Unit]bool) ([][]byte, error) {
	units, err := o.Units()
	if err != nil {
		return nil, err
	}
	// A member without a mark is stock clang's, and is taken in case it is needed.
	if o.Member != "" && len(units) > 0 {
		i := slices.IndexFunc(units, func(u bundler.Unit) bool { return u.Language == target.OpenMP && taken[u] })
		if i < 0 {
			return nil, nil
		}
		delete(taken, units[i]) // an archive may be named twice
	}
	containers, err := o.Containers(bundler.OffloadSection)
	var images [][]byte
	var others []string
	for _, c := range containers {
		if arch := bundler.ContainerArch(c); c.Producer == offload.OpenMP && arch == s.Arch.Name {
			images = append(images, c.Image)
		} else if c.Producer == offload.OpenMP {
			others = append(others, arch)
		}
	}
	if len(images) == 0 && len(others) > 0 {
		return nil, fmt.Errorf("it has OpenMP device code for %s but not for %s; compile every file with the same --offload-arch",
			strings.Join(others, ", "), s.Arch)
	}
	return images, err
}

// Register takes a linked OpenMP image for each architecture, and writes the C
// that puts them in the program.
type Register struct{ Archs []target.Arch }

func (s Register) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	var paths []string
	for i, arch := range s.Archs {
		image, err := os.ReadFile(inputs[i])
		if err != nil {
			return err
		}
		data, _ := linked(arch, image).Encode()
		paths = append(paths, inputs[i]+".container")
		if err := write(paths[i], data); err != nil {
			return err
		}
	}
	return write(outputs[0], linker.OpenMPRegistration(paths))
}

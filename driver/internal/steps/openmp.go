package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// AttachContainers takes an OpenMP host object and relocatable device code for
// each architecture, and writes the object.
type AttachContainers struct{ Archs []target.Arch }

func (s AttachContainers) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	var containers []offload.Container
	for i, arch := range s.Archs {
		containers = append(containers, container(arch, offload.Object, files[1+i]))
	}
	object, err := bundler.AttachContainers(files[0], containers)
	if err != nil {
		return err
	}
	return publish(sh, outputs[0], object)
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
		data, _ := container(arch, offload.Object, image).Encode()
		paths = append(paths, inputs[i]+".container")
		if err := write(paths[i], data); err != nil {
			return err
		}
	}
	return write(outputs[0], linker.OpenMPRegistration(paths))
}

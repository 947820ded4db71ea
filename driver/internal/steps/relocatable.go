package steps

import (
	"context"
	"os"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/driver/internal/job"
	"goffload/linker"
)

// EmbedModules takes a CUDA host object and, for each module, its IR as text and as
// bitcode. It writes the object. Further inputs are only waited for.
type EmbedModules struct {
	Modules []bundler.Module
	Kernels KernelCheck
	Toolkit int // the major version of the headers
}

func (s EmbedModules) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs[:1+2*len(s.Modules)])
	if err != nil {
		return err
	}
	var containers []offload.Container
	held := map[string]bool{}
	for i, m := range s.Modules {
		kernels := linker.Kernels(files[1+2*i])
		for _, name := range kernels {
			held[name] = true
		}
		containers = append(containers, m.Container(files[2+2*i], kernels))
	}
	object, err := s.Kernels.match(sh, files[0], held)
	if err == nil {
		object, err = bundler.MarkToolkit(object, s.Toolkit)
	}
	if err == nil {
		object, err = bundler.EmbedModules(object, s.Modules[0].Unit, containers)
	}
	if err != nil {
		return err
	}
	return publish(sh, outputs[0], object)
}

// RegisterFatbinary takes the result of CUDA's device link and the manifest of one of
// its Gathers, and writes the C that puts it in the program.
type RegisterFatbinary struct {
	// NVLink says that nvlink's list of objects is the second input, and that there may be no manifest.
	NVLink bool
}

func (s RegisterFatbinary) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) (err error) {
	var m manifest
	var nvccs []byte
	rest := inputs[1:]
	if s.NVLink {
		nvccs, err = os.ReadFile(rest[0])
		rest = rest[1:]
	}
	if err == nil && len(rest) > 0 {
		m, err = readManifest(rest[0])
	}
	if err != nil {
		return err
	}
	if len(m.Units) == 0 && !s.NVLink { // the program takes no relocatable code from its archives
		return write(outputs[0], nil)
	}
	return write(outputs[0], linker.CUDARegistration(inputs[0], m.Units, nvccs))
}

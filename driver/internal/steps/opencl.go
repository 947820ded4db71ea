package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"goffload/bundler/offload"
	"goffload/driver/internal/clsource"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/internal/target"
	"goffload/linker"
)

// ExpandIncludes takes an OpenCL source. It writes the source with its includes
// in place, and a depfile that lists them.
type ExpandIncludes struct{ clsource.SearchPath }

func (s ExpandIncludes) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	text, files, err := clsource.Expand(inputs[0], s.SearchPath)
	if err != nil {
		return err
	}
	for i, file := range files {
		files[i] = depfile.Escape(file)
	}
	return errors.Join(write(outputs[0], text), write(outputs[1], depfile.Write([]string{depfile.Target}, files, false)))
}

// CheckOpenCL takes that source's IR, and refuses what a GPU's image could not
// link or would link wrongly. Its output is empty, and is there to be waited for.
type CheckOpenCL struct{}

func (CheckOpenCL) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	module, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	for _, name := range linker.Declarations(module) {
		switch {
		case name == "printf": // ROCm's library would link one that prints nothing
			return errors.New("printf is not supported in an image for a GPU; remove it, or embed only the source")
		case !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "__"): // builtins are one or the other
			return fmt.Errorf("%s is declared but not defined, and an image for a GPU needs it", name)
		}
	}
	return write(outputs[0], nil)
}

// EmbedSource takes that source, its IR and an image for each architecture, and
// writes the assembly of its object.
type EmbedSource struct {
	Symbol string
	Hidden bool
	Archs  []target.Arch
}

func (s EmbedSource) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	program := linker.OpenCLProgram{Symbol: s.Symbol, Hidden: s.Hidden, Source: files[0], Kernels: linker.Kernels(files[1])}
	for i, arch := range s.Archs {
		image := linked(arch, files[2+i])
		image.Producer = offload.NoProducer
		program.Images = append(program.Images, image)
	}
	return write(outputs[0], program.Assembly())
}

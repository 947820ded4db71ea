package steps

import (
	"context"
	"errors"

	"goffload/driver/internal/clsource"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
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

// EmbedSource takes that source and its IR, and writes the assembly of its object.
type EmbedSource struct{ Symbol string }

func (s EmbedSource) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	return write(outputs[0], linker.OpenCLObject(s.Symbol, files[0], linker.OpenCLKernels(files[1])))
}

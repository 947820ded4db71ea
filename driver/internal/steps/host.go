package steps

import (
	"cmp"
	"context"
	"os"

	"goffload/bundler"
	"goffload/driver/internal/job"
	"goffload/linker"
)

// EditHostIR takes a host pass's textual IR, and an object that was made from it and has
// had its device code attached. It writes the IR with the same device code.
type EditHostIR struct {
	Unit string // of relocatable CUDA
	Hide bool
	// Containers are left out of IR that will carry the object.
	Containers bool
}

func (s EditHostIR) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	module, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	edits := linker.HostEdits{Unit: s.Unit, Hide: s.Hide}
	err = bundler.Walk(inputs[1], func(o bundler.Object) (err error) {
		read := func(section string) []byte {
			data, e := o.Contents(section)
			err = cmp.Or(err, e)
			return data
		}
		edits.Fatbinary, edits.Marks = read(bundler.FatbinSection), read(bundler.UnitSection)
		if s.Containers {
			edits.Containers = read(bundler.OffloadSection)
		}
		return err
	})
	if err != nil {
		return err
	}
	return write(outputs[0], edits.Apply(module))
}

// AttachObject takes bitcode for link-time optimization and that object, and writes them as one file.
type AttachObject struct{}

func (AttachObject) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	return publish(sh, outputs[0], bundler.AttachObject(files[0], files[1]))
}

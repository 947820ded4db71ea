package steps

import (
	"cmp"
	"context"
	"os"

	"goffload/bundler"
	"goffload/driver/internal/job"
	"goffload/linker"
)

// EditHostIR takes a host pass's textual IR, and an object that was made from it, after and
// before its device code was embedded. It writes the IR with the same device code.
type EditHostIR struct {
	Unit     string // of relocatable CUDA
	Hide     bool
	OwnStubs bool
	// Containers are left out of IR that will carry the object.
	Containers bool
}

func (s EditHostIR) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	module, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	edits := linker.HostEdits{Unit: s.Unit, Hide: s.Hide, OwnStubs: s.OwnStubs}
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
	if err == nil {
		edits.Names, err = renamed(inputs[2], inputs[1])
	}
	if err != nil {
		return err
	}
	return write(outputs[0], edits.Apply(module))
}

// renamed returns the names that one object registers where the other has others.
func renamed(before, after string) (map[string]string, error) {
	objects, err := readAll([]string{before, after})
	if err != nil {
		return nil, err
	}
	old, _, errBefore := bundler.RegisteredNames(objects[0])
	now, _, errAfter := bundler.RegisteredNames(objects[1])
	names := map[string]string{}
	for i := range min(len(old), len(now)) {
		if old[i] != now[i] {
			names[old[i]] = now[i]
		}
	}
	return names, cmp.Or(errBefore, errAfter)
}

// NameModule copies the textual IR of a relocatable host pass, with no name that depends on its source's folder.
type NameModule struct{ Unit string }

func (s NameModule) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], func(module []byte) ([]byte, error) { return linker.NameModule(module, s.Unit), nil })
}

// EmbedObject takes bitcode for link-time optimization and that object, and writes them as one file.
type EmbedObject struct{}

func (EmbedObject) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	return publish(sh, outputs[0], bundler.EmbedObject(files[0], files[1]))
}

package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"goffload/driver/internal/job"
	"goffload/driver/internal/layout"
)

// CompareLayouts takes the layout dumps of a source's host pass and of a device
// pass, and for CUDA that pass's IR. It warns of differences. Its output is empty,
// and is there for the job that writes the object to wait for.
type CompareLayouts struct {
	Source string
	GPU    bool
	Werror bool
}

func (s CompareLayouts) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	host, errHost := readDump(inputs[0])
	device, errDevice := readDump(inputs[1])
	modules, err := readAll(inputs[2:])
	if err := cmp.Or(errHost, errDevice, err); err != nil {
		return err
	}
	findings := layout.Compare(host, device, s.GPU)
	if len(findings) == 0 && len(modules) > 0 { // else it is probably the same one
		findings = layout.LongDoubles(modules[0])
	}
	severity := "warning"
	if s.Werror {
		severity = "error"
	}
	for _, f := range findings {
		where := cmp.Or(strings.TrimPrefix(f.Where, "./"), s.Source) // a precompiled header has lost that
		fmt.Fprintf(&sh.Stderr, "%s: %s: %s [--goffload-layout-check]\n%[1]s: note: %[4]s\n", where, severity, f.Problem, f.Remedy)
	}
	if s.Werror && len(findings) > 0 {
		return job.ErrReported
	}
	return write(outputs[0], nil)
}

func readDump(path string) (*layout.Dump, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	dump, err := layout.Read(f)
	return dump, errors.Join(err, f.Close())
}

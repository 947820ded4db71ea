// Package steps holds the jobs that goffload performs in its own process. Each
// is a job.Step, and its comment says what the job's inputs and outputs are.
package steps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"goffload/driver/internal/atomicfile"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
)

// Stdout is the name of an output that goes to standard output.
const Stdout = "-"

// publish writes an output that outlives the build. Even if goffload is killed,
// the file is whole or absent.
func publish(sh *job.Shell, path string, data []byte) error {
	if path == Stdout {
		sh.Stdout.Write(data)
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // /dev/null
		return write(path, data)
	}
	err := atomicfile.Write(path, data)
	if named, ok := errors.AsType[*os.PathError](err); ok {
		named.Op, named.Path = "write", path // not the temporary
	}
	return err
}

func write(path string, data []byte) error { return os.WriteFile(path, data, 0o666) }

// rewrite writes what a function makes of a file.
func rewrite(input, output string, edit func([]byte) ([]byte, error)) error {
	data, err := os.ReadFile(input)
	if err == nil {
		data, err = edit(data)
	}
	if err != nil {
		return err
	}
	return write(output, data)
}

func readAll(paths []string) (contents [][]byte, err error) {
	contents = make([][]byte, len(paths))
	for i, path := range paths {
		if contents[i], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// Concatenate joins its inputs into its output, and ends that with some text.
type Concatenate struct{ End string }

func (s Concatenate) String() string { return fmt.Sprintf("{%q}", s.End) }

// Run implements job.Step, as do the methods of the other types here.
func (s Concatenate) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	parts, err := readAll(inputs)
	if err != nil {
		return err
	}
	var all []byte
	for _, part := range parts {
		all = append(all, part...)
	}
	return publish(sh, outputs[0], append(all, s.End...))
}

// Warn prints what the planner has to say.
type Warn struct{ Text string }

func (s Warn) Run(_ context.Context, sh *job.Shell, _, _ []string) error {
	fmt.Fprintf(&sh.Stderr, "goffload: warning: %s\n", s.Text)
	return nil
}

// MergeDepfiles joins the passes' depfiles into one rule.
type MergeDepfiles struct {
	Targets []string // escaped
	Phony   bool
	Except  string // a prerequisite that is temporary
}

func (s MergeDepfiles) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	var prerequisites []string
	for _, input := range inputs {
		rule, err := os.ReadFile(input)
		if err != nil && !errors.Is(err, os.ErrNotExist) { // clang writes none for assembly
			return err
		}
		prerequisites = append(prerequisites, depfile.Read(string(rule))...)
	}
	prerequisites = slices.DeleteFunc(prerequisites, func(name string) bool { return name == s.Except })
	return publish(sh, outputs[0], depfile.Write(s.Targets, prerequisites, s.Phony))
}

// DropTemporaries takes the linker's depfile, which has a file on each line, and writes it
// without those that will be gone. A build tool would link again and again for their sake.
type DropTemporaries struct{}

func (DropTemporaries) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	rule, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	folder := []byte("/" + filepath.Base(sh.Scratch) + "/") // its name needs no escape
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(rule)), func(line []byte) bool { return bytes.Contains(line, folder) })
	return publish(sh, outputs[0], bytes.Join(lines, nil))
}

// EmptyArchive writes one, for ar to add to.
type EmptyArchive struct{}

func (EmptyArchive) Run(_ context.Context, _ *job.Shell, _, outputs []string) error {
	return write(outputs[0], []byte("!<arch>\n"))
}

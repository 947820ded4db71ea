package steps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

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

// CheckOpenCL takes that source's IR and its text, and refuses what could not be linked or
// would be linked wrongly. It copies the IR.
type CheckOpenCL struct{ Images bool }

func (s CheckOpenCL) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	defined := map[string]bool{}
	for _, name := range linker.Definitions(files[0]) {
		defined[demangle.Filter(name, demangle.NoParams)] = true
	}
	for _, name := range linker.Declarations(files[0]) {
		plain := demangle.Filter(name, demangle.NoParams)
		switch {
		case name == "printf" && s.Images: // ROCm's library would link one that prints nothing
			return errors.New("printf is not supported in an image for a GPU; remove it, or embed only the source")
		case name == "printf" || strings.HasPrefix(name, "__"):
		case plain == name || !defined[plain] && declaresOverload(files[1], plain): // the other overloads are builtins
			return fmt.Errorf("%s is declared but not defined; define it, or if the program adds it at run time, pass --goffload-cl-check=off",
				demangle.Filter(name))
		}
	}
	return write(outputs[0], files[0])
}

func declaresOverload(source []byte, name string) bool {
	if !bytes.Contains(source, []byte("overloadable")) {
		return false
	}
	call, inside := `\b`+regexp.QuoteMeta(name)+`\s*\(`, `[^;{}#]*`
	return regexp.MustCompile(`(overloadable` + inside + call + `|` + call + inside + `overloadable)` + inside + `;`).Match(source)
}

// EmbedSource takes that source and, if it was checked, its IR and an image for each
// architecture. It writes the assembly of its object.
type EmbedSource struct {
	Symbol          string
	Hidden          bool
	Macros, Options string
	Archs           []target.Arch
}

func (s EmbedSource) String() string { return fmt.Sprintf("{%s %v}", s.Symbol, s.Archs) }

func (s EmbedSource) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	program := linker.OpenCLProgram{Symbol: s.Symbol, Hidden: s.Hidden, Source: files[0], Macros: s.Macros, Options: s.Options}
	if len(files) > 1 {
		program.Manifest = new(linker.DescribeOpenCL(files[1]))
	}
	for i, arch := range s.Archs {
		image := linked(arch, files[2+i])
		image.Producer = offload.NoProducer
		program.Images = append(program.Images, image)
	}
	return write(outputs[0], program.Assembly())
}

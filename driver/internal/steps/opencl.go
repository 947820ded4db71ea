package steps

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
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
type ExpandIncludes struct {
	clsource.SearchPath
	// Preprocess is the command, less its output, for a source with an #include that takes its name from a macro.
	Preprocess []string
	Defined    map[string]string
}

func (s ExpandIncludes) String() string { return fmt.Sprintf("%+v", s.SearchPath) }

func (s ExpandIncludes) Run(ctx context.Context, sh *job.Shell, inputs, outputs []string) error {
	text, files, err := clsource.Expand(inputs[0], s.SearchPath, nil)
	if errors.Is(err, clsource.ErrComputed) {
		preprocessed := clsource.Preprocessed{Defined: s.Defined}
		if err = sh.Run(ctx, "", nil, append(slices.Clip(s.Preprocess), "-o", outputs[0])); err != nil {
			return err
		}
		if preprocessed.Text, err = os.ReadFile(outputs[0]); err == nil {
			text, files, err = clsource.Expand(inputs[0], s.SearchPath, &preprocessed)
		}
	}
	if err != nil {
		return err
	}
	for i, file := range files {
		files[i] = depfile.Escape(file)
	}
	return errors.Join(write(outputs[0], text), write(outputs[1], depfile.Write([]string{depfile.Target}, files, false)))
}

// CheckOpenCL takes that source's IR and its text, and refuses what could not be linked. It copies the IR.
type CheckOpenCL struct{}

func (CheckOpenCL) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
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

// AdaptOpenCL takes the IR of a pass for NVIDIA, and completes it.
type AdaptOpenCL struct{}

func (AdaptOpenCL) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	return rewrite(inputs[0], outputs[0], linker.AdaptOpenCL)
}

// MatchBuiltins takes the IR of a pass for AMD and its library, and gives the built-in functions the library's names.
// Clangs differ in how they mangle a generic pointer.
type MatchBuiltins struct{}

func (MatchBuiltins) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	symbols, err := symbolsOf(inputs[1:])
	if err != nil {
		return err
	}
	return rewrite(inputs[0], outputs[0], func(module []byte) ([]byte, error) { return linker.MatchBuiltins(module, symbols), nil })
}

// FinishOpenCL takes a GPU's code, the IR that it was made from, and the checked IR. It refuses a
// built-in function that is still undefined, and writes the code as its driver wants it.
type FinishOpenCL struct{ Arch target.Arch }

func (s FinishOpenCL) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	files, err := readAll(inputs)
	if err != nil {
		return err
	}
	code := files[0]
	missing, err := unresolved(code)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		name := demangle.Filter(missing[0], demangle.NoParams)
		where := linker.FirstCall(files[2], func(symbol string) bool { return demangle.Filter(symbol, demangle.NoParams) == name })
		return fmt.Errorf("%s calls %s, which an image for %s cannot have; leave that out of --offload-arch, and its driver will build the source",
			cmp.Or(where, "the source"), strings.TrimPrefix(name, "__"), s.Arch)
	}
	if s.Arch.Family == target.NVPTX {
		if code, err = linker.FitPTX(code, strings.Clone); err == nil {
			code, err = linker.FinishOpenCL(code, files[1])
		}
	}
	return errors.Join(err, write(outputs[0], code))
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

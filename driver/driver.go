// Package driver is goffload as a compiler: it reads clang's arguments, and
// either becomes clang or plans and runs the jobs of an offloading build.
package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/diag"
	"goffload/driver/internal/job"
	"goffload/driver/internal/plan"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// An Invocation is one command.
type Invocation struct {
	Args           []string // without the program's name
	CXX            bool     // as clang++
	Stdout, Stderr io.Writer
	Colour         bool // Stderr shows colours
}

// ErrFailed is the error of a build whose diagnostics have been printed.
var ErrFailed = errors.New("the build failed")

// Run carries out the command. If it has nothing to offload, the process is
// replaced by clang and Run does not return.
func Run(ctx context.Context, inv Invocation) error {
	words, err := cmdline.Expand(inv.Args)
	if err != nil {
		return err
	}
	request, err := parse(words, inv.CXX)
	if err != nil {
		return err
	}
	tools, err := findTools(request)
	if err != nil {
		return err
	}
	env := plan.Environment{Tools: tools, Colour: inv.Colour, IncludePath: filepath.SplitList(os.Getenv("CPATH"))}
	if request.Goal == cmdline.Linked {
		if env.Linked, err = plan.Inspect(request.LinkerFiles(os.Getenv("LIBRARY_PATH"))); err != nil {
			return err
		}
	}
	if !offloads(request, env.Linked) {
		return becomeClang(tools.Clang, request, inv.Args, words)
	}
	if err := checkInputs(request, inv.Stderr); err != nil {
		return err
	}
	return withScratch(env, func(env plan.Environment) error {
		graph, err := plan.Build(request, env)
		switch {
		case err != nil:
			return err
		case request.Has("-###"):
			return graph.Print(inv.Stderr)
		}
		return execute(ctx, inv, graph, job.Runner{Limit: request.Jobs, Scratch: env.Scratch, Notices: inv.Stderr})
	})
}

func parse(words []string, cxx bool) (*cmdline.Request, error) {
	command, err := cmdline.Parse(words)
	if err != nil {
		return nil, err
	}
	return cmdline.NewRequest(command, cxx)
}

func findTools(r *cmdline.Request) (*toolchain.Set, error) {
	clang, err := toolchain.FindClang(cmp.Or(r.Clang, os.Getenv("GOFFLOAD_CLANG")))
	if err != nil {
		return nil, err
	}
	return toolchain.NewSet(clang, toolchain.Hints{
		CUDAPath: r.Last("--cuda-path=").Value, IgnoreEnvironment: r.Has("--cuda-path-ignore-env"),
		ROCmPath: r.Last("--rocm-path=").Value, ROCmLib: r.Last("--rocm-device-lib-path=").Value, Math: r.Math,
	}), nil
}

func offloads(r *cmdline.Request, linked plan.Contents) bool {
	inputs := r.Inputs()
	switch {
	case r.Goal == cmdline.Query || len(inputs) == 0 && !r.Has("-l"):
		return false
	case linked.CUDA || linked.OpenMP || r.Last("--cuda-path=").Value == toolchain.BuiltinCUDA:
		return true
	case r.Goal == cmdline.Linked && r.OffloadsOpenMP(false):
		return true
	}
	return slices.ContainsFunc(inputs, func(in cmdline.Input) bool { return in.Language != target.Plain })
}

// becomeClang passes the arguments on as they were given, less goffload's own.
func becomeClang(clang *toolchain.Clang, r *cmdline.Request, given, expanded []string) error {
	if own := r.All("--goffload-"); len(own) > 0 {
		given = slices.DeleteFunc(expanded, func(word string) bool {
			return slices.ContainsFunc(own, func(a cmdline.Arg) bool { return a.Words[0] == word })
		})
	}
	argv := []string{clang.Path}
	if r.CXX && (len(given) == 0 || !strings.HasPrefix(given[0], "-cc1")) {
		argv = append(argv, "--driver-mode=g++")
	}
	return fmt.Errorf("cannot run %s: %w", clang.Path, syscall.Exec(clang.Path, append(argv, given...), os.Environ()))
}

// checkInputs reports what every pass would, and what only shows on the disk: an
// output that is an input under another name.
func checkInputs(r *cmdline.Request, stderr io.Writer) error {
	output, _ := os.Stat(r.Output) // nil if there is none yet
	for _, in := range r.Inputs() {
		info, err := os.Stat(in.Path)
		switch {
		case in.Path == "-":
		case errors.Is(err, os.ErrNotExist):
			return fmt.Errorf("no such file or directory: '%s'", in.Path)
		case err != nil:
			return err
		case info.Mode().IsRegular() && os.SameFile(info, output):
			return fmt.Errorf("%s is both an input and an output; choose another name with -o", in.Path)
		case !in.Source && r.Goal != cmdline.Linked && !r.Has("-w", "-Qunused-arguments"):
			_, _ = fmt.Fprintf(stderr, "goffload: warning: %s is unused, since nothing is linked; if it is a source, name its language with -x\n", in.Path)
		}
	}
	return nil
}

// withScratch gives a plan its folder for temporary files, while use runs.
func withScratch(env plan.Environment, use func(plan.Environment) error) (err error) {
	if env.Scratch, err = os.MkdirTemp("", "goffload-"); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder that you can write", err)
	}
	defer func(scratch string) { err = errors.Join(err, os.RemoveAll(scratch)) }(env.Scratch)
	if env.Scratch, err = filepath.Abs(env.Scratch); err != nil {
		return err
	}
	return use(env)
}

// execute runs a graph, and prints what its jobs did.
func execute(ctx context.Context, inv Invocation, graph job.Graph, runner job.Runner) error {
	results := runner.Run(ctx, graph)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, err := io.WriteString(inv.Stderr, diag.Report(graph, results))
	for _, result := range results {
		if err == nil && len(result.Stdout) > 0 {
			_, err = inv.Stdout.Write(result.Stdout)
		}
		if result.Err != nil {
			err = ErrFailed
		}
	}
	return err
}

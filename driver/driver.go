// Package driver is goffload as a compiler: it reads clang's or nvcc's arguments, and
// either becomes clang or plans and runs the jobs of an offloading build.
package driver

import (
	"bytes"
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

	"goffload/driver/internal/clang"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/plan"
	"goffload/internal/target"
)

// An Invocation is one command.
type Invocation struct {
	Program        string   // the name or the path that it was run by, if any
	Args           []string // without the program's name
	CXX            bool     // as clang++
	NVCC           bool     // as nvcc, even if no option shows that
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Colour         bool // Stderr shows colours
	// Begin, if set, is called before Run makes anything that it would have to remove after an
	// interrupt. Until then a program need not catch signals, which takes a millisecond to set up.
	Begin func()
}

func (inv Invocation) begin() {
	if inv.Begin != nil {
		inv.Begin()
	}
}

// ErrFailed is the error of a build whose diagnostics have been printed.
var ErrFailed = errors.New("the build failed")

// Run carries out the command. If it has nothing to offload, the process is
// replaced by clang and Run does not return.
func Run(ctx context.Context, inv Invocation) error {
	inv, err := inv.withOptionsFile()
	if err != nil {
		return err
	}
	c, err := read(inv)
	if err != nil {
		return err
	}
	if answered, err := c.answerAsNVCC(ctx, inv); answered || err != nil {
		return err
	}
	if program := c.builtProgram(); program != "" {
		return c.becomeProgram(program)
	}
	if err := cmp.Or(c.checkRun(), c.followHostCompiler()); err != nil {
		return err
	}
	// Clang is left to enter the folder itself, and so starts where goffload did.
	back, err := enter(c.Last("-working-directory").Value)
	if err != nil {
		return err
	}
	needsHeaders, callsRuntime := c.mentions()
	if c.Goal == cmdline.Linked {
		if c.env.Linked, err = plan.Inspect(c.LinkerFiles(c.libraryPath())); err != nil {
			return err
		}
		c.env.Linked.Clients = c.env.Linked.Clients || callsRuntime
	}
	if !c.offloads() {
		if needsHeaders {
			inv.begin()
			dir, err := c.install(ctx, inv, plan.Headers)
			if inv.Args = append([]string{"-idirafter", dir}, inv.Args...); err != nil {
				return err
			}
		}
		if err := back(); err != nil {
			return err
		}
		return c.becomeClang(inv)
	}
	if err := checkInputs(c.Request, inv.Stderr); err != nil {
		return err
	}
	c.env.IncludePath = filepath.SplitList(os.Getenv("CPATH"))
	if c.env.Dir, err = os.Getwd(); err != nil {
		return err
	}
	inv.begin()
	err = withScratch(c.env, func(env plan.Environment) error { return c.build(ctx, inv, env) })
	if err == nil && c.Has("-run") {
		return c.becomeProgram(c.Program())
	}
	return err
}

// libraryPath returns where -l looks after the command's own folders.
func (c command) libraryPath() []string {
	dirs := filepath.SplitList(os.Getenv("LIBRARY_PATH"))
	if c.AsksForCUDA() || c.NamesRuntime(target.CUDA) || c.Has("--cuda-path=") {
		if toolkit, _ := c.env.Tools.CUDA(); toolkit != nil { // the plan reports any error
			dirs = append(dirs, toolkit.LibDirs...)
		}
	}
	return dirs
}

func enter(dir string) (back func() error, err error) {
	if dir == "" {
		return func() error { return nil }, nil
	}
	old, err := os.Getwd()
	return func() error { return os.Chdir(old) }, cmp.Or(err, os.Chdir(dir))
}

func (c command) build(ctx context.Context, inv Invocation, env plan.Environment) error {
	for _, in := range c.Inputs() {
		if in.Path != "-" || env.Stdin != "" {
			continue
		}
		// Every pass reads it, and clang 19 aborts on a target region that is in no file.
		if env.Stdin = filepath.Join(env.Scratch, "stdin.cl"); !c.Has("-###") { // only OpenCL shows the name
			text, err := readAll(ctx, inv.Stdin)
			if in.IsCFamily() || in.Language == target.CUDA {
				text = append([]byte("#line 1 \"<stdin>\"\n"), bytes.TrimPrefix(text, []byte("\uFEFF"))...)
			}
			if err := cmp.Or(err, os.WriteFile(env.Stdin, text, 0o666)); err != nil {
				return err
			}
		}
	}
	if err := c.linkGCCsObjects(env.Scratch); err != nil {
		return err
	}
	cached, err := openCache(env, inv.Stderr)
	if err != nil {
		return err
	}
	if cached != nil && !c.Has("-###") {
		env.Tools.Host, env.Notes = cached.Hosts(env.Tools.Host), cached.Store
	}
	graph, err := plan.Build(c.Request, env)
	if err == nil && c.Has("-###", "-v") {
		err = graph.Print(inv.Stderr)
	}
	if err != nil || c.Has("-###") {
		return err
	}
	return c.execute(ctx, inv, env, graph, cached)
}

// readAll does not make an interrupt wait for the end of the input.
func readAll(ctx context.Context, stdin io.Reader) ([]byte, error) {
	var text []byte
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return text, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c command) offloads() bool {
	inputs, links := c.Inputs(), c.Goal == cmdline.Linked
	isTyped := func(a cmdline.Arg) bool { return a.Typed != nil }
	switch {
	case c.Goal == cmdline.Query || len(inputs) == 0 && !slices.ContainsFunc(c.All("-l"), isTyped):
		return false
	case c.env.Linked.CUDA || c.env.Linked.OpenMP || c.env.Linked.Clients || c.AsksForCUDA():
		return true
	case links && (c.OffloadsOpenMP(false) || c.NamesRuntime(target.CUDA) || c.NamesRuntime(target.OpenMP)):
		return true
	}
	return slices.ContainsFunc(inputs, func(in cmdline.Input) bool { return in.Language != target.Plain })
}

// becomeClang passes the arguments on as they were given, less goffload's own and nvcc's.
func (c command) becomeClang(inv Invocation) error {
	args := inv.Args
	if own := c.All("--goffload-"); c.NVCCOptions { // there is nothing to compile
		args = nil
		for _, a := range c.All("--version", "-v") {
			args = append(args, a.Words...)
		}
	} else if len(own) > 0 {
		isOwn := func(word string) bool {
			return slices.ContainsFunc(own, func(a cmdline.Arg) bool { return a.Words[0] == word })
		}
		// Response files stay as they are unless they hold one, since they may be there for their length.
		if args = slices.DeleteFunc(slices.Clone(args), isOwn); len(inv.Args)-len(args) < len(own) {
			args, _ = cmdline.Expand(args) // it has been done once
			args = slices.DeleteFunc(args, isOwn)
		}
	}
	argv := []string{c.env.Tools.Clang.Path}
	if c.CXX && (len(args) == 0 || !strings.HasPrefix(args[0], "-cc1")) {
		argv = append(argv, "--driver-mode=g++")
	}
	if asked := c.All("--version"); len(asked) == 1 && asked[0].Words[0] == "--version" && !c.NVCC {
		return printVersion(inv, append(argv, args...))
	}
	return fmt.Errorf("cannot run %s: %w", argv[0], syscall.Exec(argv[0], append(argv, args...), clang.WithHugePages(os.Environ())))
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

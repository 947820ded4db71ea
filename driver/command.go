package driver

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/plan"
	"goffload/driver/internal/toolchain"
	"goffload/driver/plain"
)

// A command is an invocation that has been read, with the tools that it chooses.
type command struct {
	*cmdline.Request
	env plan.Environment
}

func read(inv Invocation) (c command, err error) {
	parsed, err := parse(inv.Args, inv.NVCC)
	if err == nil && parsed.NVCC {
		parsed, c.env.ExtraFlags, err = withNVCCEnvironment(inv.Args)
	}
	if err != nil {
		return c, err
	}
	if c.Request, err = cmdline.NewRequest(parsed, inv.CXX); err != nil {
		return c, err
	}
	if c.AsksForCUDA() { // a copy of the headers would come before the ones that goffload adds to
		c.Args = slices.DeleteFunc(c.Args, func(a cmdline.Arg) bool {
			return (a.Name == "-I" || a.Name == "-isystem") && toolchain.IsStandInInclude(a.Value)
		})
	}
	c.GPUs, c.env.Colour = sync.OnceValue(toolchain.FindGPUs), inv.Colour
	clang, err := toolchain.FindClang(cmp.Or(c.Clang, os.Getenv("GOFFLOAD_CLANG")))
	if err == nil {
		c.env.Tools = toolchain.NewSet(clang, c.hints())
	}
	return c, err
}

// withOptionsFile puts first the arguments in plain.OptionsFile, if there is one beside the program.
func (inv Invocation) withOptionsFile() (Invocation, error) {
	path := filepath.Join(filepath.Dir(inv.Program), plain.OptionsFile)
	if _, err := os.Stat(path); err != nil || !strings.Contains(inv.Program, "/") {
		return inv, nil //nolint:nilerr // there is none
	}
	words, err := cmdline.Expand([]string{"@" + path})
	inv.Args = append(words, inv.Args...)
	return inv, err
}

func parse(args []string, asNVCC bool) (*cmdline.Command, error) {
	words, err := cmdline.Expand(args)
	if err != nil {
		return nil, err
	}
	return cmdline.Parse(words, asNVCC)
}

// withNVCCEnvironment reads the arguments between those that nvcc takes from its variables.
func withNVCCEnvironment(args []string) (c *cmdline.Command, extra []string, err error) {
	before := cmdline.SplitVariable(os.Getenv("NVCC_PREPEND_FLAGS"))
	after := cmdline.SplitVariable(os.Getenv("NVCC_APPEND_FLAGS"))
	c, err = parse(slices.Concat(before, args, after), true)
	return c, slices.Concat(before, after), err
}

func (c command) hints() toolchain.Hints {
	hints := toolchain.Hints{
		CUDAPath: cmp.Or(c.Last("--cuda-path=").Value, c.CUDAPath), IgnoreEnvironment: c.Has("--cuda-path-ignore-env"), Ptxas: c.Last("--ptxas-path=").Value,
		ROCmPath: c.Last("--rocm-path=").Value, ROCmLib: c.Last("--rocm-device-lib-path=").Value, Math: c.Math,
	}
	// Objects and a -L are all that many link lines say of their toolkit.
	if !slices.ContainsFunc(c.Inputs(), func(in cmdline.Input) bool { return in.Source }) {
		hints.RuntimeDirs = c.RuntimeDirs()
	}
	return hints
}

// readToolOptions reads the arguments of a subcommand that takes only a choice of tools.
func readToolOptions(inv Invocation) (command, error) {
	c, err := read(inv)
	if c.Request == nil {
		return c, err
	}
	for _, a := range c.Args {
		if a.Name != "--goffload-" && a.Name != "--cuda-path=" && a.Typed != nil {
			return command{}, fmt.Errorf("unexpected argument %s; only --cuda-path and the --goffload- options apply here", a.Typed[0])
		}
	}
	return c, err
}

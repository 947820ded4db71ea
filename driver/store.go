package driver

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/plan"
	"goffload/runtime"
)

// Toolchain returns the path of a CMake toolchain file for the tools that the options choose.
func Toolchain(ctx context.Context, inv Invocation) (string, error) {
	return installFor(ctx, inv, plan.CMake)
}

// Toolkit returns the path of a folder that tools take for a CUDA toolkit, and whose nvcc is goffload.
// An argument that is no option says where to make it.
func Toolkit(ctx context.Context, inv Invocation) (string, error) {
	dir := ""
	if i := slices.IndexFunc(inv.Args, func(word string) bool { return !strings.HasPrefix(word, "-") }); i >= 0 {
		dir = inv.Args[i]
		inv.Args = slices.Delete(slices.Clone(inv.Args), i, i+1)
	}
	return installFor(ctx, inv, func(r *cmdline.Request, env plan.Environment) (job.Graph, string, error) {
		return plan.Toolkit(r, env, dir)
	})
}

// Headers returns the folder of the headers that programs may include, whatever compiles them.
func Headers(ctx context.Context, inv Invocation) (string, error) {
	return installFor(ctx, inv, plan.Headers)
}

// Library returns the path of a shared library that has the runtime of MLIR and Polly.
func Library(ctx context.Context, inv Invocation) (string, error) {
	return installFor(ctx, inv, plan.Library)
}

// Libcuda returns a folder whose libcuda.so.1 is the CPU device, for a program that opens the driver by itself.
func Libcuda(ctx context.Context, inv Invocation) (string, error) {
	return installFor(ctx, inv, plan.Libcuda)
}

// An installation plans to put something in the store, and returns its path there.
type installation func(*cmdline.Request, plan.Environment) (job.Graph, string, error)

func installFor(ctx context.Context, inv Invocation, i installation) (string, error) {
	c, err := readToolOptions(inv)
	if err != nil {
		return "", err
	}
	return c.install(ctx, inv, i)
}

func (c command) install(ctx context.Context, inv Invocation, i installation) (string, error) {
	graph, path, err := i(c.Request, c.env)
	if err != nil {
		return "", err
	}
	return path, executePlainly(ctx, inv, graph, 1, "")
}

const runtimeHeader = "goffload/runtime.h"

// mentions reports whether a source itself names one of the public headers, and whether one that is
// to be linked calls the runtime. That is all that tells such a program from one for clang alone.
func (c command) mentions() (publicHeader, clients bool) {
	for _, in := range c.Inputs() {
		if info, err := os.Stat(in.Path); err != nil || !in.Source || !info.Mode().IsRegular() { // a pipe can be read only once
			continue
		}
		text, _ := os.ReadFile(in.Path) // clang reports it
		has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		publicHeader = publicHeader || has(runtimeHeader) || has("goffload/opencl.h")
		clients = clients || c.Goal == cmdline.Linked && (has(runtimeHeader) || slices.ContainsFunc(runtime.ClientEntries, has))
	}
	return publicHeader, clients
}

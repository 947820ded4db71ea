package driver

import (
	"bytes"
	"context"
	"os"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/plan"
)

// Headers returns the folder of the headers that programs may include, whatever compiles them.
func Headers(ctx context.Context, inv Invocation) (string, error) {
	c, err := readToolOptions(inv)
	if err != nil {
		return "", err
	}
	return c.installHeaders(ctx, inv)
}

func (c command) installHeaders(ctx context.Context, inv Invocation) (string, error) {
	graph, dir, err := plan.Headers(c.Request, c.env)
	if err != nil {
		return "", err
	}
	return dir, execute(ctx, inv, graph, job.Runner{Limit: 1})
}

// namesOurHeader reports whether a source includes one of those itself. Any other
// command with nothing to offload reaches clang as it is.
func (c command) namesOurHeader() bool {
	return slices.ContainsFunc(c.Inputs(), func(in cmdline.Input) bool {
		if info, err := os.Stat(in.Path); err != nil || !in.IsCFamily() || !info.Mode().IsRegular() { // a pipe can be read only once
			return false
		}
		text, _ := os.ReadFile(in.Path) // clang reports it
		return bytes.Contains(text, []byte("goffload/opencl.h"))
	})
}

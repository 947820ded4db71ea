package driver

import (
	"context"

	"goffload/driver/internal/job"
	"goffload/driver/internal/plan"
)

// Toolchain returns the path of a CMake toolchain file for the tools that the options choose.
func Toolchain(ctx context.Context, inv Invocation) (path string, err error) {
	c, err := readToolOptions(inv)
	if err != nil {
		return "", err
	}
	graph, path, err := plan.CMake(c.Request, c.env)
	if err != nil {
		return "", err
	}
	return path, execute(ctx, inv, graph, job.Runner{Limit: 1})
}

package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"goffload/bundler"
	"goffload/bundler/fatbin"
	"goffload/driver/internal/plan"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

var ptxTarget = lazy.Regexp(`(?m)^\s*\.target\s+(\w+)`)

// Lower reads PTX, or a fatbinary that has some, from the invocation's Stdin, and prints a fatbinary
// that holds its CPU image. The runtime asks for this when a program that has none finds no GPU.
func Lower(ctx context.Context, inv Invocation) error {
	c, err := read(inv)
	if err != nil {
		return err
	}
	return withScratch(c.env, func(env plan.Environment) error {
		path := filepath.Join(env.Scratch, "module.ptx")
		text, err := readAll(ctx, inv.Stdin)
		if err == nil {
			text, err = oldestPTX(text)
		}
		m := ptxTarget().FindSubmatch(text)
		if err != nil || m == nil {
			return cmp.Or(err, errors.New("standard input is not PTX: it has no .target"))
		}
		arch, err := target.ParseArch(string(m[1]))
		if err != nil {
			return fmt.Errorf("the PTX has an %w", err)
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
		return executePlainly(ctx, inv, plan.Lower(c.Request, env, path, arch), c.Jobs, env.Scratch)
	})
}

// oldestPTX chooses the PTX that asks least of a device.
func oldestPTX(input []byte) ([]byte, error) {
	if _, err := fatbin.Size(input); err != nil {
		return input, nil //nolint:nilerr // it is text
	}
	entries, _, err := fatbin.Decode(input)
	if entries = slices.DeleteFunc(entries, func(e fatbin.Entry) bool { return e.Kind != fatbin.PTX }); len(entries) == 0 {
		return nil, cmp.Or(err, errors.New("the fatbinary holds no PTX"))
	}
	text, err := bundler.Expand(slices.MinFunc(entries, func(a, b fatbin.Entry) int { return a.SM - b.SM }))
	return bytes.TrimRight(text, "\x00"), err
}

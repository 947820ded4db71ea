package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"goffload/bundler"
	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/driver/internal/plan"
	"goffload/internal/lazy"
	"goffload/internal/target"
	"goffload/ptx/compile"
	"goffload/ptx/translate"
)

var ptxTarget = lazy.Regexp(`(?m)^\s*\.target\s+(\w+)`)

// loweringOptions takes those that come before clang's. A runtime that gives none knows only version 1 of an image's ABI.
func loweringOptions(args []string) (o compile.Options, rest []string, err error) {
	o = compile.Options{Vectors: true, FirstABI: true}
	for ; len(args) > 0 && err == nil; args = args[1:] {
		switch name, value, _ := strings.Cut(args[0], "="); name {
		case "--abi":
			if o.FirstABI = false; value != "2" {
				err = fmt.Errorf("the program asks for a CPU image of version %s; use a newer goffload", value)
			}
		case "--level":
			o.Level, err = strconv.Atoi(value)
		case "--apart":
			o.Apart = true
		case "--kernel":
			o.Kernel = value
		case "--quick":
			o.Quick = true
		case "--check":
			if o.Checks = map[string]translate.Checks{"bounds": translate.BoundsChecks, "all": translate.AllChecks}[value]; o.Checks == translate.NoChecks {
				err = fmt.Errorf("the program asks for the checks %q; use a newer goffload", value)
			}
		case "--dump":
			o.Dump = value
		default:
			return o, args, nil
		}
	}
	return o, args, err
}

// Lower reads PTX, or a fatbinary that has some, from the invocation's Stdin, and prints a fatbinary
// that holds its CPU image. The runtime asks for this when a program that has none finds no GPU.
func Lower(ctx context.Context, inv Invocation) error {
	options, args, err := loweringOptions(inv.Args)
	if err != nil {
		return err
	}
	inv.Args = args
	c, err := read(inv)
	if err != nil {
		return err
	}
	return withScratch(c.env, func(env plan.Environment) error {
		path := filepath.Join(env.Scratch, "module.ptx")
		text, err := readAll(ctx, inv.Stdin)
		if err == nil {
			text, err = ptxIn(text)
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
		hasLines := bytes.Contains(text, []byte("\t.loc\t")) || bytes.Contains(text, []byte("\t.loc "))
		options.Lines = hasLines && options.Checks == translate.NoChecks
		options.Quick = options.Quick && compile.IsLong(text, options.Kernel)
		graph, err := plan.Lower(c.Request, env, path, arch, options)
		if err != nil {
			return err
		}
		return executePlainly(ctx, inv, graph, c.Jobs, env.Scratch)
	})
}

func ptxIn(input []byte) ([]byte, error) {
	if _, err := fatbin.Size(input); err != nil {
		return input, nil //nolint:nilerr // it is text
	}
	entries, _, err := fatbin.Decode(input)
	chosen, found := cpuimage.ChoosePTX(entries)
	if !found {
		return nil, cmp.Or(err, errors.New("the fatbinary holds no PTX"))
	}
	text, err := bundler.Expand(chosen)
	return bytes.TrimRight(text, "\x00"), err
}

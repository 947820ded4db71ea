package preamble

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/job"
)

var errOtherCode = errors.New("clang would emit its definitions otherwise, or initialize its variables in another order")

// compareCode makes sure that a draft compiles to the same IR from its precompiled header as from its text. Clang emits what
// a precompiled header defines in the order in which it has stored that, where a namespace's contents come late.
// The text is compiled only if the header adds something to the IR of those before it. The result is a digest of that IR.
func (r *Runner) compareCode(ctx context.Context, j *job.Job, d draft, ast string) (emitted string, err error) {
	dir := j.Outputs[0] + ".compared" // the source's own name is in the IR
	source, output := dir+"/headers", dir+"/headers.ll"
	compile := func(text []byte, from header) (string, error) {
		if err := errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(source, text, 0o666)); err != nil {
			return "", err
		}
		own := append(from.flags(), "-w", "-g0", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists")
		result := r.Execute(ctx, d.jobFor(j, "compare headers", job.Clang{Own: own, Output: output, Source: source}))
		if errors.Is(result.Err, job.ErrReported) {
			return "", errOtherCode
		}
		module, err := os.ReadFile(output)
		return digestOfCode(module), cmp.Or(result.Err, err)
	}
	emitted, err = compile(nil, header{path: ast})
	if err != nil || emitted == d.after.emitted {
		return emitted, err
	}
	plain, err := compile(d.text, d.after)
	if err == nil && plain != emitted {
		err = errOtherCode
	}
	return emitted, err
}

// digestOfCode is empty for a module with nothing in it. It leaves out the metadata, which has places in the source by other numbers.
func digestOfCode(module []byte) string {
	var code []byte
	for line := range bytes.Lines(module) {
		begins := func(start string) bool { return bytes.HasPrefix(line, []byte(start)) }
		if !slices.ContainsFunc([]string{"\n", "!", ";", "source_filename ", "target "}, begins) {
			code = append(code, line...)
		}
	}
	if code == nil {
		return ""
	}
	return fmt.Sprintf("%x", store.Hash(string(code)))
}

// Package remote sends CUDA's passes to other machines, through a launcher such as distcc.
//
// A launcher knows neither .cu files nor CUDA's headers. So it is given one text with
// the includes written out, and the flags that clang would have derived from the toolkit.
// Macros are left unexpanded, which keeps columns and warnings as they are.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"goffload/driver/internal/job"
	"goffload/driver/internal/toolchain"
)

// Through runs the jobs that can travel with the launcher's words before them.
func Through(launcher []string, clang *toolchain.Clang, run job.Executor) job.Executor {
	return func(ctx context.Context, j *job.Job) job.Result {
		if j.Parse == nil || !j.Parse.Travels {
			return run(ctx, j)
		}
		text := j.Outputs[0] + ".ii"
		local := j.With("-w", "-E", "-frewrite-includes", "-o", text+".body")
		local.Name, local.Stdout = "write out the includes", ""
		expanded := run(ctx, local) // this also writes the depfile
		if !expanded.Succeeded() || addPreface(text, j.Source, clang.Major) != nil {
			return run(ctx, j)
		}

		sent := *j
		// A server takes a compiler by its name alone.
		sent.Argv = slices.Concat(launcher, []string{filepath.Base(clang.Path)}, flags(j, clang.FrontEnd(j.Argv[1:])), []string{text, "-o", j.Outputs[0]})
		result := run(ctx, &sent)
		if _, missing := errors.AsType[*exec.Error](result.Err); missing || errors.Is(result.Err, os.ErrNotExist) {
			return job.Result{Ran: true, Err: fmt.Errorf("%w; correct --goffload-launcher", result.Err)}
		}
		// Clang's diagnostics are left to a run here, where it can show the real files.
		if !result.Succeeded() || bytes.Contains(result.Stderr, []byte(" generated")) || isDevice(j) && restoreName(j) != nil {
			complaints := launcherLine.FindAll(result.Stderr, -1)
			result = run(ctx, j)
			result.Stderr = append(bytes.Join(complaints, nil), result.Stderr...)
			return result
		}
		result.Stderr = append(expanded.Stderr, result.Stderr...)
		return result
	}
}

var (
	launcherLine = regexp.MustCompile(`(?m)^\w+\[\d+\].*\n`)
	sourceName   = regexp.MustCompile(`\A; ModuleID = .*\nsource_filename = "(.*)"\n`)
)

func isDevice(j *job.Job) bool { return slices.Contains(j.Parse.Argv, "--cuda-device-only") }

// addPreface names the source, and has another version of clang refuse it.
func addPreface(path, source string, major int) error {
	body, err := os.Open(path + ".body")
	if err != nil {
		return err
	}
	f, err := os.Create(path)
	if err == nil {
		preface := fmt.Sprintf("# 1 \"%s\"\n#if __clang_major__ != %d\n#error another clang\n#endif\n", escape(source, `\%03o`), major)
		_, err = io.Copy(f, io.MultiReader(strings.NewReader(preface), body))
		err = errors.Join(err, f.Close())
	}
	return errors.Join(err, body.Close())
}

func escape(text, format string) string {
	var out []byte
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = fmt.Appendf(out, format, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// restoreName takes the server's name for the text out of a device pass's IR.
func restoreName(j *job.Job) error {
	module, err := os.ReadFile(j.Outputs[0])
	m := sourceName.FindSubmatch(module)
	if err != nil || m == nil {
		return errors.Join(err, errors.New("not IR"))
	}
	name := escape(j.Source, `\%02X`)
	rest := bytes.ReplaceAll(module[len(m[0]):], m[1], []byte(name))
	return os.WriteFile(j.Outputs[0], append(fmt.Appendf(nil, "; ModuleID = '%s'\nsource_filename = \"%s\"\n", j.Source, name), rest...), 0o666)
}

// flags returns the pass's, for a machine without its files. distcc removes the preprocessor's
// options and does not know all that take a value, so the front end's go as single words.
func flags(j *job.Job, frontEnd []string) (out []string) {
	words := slices.Concat(j.Parse.Argv[1:], j.Parse.Own)
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-Xclang":
			i++
			out = append(out, "-Xclang="+words[i])
		case slices.Contains(localPairs, word):
			i++
		case !slices.ContainsFunc(localPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
			out = append(out, word)
		}
	}
	lift := func(words ...string) {
		for _, word := range words {
			out = append(out, "-Xclang="+word)
		}
	}
	for i, word := range frontEnd[:max(0, len(frontEnd)-1)] {
		switch value := frontEnd[i+1]; {
		case word == "-D" || word == "-U":
			lift(word + value)
		case word == "-mlink-builtin-bitcode":
			library, _ := filepath.EvalSymlinks(value) // not through goffload's own folder
			lift(word, library)
		case word == "-aux-triple":
			lift(word, value)
		case word == "-target-feature" && strings.HasPrefix(value, "+ptx"):
			out = append(out, "--cuda-feature="+value)
		case word == "-fcuda-allow-variadic-functions" || word == "-fgpu-rdc" || word == "-fgpu-approx-transcendentals" ||
			strings.HasPrefix(word, "-target-sdk-version=") || strings.HasPrefix(word, "-fdebug-compilation-dir="):
			lift(word)
		}
	}
	// Only as preprocessed text does a host pass take its source's name from the first line,
	// and as such a device pass would silently compile for the host.
	language := map[bool]string{true: "cuda", false: "cuda-cpp-output"}[isDevice(j)]
	return append(out, "--cuda-path=/nonexistent", "-nocudainc", "-nocudalib", "-Wno-gnu-line-marker", "-x", language)
}

var (
	localPairs    = []string{"-D", "-U", "-I", "-include", "-isystem", "-iquote", "-idirafter", "-stdlib++-isystem", "-x"}
	localPrefixes = []string{"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "--cuda-path="}
)

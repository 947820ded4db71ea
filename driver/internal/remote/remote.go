// Package remote sends CUDA's passes, and OpenMP's once they are parsed, to other machines, through a launcher such as distcc.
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
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/job"
	"goffload/driver/internal/toolchain"
	"goffload/internal/lazy"
	"goffload/linker"
)

// Through runs the jobs that can travel with the launcher's words before them.
func Through(launcher []string, clang *toolchain.Clang, run job.Executor) job.Executor {
	return func(ctx context.Context, j *job.Job) job.Result {
		if !j.Travels {
			return run(ctx, j)
		}
		sender := sendIR
		if j.Parse != nil {
			sender = send
		}
		result, complaints := sender(ctx, j, launcher, clang, run)
		if _, missing := errors.AsType[*exec.Error](result.Err); missing {
			return job.Result{Ran: true, Err: fmt.Errorf("%w; correct --goffload-launcher", result.Err)}
		}
		if !result.Succeeded() {
			result = run(ctx, j)
		}
		result.Stderr = append(complaints, result.Stderr...)
		return result
	}
}

var launcherLine = lazy.Regexp(`(?m)^\w+\[\d+\].*\n`)

// send does not succeed if clang has anything to say, since that needs the real files.
// It also returns what the launcher said.
func send(ctx context.Context, j *job.Job, launcher []string, clang *toolchain.Clang, run job.Executor) (job.Result, []byte) {
	output := j.Outputs[0]
	text, module := output+".ii", output+".sent.ll"
	local := j.With("-w", "-E", "-frewrite-includes")
	local.Name, local.Stdout, local.Clang.Output = "write out the includes", "", text
	expanded := run(ctx, local) // this also writes the depfile
	if !expanded.Succeeded() {
		return job.Result{}, nil
	}

	// Under -x cuda-cpp-output, a device pass would silently compile for the host.
	toIR := []string{"-S", "-emit-llvm"}
	wantsIR := slices.Contains(j.Clang.Own, "-emit-llvm")
	if !wantsIR { // the order of uses can change the machine code
		toIR = append(toIR, "-Xclang=-emit-llvm-uselists")
	}
	args := slices.Concat(flags(j, clang.FrontEnd(j.Command()[1:])), toIR, []string{"-x", "cuda", text, "-o", module})
	result, complaints := launch(ctx, j, launcher, clang, args, run)
	ir, err := os.ReadFile(module)
	if !result.Succeeded() || err != nil {
		return job.Result{Err: result.Err}, complaints
	}
	if version, _, _ := strings.Cut(j.Context, "\n"); !bytes.Contains(ir, []byte(version)) && !slices.Contains(j.Clang.Shared, "-fno-ident") {
		return job.Result{}, fmt.Appendf(complaints, "goffload: warning: a server has another clang than %s, so its work is done again here\n", version)
	}

	// A host pass too comes back as IR, since in an object the server's name for the text would have shaped the tables.
	if ir = linker.RenameSource(ir, j.Source); wantsIR {
		return job.Result{Ran: true, Stderr: expanded.Stderr, Err: os.WriteFile(output, ir, 0o666)}, complaints
	}
	generate := job.Clang{Program: j.Clang.Program, Shared: j.Clang.Shared, Output: output, Type: "ir", Source: module}
	generate.Own = []string{"-w", "-Xclang", "-disable-llvm-passes", "-c"}
	if err := os.WriteFile(module, ir, 0o666); err != nil ||
		!run(ctx, &job.Job{Name: "generate code", Source: j.Source, Target: j.Target, Clang: generate}).Succeeded() {
		return job.Result{}, complaints
	}
	return expanded, complaints
}

// sendIR is send for a job that has nothing to parse.
func sendIR(ctx context.Context, j *job.Job, launcher []string, clang *toolchain.Clang, run job.Executor) (job.Result, []byte) {
	argv := j.Command()
	last := len(argv) - 1
	text := argv[last] + ".ii" // a launcher takes that for preprocessed text, and sends it as it is
	if err := os.Link(argv[last], text); err != nil {
		return job.Result{}, nil
	}
	return launch(ctx, j, launcher, clang, append(portable(argv[1:last]), "--language=ir", text), run) // distcc keeps -x ir here
}

// launch runs a job with other arguments. A server takes a compiler by its name alone.
func launch(ctx context.Context, j *job.Job, launcher []string, clang *toolchain.Clang, args []string, run job.Executor) (job.Result, []byte) {
	result := run(ctx, j.As(slices.Concat(launcher, []string{filepath.Base(clang.Path)}, args)))
	complaints := bytes.Join(launcherLine().FindAll(result.Stderr, -1), nil)
	if !result.Succeeded() || len(result.Stderr) > len(complaints) {
		return job.Result{Err: result.Err}, complaints
	}
	return job.Result{Ran: true}, complaints
}

// portable leaves out the options that name this machine's files.
func portable(words []string) (out []string) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-Xclang":
			i++
			out = append(out, "-Xclang="+words[i])
		case strings.HasPrefix(word, "--target="): // distcc adds its own unless it sees this spelling
			out = append(out, "-target", strings.TrimPrefix(word, "--target="))
		case slices.Contains(localPairs, word):
			i++
		case !slices.ContainsFunc(localPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
			out = append(out, word)
		}
	}
	return out
}

// flags returns the pass's, for a machine without its files. distcc removes the preprocessor's
// options and does not know all that take a value, so the front end's go as single words.
func flags(j *job.Job, frontEnd []string) (out []string) {
	out = slices.DeleteFunc(portable(slices.Concat(j.Clang.Shared, j.Clang.Own)), func(word string) bool { return word == "-c" || word == "-S" })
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
		case word == "-target-feature" && strings.HasPrefix(value, "+ptx"):
			out = append(out, "--cuda-feature="+value)
		case word == "-fcuda-allow-variadic-functions" ||
			strings.HasPrefix(word, "-target-sdk-version=") || strings.HasPrefix(word, "-fdebug-compilation-dir="):
			lift(word)
		}
	}
	return append(out, "--cuda-path=/nonexistent", "-nocudainc", "-nocudalib", "-Wno-gnu-line-marker")
}

var (
	localPairs    = []string{"-D", "-U", "-I", "-include", "-isystem", "-iquote", "-idirafter", "-stdlib++-isystem", "-x"}
	localPrefixes = []string{"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "--cuda-path="}
)

package driver

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/plan"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
	"goffload/runtime/api"
)

//go:embed trials
var trialSources embed.FS

// A Checkup is what is installed, and what works with it.
type Checkup struct {
	Findings []Finding
	Trials   []Trial
}

// A Finding is a tool or a library. Found is empty if it is missing.
type Finding struct{ What, Found string }

// A Trial is a build of one language for one target.
type Trial struct {
	Language, Target string
	Outcome          string // "runs", "builds" or "fails"
	Cause, Fix       string // of a failure; Fix is a command where one is known
}

type trial struct {
	language target.Language
	target   string
	args     string
	device   string // the GOFFLOAD_DEVICE to run it with, if it is to be run
}

var trials = []trial{
	{target.CUDA, "cpu", "kernel.cu --offload-arch=cpu", "cpu"},
	{target.CUDA, "sm_80", "kernel.cu --offload-arch=sm_80", ""},
	{target.OpenMP, "cpu", "region.c -fopenmp --offload-arch=cpu -lm", "cpu"},
	{target.OpenMP, "sm_80", "region.c -fopenmp --offload-arch=sm_80 -lm", ""},
	{target.OpenMP, "gfx90a", "region.c -fopenmp --offload-arch=gfx90a -lm", ""},
	{target.OpenCL, "source", "kernel.cl -c", ""},
	{target.OpenCL, "sm_80", "kernel.cl -c --offload-arch=sm_80", ""},
	{target.OpenCL, "gfx90a", "kernel.cl -c --offload-arch=gfx90a", ""},
	{target.OpenCL, "spirv64", "kernel.cl -c --offload-arch=spirv64", ""},
}

// fixes go by what a failure printed. NN stands for the version of clang.
var fixes = []struct{ cause, command string }{
	{`no OpenMP device runtime`, "apt install clang-19 libomp-19-dev && export GOFFLOAD_CLANG=clang-19"},
	{`libomp`, "apt install libomp-NN-dev"},
	{`SPIR-V`, "apt install clang-22 && export GOFFLOAD_CLANG=clang-22"},
	{`ROCm`, "apt install rocm-device-libs"},
	{`libclc`, "apt install libclc-19"},
	{`lld`, "apt install lld-NN"},
	{`needs Go`, "export PATH=$PATH:/usr/local/go/bin  # after installing Go 1.26 or later"},
	{`GOFFLOAD_CACHE`, "export GOFFLOAD_CACHE=$(mktemp -d)"},
	{`file not found|cannot find -l|crt1|\bar\b|"ld"`, "apt install g++"},
	{`--cuda-path|ptxas`, "goffload doctor --cuda-path=builtin"},
	{`driver`, "apt install nvidia-driver  # or update it"},
}

// Doctor finds the tools that the options choose, and tries them.
func Doctor(ctx context.Context, inv Invocation) (report Checkup, err error) {
	c, err := readToolOptions(inv)
	if err != nil {
		return report, err
	}
	report.Findings = c.findings()
	todo := trials
	if slices.ContainsFunc(c.GPUs(), func(a target.Arch) bool { return a.Family == target.NVPTX }) {
		todo = slices.Insert(slices.Clone(trials), 2, trial{target.CUDA, "this GPU", "kernel.cu --offload-arch=native", "cuda"})
	}
	report.Trials = make([]Trial, len(todo))
	err = withScratch(c.env, func(env plan.Environment) error {
		sources, _ := fs.Sub(trialSources, "trials") // the name is valid
		if err := os.CopyFS(env.Scratch, sources); err != nil {
			return err
		}
		var group errgroup.Group
		group.SetLimit(c.Jobs)
		for i, t := range todo {
			group.Go(func() error {
				report.Trials[i] = c.try(ctx, t, inv, env.Scratch)
				return nil
			})
		}
		return errors.Join(group.Wait(), context.Cause(ctx))
	})
	return report, err
}

func (c command) try(ctx context.Context, t trial, inv Invocation, dir string) Trial {
	result := Trial{Language: t.language.String(), Target: t.target, Outcome: "builds"}
	output, args, sh := filepath.Join(dir, result.Language+" "+t.target), strings.Fields(t.args), job.Shell{Scratch: dir}
	args[0] = filepath.Join(dir, args[0])
	err := Run(ctx, Invocation{Args: slices.Concat(inv.Args, args, []string{"-O1", "-o", output}), Stdout: &sh.Stdout, Stderr: &sh.Stderr})
	if err == nil && t.device != "" {
		result.Outcome = "runs"
		err = sh.Run(ctx, dir, []string{"GOFFLOAD_DEVICE=" + t.device, "OMP_TARGET_OFFLOAD=mandatory"}, []string{output})
	}
	if err == nil {
		return result
	}
	result.Outcome, result.Cause = "fails", err.Error()
	if errors.Is(err, ErrFailed) || errors.Is(err, job.ErrReported) {
		lines := strings.Split(strings.TrimSpace(sh.Stderr.String()), "\n")
		first := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }))
		result.Cause = strings.ReplaceAll(strings.TrimPrefix(lines[first], "goffload: error: "), dir+"/", "")
	}
	result.Fix = "goffload -v " + t.args + "  # on a source of your own, to see which tool fails"
	for _, fix := range slices.Backward(fixes) {
		if regexp.MustCompile(fix.cause).MatchString(result.Cause) {
			result.Fix = strings.ReplaceAll(fix.command, "NN", fmt.Sprint(c.env.Tools.Clang.Major))
		}
	}
	return result
}

// findings leaves out the errors, which the trials report.
func (c command) findings() []Finding {
	tools := c.env.Tools
	nvidia, amd := target.Arch{Family: target.NVPTX, Name: "sm_80"}, target.Arch{Family: target.AMDGCN, Name: "gfx90a"}
	first := func(paths []string, _ error) string { return append(paths, "")[0] }
	found := func(path string, _ error) string { return path }
	math := func(arch target.Arch) string {
		m, err := tools.FindMath(arch)
		return first(m.Libraries, err)
	}
	libomp := ""
	if library, err := tools.OpenMP(); err == nil {
		libomp = filepath.Join(library.LibDir, "libomp.so")
	}
	var gpus []string
	for _, arch := range c.GPUs() {
		gpus = append(gpus, arch.Name)
	}
	drivers, _ := filepath.Glob("/etc/OpenCL/vendors/*.icd") // the pattern is well formed
	return slices.Concat([]Finding{{"clang", fmt.Sprintf("%s, version %d", tools.Clang.Path, tools.Clang.Major)}}, c.toolkitFindings(), []Finding{
		{"math for NVIDIA", math(nvidia)}, {"math for AMD", math(amd)},
		{"OpenMP for the host", libomp},
		{"OpenMP for NVIDIA", found(tools.FindOpenMP(nvidia))}, {"OpenMP for AMD", found(tools.FindOpenMP(amd))},
		{"OpenCL for NVIDIA", first(tools.FindOpenCL(nvidia))}, {"OpenCL for AMD", first(tools.FindOpenCL(amd))},
		{"OpenCL drivers", strings.Join(drivers, ", ")},
		{"OpenBLAS, for cuBLAS on the CPU", cmdline.FindShared(api.OpenBLAS, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")))},
		{"GPUs", strings.Join(gpus, ", ")},
		{"Go", found(tools.Go())}, {"cache", found(tools.Store())},
	})
}

func (c command) toolkitFindings() []Finding {
	toolkit, err := c.env.Tools.CUDA()
	switch hints := c.hints(); {
	case err != nil:
		return []Finding{{"CUDA toolkit", err.Error()}}
	case toolkit != nil:
		return []Finding{{"CUDA toolkit", fmt.Sprintf("%s, version %s, in %s's layout", toolkit.Path, toolkit.Version, toolkit.Layout)}}
	default:
		findings := []Finding{{"CUDA toolkit", "none; the built-in headers are used"}}
		for _, path := range toolchain.CUDACandidates(hints) {
			if _, err := toolchain.InspectCUDA(path); hints.CUDAPath == "" && err != nil && !toolchain.IsAbsent(err) {
				findings = append(findings, Finding{"passed over", fmt.Sprint(path, ": ", err)})
			}
		}
		return findings
	}
}

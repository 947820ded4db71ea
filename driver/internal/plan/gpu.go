package plan

import (
	"fmt"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// ptxVersions gives the oldest PTX that has each architecture, from sm_100 on.
// Older ones get 8.0, which every CUDA 12 driver compiles.
var ptxVersions = map[string]int{
	"sm_88": 90, "sm_100": 86, "sm_100a": 86, "sm_101": 86, "sm_101a": 86, "sm_120": 87, "sm_120a": 87,
	"sm_110": 90, "sm_110a": 90, "sm_110f": 90,
}

func ptxFeature(arch target.Arch) string {
	version, listed := ptxVersions[arch.Name]
	if sm, _ := arch.SM(); !listed && sm >= 100 {
		version = 88
	}
	return fmt.Sprintf("--cuda-feature=+ptx%d", max(version, 80))
}

// gpuFlags have clang compile for a GPU alone, with no library.
func gpuFlags(arch target.Arch) []string {
	return []string{"--target=" + arch.Family.Triple(), "-march=" + arch.Name, ptxFeature(arch), "-nogpulib"}
}

// installWrappers returns the bitcode that gives a provider's functions our names.
func (p *planner) installWrappers(arch target.Arch, math toolchain.Math) (string, error) {
	clang := p.Tools.Clang
	// One serves the family: linking gives its functions the caller's architecture.
	command := []string{
		clang.Path, "--target=" + arch.Family.Triple(), "-nogpulib", "-O2", "-fno-builtin", "-ffp-contract=off",
		"-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "wrappers.c",
	}
	step := steps.Install{Files: map[string][]byte{"wrappers.c": math.Provider.Wrappers()}, Commands: [][]string{command}}
	_, paths, err := p.install("math", step, []any{command, clang.Major}, "wrappers.bc")
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

// generate binds the math of a GPU's optimized IR, and compiles it to output.
// Unless strict, math that no provider has is left undefined.
func (p *planner) generate(c pass, module, output string, strict bool, action ...string) error {
	math, err := p.Tools.Math(c.arch)
	if err != nil {
		return err
	}
	wrappers, err := p.installWrappers(c.arch, math)
	if err != nil {
		return err
	}
	step := steps.BindMath{Provider: math.Provider, Libraries: math.Libraries}
	if strict {
		step.Remedy = math.Remedy
	}
	bound, flags := module+".bound.ll", module+".rsp"
	p.step(c.source, "bind math", step, []string{module, wrappers}, bound, flags).Target = c.target()

	args := slices.Concat(gpuFlags(c.arch), []string{"-ffp-contract=fast", "-Wno-linker-warnings", "-Wno-override-module"},
		p.For(cmdline.Codegen, c.arch), []string{"@" + flags}, action, []string{bound, "-o", output})
	p.command(c.source, "generate code", args, []string{bound, flags}, output).Target = c.target()
	return nil
}

func (p *planner) assemble(c pass, toolkit *toolchain.CUDA, ptx, cubin string) {
	optimize := []string{"-O3"}
	if p.debugsDevice(c) {
		optimize = []string{"-O0", "-g"}
	}
	j := p.command(c.source, "assemble", nil, []string{ptx}, cubin)
	j.Target = c.target()
	j.Argv = slices.Concat([]string{toolkit.Ptxas, "-m64", "--gpu-name", c.arch.Name}, optimize,
		p.For(cmdline.Ptxas, c.arch), []string{"--output-file", cubin, ptx})
}

// debugsDevice reports whether clang gives the PTX full debug information, which
// ptxas takes only without optimization.
func (p *planner) debugsDevice(c pass) bool {
	debugs := false
	for _, a := range p.All("-g") {
		if a.Reaches(c.kind(), c.arch) {
			debugs = a.Value != "0" && a.Value != "line-directives-only"
		}
	}
	return debugs && !p.Optimized(c.kind(), c.arch)
}

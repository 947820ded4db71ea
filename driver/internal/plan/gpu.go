package plan

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

// ptxVersions gives the oldest PTX that has each architecture, from sm_100 on.
// Older ones get 8.0, which every CUDA 12 driver compiles.
var ptxVersions = map[string]int{
	"sm_88": 90, "sm_100": 86, "sm_100a": 86, "sm_101": 86, "sm_101a": 86, "sm_120": 87, "sm_120a": 87,
	"sm_110": 90, "sm_110a": 90, "sm_110f": 90,
}

func ptxVersion(arch target.Arch) int {
	version, listed := ptxVersions[arch.Name]
	if sm, _ := arch.SM(); !listed && sm >= 100 {
		version = 88
	}
	return max(version, 80)
}

func ptxFeature(arch target.Arch) string { return fmt.Sprint("--cuda-feature=+ptx", ptxVersion(arch)) }

// newestToolkitPTX is the highest that a clang chooses by itself, whatever the toolkit.
const newestToolkitPTX = 88

// gpuFlags have clang compile for a GPU alone, with no library.
func gpuFlags(arch target.Arch) []string {
	flags := []string{"--target=" + arch.Family.Triple(), "-nogpulib"}
	switch arch.Family {
	case target.NVPTX:
		return append(flags, "-march="+arch.Name, ptxFeature(arch))
	case target.AMDGCN: // clang 22 defaults to 6, which Debian's ROCm does not have
		return append(flags, "-mcpu="+arch.Name, "-mcode-object-version=5")
	}
	return flags
}

// codegenFlags are for a job that turns a GPU's IR into something else. The pass
// that made the IR has already warned of loops that it could not transform.
func (p *planner) codegenFlags(c pass) []string {
	kind, arch := cmdline.Codegen, c.arch
	if arch.Family == target.AMDGCN {
		kind |= cmdline.AMDCodegen
	}
	flags := append(gpuFlags(arch), "-Wno-override-module", "-Wno-pass-failed")
	if !c.source.linked {
		return slices.Concat(flags, []string{"-ffp-contract=fast"}, p.For(kind, arch))
	}
	// Each object's own options have marked what may be fused, and what is not to be optimized.
	return slices.Concat(flags, p.For(kind, arch), []string{"-ffp-contract=on", "-O2"})
}

func isCXXDialect(word string) bool {
	return strings.HasPrefix(word, "-std=") && strings.Contains(word, "++")
}

// hostOf says how the host compiles a source. It costs a run of clang, once for each language.
func (p *planner) hostOf(s *source) toolchain.Host {
	language := strings.Replace(p.typeOf(s), "cuda", "c++", 1)
	if _, known := p.hosts[language]; !known {
		args := slices.DeleteFunc(p.For(target.PlainHost, target.Arch{}), func(word string) bool {
			return strings.HasPrefix(word, "-fopenmp") || p.NVCC && language == "c" && isCXXDialect(word)
		})
		p.hosts[language] = p.Tools.Host(slices.Concat(p.mode(p.CXX), args, []string{"-x", language, os.DevNull}))
	}
	return p.hosts[language]
}

// withOurMath puts goffload's math.h between the C++ library and the C library.
func (p *planner) withOurMath(c pass, host toolchain.Host) pass {
	if len(host.CXXDirs) == 0 {
		return c.with("-isystem", p.headers.path(headers.GPU))
	}
	for _, dir := range append(slices.Clip(host.CXXDirs), p.headers.path(headers.GPU)) {
		c = c.with("-stdlib++-isystem", dir)
	}
	return c
}

// libraryFlags compile bitcode that any code for an architecture can link. Linking gives it the caller's processor.
func libraryFlags(arch target.Arch) []string {
	if arch.Family == target.AMDGCN {
		return append(gpuFlags(arch), "-Xclang", "-mcode-object-version=none")
	}
	return gpuFlags(target.PortablePTX)
}

// installWrappers returns bitcode with the provider's functions under our names.
// That is a small part of the provider, and so quicker to link than all of it.
func (p *planner) installWrappers(arch target.Arch, math toolchain.Math) (string, error) {
	flags := slices.Concat(libraryFlags(arch), steps.LinkFlags(math.Libraries), []string{
		"-w", "-O2", "-fno-builtin", "-ffp-contract=off", "-Xclang", "-disable-llvm-passes",
	})
	files := generatorOf(fmt.Sprint("wrappers for ", math.Provider), func() map[string][]byte {
		return map[string][]byte{"wrappers.c": math.Provider.Wrappers()}
	})
	return p.installBitcode("math", files, "wrappers.c", flags, math.Libraries...)
}

const flushToZero = "-fgpu-flush-denormals-to-zero"

// generate binds the math of a GPU's optimized IR, and compiles it to output.
// Unless strict, math that no provider has is left undefined.
func (p *planner) generate(c pass, module, output string, strict bool, action ...string) error {
	math, err := p.Tools.FindMath(c.arch)
	if err != nil {
		return err
	}
	wrappers, err := p.installWrappers(c.arch, math)
	if err != nil {
		return err
	}
	step := steps.BindMath{Provider: math.Provider, Linked: c.source.linked, Relocatable: p.Relocatable() && !c.source.linked}
	step.Exports = c.source.linked && c.source.Language == target.CUDA && len(p.Linked.ForNVLink) > 0
	if strict {
		step.Remedy = math.Remedy
	}
	bound, flags, inputs, args := module+".bound.ll", module+".rsp", []string{module, wrappers}, p.codegenFlags(c)
	if c.runtime != nil { // only now, since it is far larger than most programs, and has no math
		inputs, args = append(inputs, c.runtime...), slices.Concat(args, []string{"-Wno-linker-warnings"}, steps.LinkFlags(c.runtime))
	}
	p.repeatable(p.step(c.source, "bind math", step, inputs, bound, flags), c.source).Target = c.target()

	args = slices.Concat(args, []string{"@" + flags}, action, []string{bound, "-o", output})
	if p.Last(flushToZero, "-fno-gpu-flush-denormals-to-zero").Name == flushToZero { // the math library's code follows this
		args = append(args, "-Xclang", "-fdenormal-fp-math-f32=preserve-sign")
	}
	if c.arch.Family == target.NVPTX && (c.source.linked || p.debug(c) != bundler.NoDebug) {
		args = append(args, "-fno-verbose-asm") // the comments would have paths, and ptxas takes nothing but ASCII
	}
	j := p.repeatable(p.command(c.source, "generate code", args, []string{bound, flags}, fileOutputs(output)...), c.source)
	if j.Target = c.target(); slices.Contains(action, "-S") && strings.HasPrefix(output, p.Scratch) {
		p.classify(j, c)
	}
	return nil
}

// ptxasOptions are what a pass's options mean for ptxas.
type ptxasOptions struct {
	debug bundler.Debug
	users []string
}

func (p *planner) ptxasOptions(c pass) ptxasOptions {
	options := ptxasOptions{p.debug(c), p.For(cmdline.Ptxas, c.arch)}
	if p.Relocatable() && p.Side() == cmdline.DeviceOnly {
		options.users = append(options.users, "--compile-only")
	}
	return options
}

// forJIT returns the options that the driver is to compile the PTX with.
func (o ptxasOptions) forJIT() string {
	options := slices.DeleteFunc(slices.Clone(o.users), func(word string) bool { return word == "-v" || word == "--verbose" })
	switch o.debug {
	case bundler.Lines:
		options = append(options, "--generate-line-info")
	case bundler.FullDebug:
		options = append(options, "-g")
	}
	return strings.Join(options, " ")
}

// assemble runs ptxas, which the caller knows to be installed.
func (p *planner) assemble(c pass, options ptxasOptions, arch target.Arch, ptx, cubin string, needs ...string) *job.Job {
	toolkit, _ := p.Tools.CUDA()
	optimize := map[bundler.Debug][]string{
		bundler.NoDebug: {"-O3"}, bundler.Lines: {"-O3", "-lineinfo"}, bundler.FullDebug: {"-O0", "-g"},
	}[options.debug]
	if slices.ContainsFunc(options.users, ptxasLevel().MatchString) { // it warns of a second one
		optimize = optimize[1:]
	}
	j := p.repeatable(p.command(c.source, "assemble", nil, append(needs, ptx), cubin), c.source)
	j.Target = c.target()
	j.Argv = slices.Concat([]string{toolkit.Ptxas, "-m64", "--gpu-name", arch.Name}, optimize, options.users, []string{"--output-file", cubin, ptx})
	return j
}

var (
	ptxasLevel = lazy.Regexp(`^(-O|--opt-level)`)
	// debugLevel matches what follows -g in the options that ask for debug information.
	debugLevel = lazy.Regexp(`^((gdb)?[123]?|dwarf(-\d)?|full|lldb|mlt|line-tables-only)$`)
)

// debug returns what clang gives a pass's PTX. ptxas takes full debug information
// only without optimization.
func (p *planner) debug(c pass) bundler.Debug {
	level := bundler.NoDebug
	for _, a := range p.All("-g") {
		switch {
		case !a.Reaches(c.kind(), c.arch):
		case a.Value == "0":
			level = bundler.NoDebug
		case a.Value == "line-directives-only":
			level = bundler.Lines
		case debugLevel().MatchString(a.Value):
			level = bundler.FullDebug
		}
	}
	if level == bundler.FullDebug && p.Optimized(c.kind(), c.arch) && !p.Has("--cuda-noopt-device-debug") ||
		level == bundler.NoDebug && p.Has("-lineinfo") {
		return bundler.Lines
	}
	return level
}

// linkCodeObject makes the image that AMD's driver loads.
func (p *planner) linkCodeObject(c pass, object, image string) *job.Job {
	j := p.command(c.source, "link the image", append(gpuFlags(c.arch), object, "-o", image), []string{object}, image)
	if lld := p.Tools.Clang.LLD(); lld != "" { // as clang would, which takes longer to start
		j.Argv = []string{lld, "--no-undefined", "-shared", object, "-o", image}
	}
	j.Target = c.target()
	return j
}

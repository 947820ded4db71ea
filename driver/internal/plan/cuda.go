package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
	"goffload/internal/target"
	"goffload/macros"
)

// cudaPasses returns the host pass, and a device pass for each of the targets' codes.
func (p *planner) cudaPasses(s *source, targets cudaTargets, toolkit cudaToolkit) (host pass, devices []pass) {
	// Clang would derive different identifiers from the passes' different flags.
	shared := slices.Concat([]string{"-fuse-cuid=none"}, toolkit.flags, p.cudaCompiler(targets, toolkit).Flags())
	shared = append(shared, p.ccclFlags(targets, toolkit)...)
	var own []string
	if p.Relocatable() {
		shared, own = append(shared, "-fgpu-rdc", "--no-offload-new-driver"), []string{"-Xclang", "-cuid=" + p.unit(s)}
	}
	if p.Hides() { // else a library's kernels could not be launched from outside it
		shared = append(shared, "-D__GOFFLOAD_EXPORT_KERNELS")
	}
	if p.perThreadStream() {
		shared = append(shared, "-Xclang", "-fgpu-default-stream=per-thread", perThreadStreamMacro)
	}
	newPass := func(side string, code cmdline.Code) pass {
		flags := append([]string{side, "--offload-arch=" + code.Arch.Name}, shared...)
		if toolkit.CUDA == nil || ptxVersion(code.Arch) > newestToolkitPTX { // else the toolkit's headers may use all of its own PTX
			flags = append(flags, ptxFeature(code.Arch))
		}
		return pass{source: s, flags: flags, own: own, needs: toolkit.needs, dialect: p.dialect(s, side, toolkit), libraries: toolkit.includes}
	}
	// A lane may pass a shuffle a value that only others have set. See testsuite/functions/dialect.cu.
	device := append([]string{"-Xclang", "-no-enable-noundef-analysis"}, p.indexTypes(s)...)
	for i, code := range targets.codes {
		c := newPass("--cuda-device-only", code).with(device...)
		c.flags = append(append(c.flags, "-Wno-pass-failed"), macros.ArchFlags(code.Arch)...)
		if c.arch, c.label, c.isAlike = code.Arch, targets.label(i), targets.isAlike(i); p.Has("-lineinfo") && p.debug(c) == bundler.Lines {
			c = c.with("-gline-directives-only")
		}
		devices = append(devices, p.withOurMath(c, p.hostOf(s)))
	}
	return newPass("--cuda-host-only", targets.codes[0]), devices
}

func (p *planner) dialect(s *source, side string, toolkit cudaToolkit) *job.Dialect {
	host := p.hostOf(s)
	return &job.Dialect{
		Device: side == "--cuda-device-only", NVCC: p.NVCC, Relocatable: p.Relocatable(), Quiet: p.Has("-w"),
		SystemDirs: slices.Concat(host.CXXDirs, host.CDirs, toolkit.includes, []string{p.headers.dir}),
	}
}

func (p *planner) cudaCompiler(targets cudaTargets, toolkit cudaToolkit) macros.Compiler {
	version := toolchain.VersionOf(toolkit.CUDA)
	return macros.Compiler{
		NVCC: p.NVCC, Major: version.Major, Minor: version.Minor, Build: toolchain.BuildOf(toolkit.CUDA),
		Archs: targets.numbers(), Relocatable: p.Relocatable(),
	}
}

// ccclFlags put our corrections in front of Thrust, CUB and libcu++, also of a project's own copy.
func (p *planner) ccclFlags(targets cudaTargets, toolkit cudaToolkit) []string {
	if toolkit.CUDA == nil {
		return nil
	}
	flags := []string{"-I", p.headers.path(headers.CCCL)}
	if p.Tools.Clang.Major >= 22 || !p.bundles() || p.Relocatable() { // a later command may be for other architectures
		return flags
	}
	tag := "sm"
	for _, sm := range targets.numbers() {
		tag += strconv.Itoa(sm) + "_"
	}
	return append(flags, "-D__GOFFLOAD_SM_TAG="+strconv.Quote(strings.TrimSuffix(tag, "_")))
}

// numbers returns the architectures that the source is compiled for, as 80 for sm_80.
func (t cudaTargets) numbers() (sms []int) {
	for _, code := range t.codes {
		sm, _ := code.Arch.SM()
		sms = append(sms, sm)
	}
	return slices.Compact(sms)
}

const perThreadStreamMacro = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"

func (p *planner) perThreadStream() bool {
	return p.Last("-fgpu-default-stream=").Value == "per-thread"
}

// unit tells a source's relocatable code from any other, also from that of the same
// file with other options. Like clang's, it is a digest of the path and the arguments, but after -ffile-prefix-map.
func (p *planner) unit(s *source) string {
	if given := p.Last("-cuid=").Value; given != "" {
		return steps.Digest(nil, given)
	}
	words := []string{s.Path}
	if !filepath.IsAbs(s.Path) {
		words[0] = filepath.Join(p.Dir, s.Path)
	}
	for _, a := range p.Args {
		words = append(words, a.Words...)
	}
	text := strings.Join(words, "\x00")
	for _, m := range slices.Backward(cmdline.PathUsesOf(words).FileMaps()) {
		if filepath.IsAbs(m.Old) {
			text = strings.ReplaceAll(text, m.Old, m.New)
		}
	}
	var contents []byte
	if text != strings.Join(words, "\x00") { // another project may have a source of that name
		contents, _ = os.ReadFile(words[0]) // the passes report it
	}
	return steps.Digest(map[string][]byte{"": contents}, text)
}

func (p *planner) cuda(s *source) error {
	targets, err := p.cudaTargets()
	if err != nil {
		return err
	}
	toolkit, err := p.cudaToolkit()
	if err != nil {
		return err
	}
	host, devices := p.cudaPasses(s, targets, toolkit)
	defer p.keepTemps(p.onSide(host, devices))
	switch {
	case p.Goal < cmdline.Assembly || p.Side() == cmdline.HostOnly:
		p.finalPasses(s, p.onSide(host, devices)...)
		return nil
	case p.Side() == cmdline.DeviceOnly && !p.Has("-fatbin"):
		return p.cudaDeviceOnly(devices, targets)
	case p.Relocatable() && !p.Has("-fatbin"):
		return p.cudaRelocatable(host, devices, targets)
	}
	return p.cudaObject(host, devices, targets, p.ownsStubs(toolkit))
}

// ownsStubs reports whether a file launches its own copy of a template kernel, as it does from CUDA 13's nvcc on.
func (p *planner) ownsStubs(toolkit cudaToolkit) bool {
	if given := p.Last("-own-stubs", "-shared-stubs").Name; given != "" {
		return given == "-own-stubs"
	}
	return toolkit.CUDA != nil && toolkit.Major >= 13
}

// cudaObject adds the jobs in the order in which they should start: the chain to
// the CPU image is the longest, and the host pass waits for nothing.
func (p *planner) cudaObject(host pass, devices []pass, targets cudaTargets, ownStubs bool) error {
	s := host.source
	f := &fatbinary{cudaTargets: targets, source: s}
	for i, c := range devices {
		f.ptxas = p.ptxasOptions(c)
		if err := p.addImages(f, i, c, p.cudaModule(c)); err != nil {
			return err
		}
		if i == 0 && !p.Has("-fatbin") {
			p.cudaHost(host)
		}
	}
	if p.Has("-fatbin") {
		p.bundle(f, s.output)
		return nil
	}
	p.bundle(f, s.temp(".fatbin"))
	inputs := append([]string{s.temp(".fatbin")}, p.compareLayouts(host, devices)...)
	p.embed(host, steps.EmbedFatbinary{Kernels: p.kernelCheck(), OwnStubs: ownStubs, Toolkit: p.cudaMajor()}, inputs, steps.EditHostIR{OwnStubs: ownStubs})
	return nil
}

func (p *planner) kernelCheck() steps.KernelCheck {
	switch {
	case !p.NVCC:
		return steps.RefuseMissing
	case p.Has("-w"):
		return steps.AllowMissing
	}
	return steps.WarnOfMissing
}

// cudaRelocatable leaves the device code as bitcode. Its math is bound now, since the
// link may not be told of the toolkit.
func (p *planner) cudaRelocatable(host pass, devices []pass, targets cudaTargets) error {
	step := steps.EmbedModules{Kernels: p.kernelCheck(), Toolkit: p.cudaMajor()}
	var inputs []string
	unit := p.unit(host.source)
	p.cudaHost(host)
	for i, c := range devices {
		module := p.cudaModule(c)
		if err := p.generate(c, module, c.temp(".bc"), len(targets.named) > 0, "-c", "-emit-llvm"); err != nil {
			return err
		}
		code, ptxas := targets.codes[i], p.ptxasOptions(c)
		inputs, step.Modules = append(inputs, module, c.temp(".bc")), append(step.Modules, bundler.Module{
			Unit: unit, Arch: code.Arch.Name, PTX: code.PTX, CPU: targets.cpu, Cubins: names(code.Cubins),
			Named: targets.named, Debug: ptxas.debug, Ptxas: ptxas.users,
		})
	}
	p.modules = append(p.modules, step.Modules...)
	p.embed(host, step, append(inputs, p.compareLayouts(host, devices)...), steps.EditHostIR{Unit: unit})
	return nil
}

// cudaHost adds the host pass, with an empty file for the device code.
func (p *planner) cudaHost(host pass) {
	host = host.with("-Xclang", "-fcuda-include-gpubinary", "-Xclang", os.DevNull)
	c := p.dumping(host)
	switch unoptimized := c.with("-Xclang", "-disable-llvm-passes"); {
	case p.staysIR():
		p.runPass(unoptimized, c.temp(".ll"), "-S", "-emit-llvm")
	case p.renamesModule(c.source):
		p.runPass(c, c.temp(".ll"), toUnoptimizedText...)
		step, renamed := steps.NameModule{Unit: p.unit(c.source)}, c.temp(".named.ll")
		p.repeatable(p.step(c.source, "name the module", step, []string{c.temp(".ll")}, renamed), c.source).Target = c.target()
		p.generateEdited(host, renamed, p.hostObject(c.source), nil, "-c")
	case p.splitsHost(host):
		p.runPass(unoptimized, c.temp(".bc"), "-c", "-emit-llvm")
		p.generateForHost(host, c.temp(".bc"))
	default:
		p.runPass(c, p.hostObject(c.source), "-c")
	}
}

// cudaDeviceOnly writes each architecture's IR, PTX or cubin.
func (p *planner) cudaDeviceOnly(devices []pass, targets cudaTargets) error {
	if err := p.checkDeviceOnly(len(devices)); err != nil {
		return err
	}
	for i, c := range devices {
		output, arch := p.deviceOutput(c), slices.Concat(targets.codes[i].Cubins, []target.Arch{c.arch})[0]
		if p.Has("-emit-llvm") {
			p.runPass(c, output, p.action()...)
			continue
		}
		generated, isPTX := c.temp(".s"), p.Goal == cmdline.Assembly
		if sm, _ := c.arch.SM(); isPTX && (sm < 90 || fileOutputs(output) == nil) { // it has no clusters
			generated = output
		}
		if err := p.generate(c, p.cudaModule(c), generated, true, "-S"); err != nil {
			return err
		}
		if isPTX && generated != output {
			p.step(c.source, "place directives", steps.PlaceDirectives{}, []string{generated}, output)
		}
		if isPTX {
			continue
		}
		if toolkit, _ := p.Tools.CUDA(); toolkit == nil { // cudaTargets has seen any error
			return fmt.Errorf("cannot assemble for %s without ptxas; pass --cuda-path=DIR, or -S for PTX", c.arch)
		}
		p.step(c.source, "check symbols", steps.CheckResolved{}, []string{generated}, c.temp(".ptx")).Target = c.target()
		p.assemble(c, p.ptxasOptions(c), arch, c.temp(".ptx"), c.temp(".cubin"))
		p.step(c.source, "copy", steps.Concatenate{}, []string{c.temp(".cubin")}, output)
	}
	return nil
}

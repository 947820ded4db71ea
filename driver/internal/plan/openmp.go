package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
	"goffload/internal/target"
	"goffload/linker"
	"goffload/macros"
)

func (p *planner) openMPArchs() ([]target.Arch, error) {
	if library := p.Last("-fopenmp", "-fopenmp=").Value; library != "" && library != "libomp" && library != "libiomp5" {
		return nil, fmt.Errorf("-fopenmp=%s cannot offload; use -fopenmp", library)
	}
	archs, err := p.OpenMPArchs(p.hasCUDA)
	if i := slices.IndexFunc(archs, func(a target.Arch) bool { return a.Family == target.SPIRV }); i >= 0 {
		return nil, fmt.Errorf("OpenMP cannot be compiled for %s; use --offload-arch with cpu, sm_NN or gfxNNN", archs[i])
	}
	return archs, err
}

// openMPHeaders returns the flags that find omp.h and math_gpu.h, and the files that they need.
func (p *planner) openMPHeaders() (flags, needs []string, err error) {
	library, err := p.Tools.OpenMP()
	if err = cmp.Or(err, p.installHeaders()); err != nil {
		return nil, nil, err
	}
	flags = []string{"-idirafter", p.headers.path(headers.OpenMP)}
	if library.Header == nil {
		return flags, p.headers.files, nil
	}
	dir, needs, err := p.installOpenMPHeader(library)
	return append(flags, "-idirafter", dir), append(needs, p.headers.files...), err
}

// installOpenMPHeader gives another clang's omp.h a folder without the headers beside it.
func (p *planner) installOpenMPHeader(library *toolchain.OpenMP) (dir string, needs []string, err error) {
	return p.install("omp", steps.Install{Files: map[string][]byte{"omp.h": library.Header}}, nil, "omp.h")
}

// openMPPasses returns the host pass, and a device pass for each architecture.
func (p *planner) openMPPasses(s *source, archs []target.Arch) (host pass, devices []pass, err error) {
	flags, needs, err := p.openMPHeaders()
	if p.typeOf(s) == "c++" { // as for CUDA, since code that other compilers and clang 18 accept has this
		flags = append(flags, "-Wno-error=missing-template-arg-list-after-template-kw")
	}
	// The host's code is the same for any device, so it is told of only one.
	host = pass{source: s, flags: append([]string{"-fopenmp-targets=" + target.HostTriple, "--offload-host-only"}, flags...), needs: needs}
	for _, arch := range archs {
		c := pass{source: s, arch: arch, flags: flags, needs: needs}.with("-fvisibility=protected",
			"-Xclang", "-fopenmp-is-target-device", "-Xclang", "-aux-triple", "-Xclang", target.HostTriple)
		if arch.IsGPU() {
			devices = append(devices, p.onGPU(c))
		} else {
			devices = append(devices, c.with("-fPIC", "-ffunction-sections").with(linker.IndirectCallFlags...))
		}
	}
	return host, devices, err
}

// onGPU gives a device pass the host's headers, which clang would not look for.
func (p *planner) onGPU(c pass) pass {
	host, flags := p.hostOf(c.source), append(gpuFlags(c.arch), "-nostdinc")
	// Under -nogpulib clang would not record the options for the device runtime, such as -fopenmp-assume-no-thread-state.
	flags[slices.Index(flags, "-nogpulib")] = "-nostdlib"
	for _, dir := range host.CDirs {
		flags = append(flags, "-idirafter", dir)
	}
	if macros.InstructionSets(c.kind(), p.HostMacros) && host.Processor != "" {
		flags = append(flags, "-Xclang", "-aux-target-cpu", "-Xclang", host.Processor)
		for _, feature := range host.Features {
			flags = append(flags, "-Xclang", "-aux-target-feature", "-Xclang", feature)
		}
	}
	c.flags = append(flags, c.flags...)
	if c.arch.Family == target.NVPTX && host.CXXDirs != nil {
		c = c.with("-isystem", p.headers.path(headers.BeforeLibrary))
	}
	for _, dir := range host.CXXDirs { // after the user's -isystem, as on the host
		c = c.with("-isystem", dir)
	}
	return c.with("-isystem", p.headers.path(headers.GPU))
}

func (p *planner) openMP(s *source) error {
	archs, err := p.openMPArchs()
	if err != nil {
		return err
	}
	host, devices, err := p.openMPPasses(s, archs)
	if err != nil {
		return err
	}
	defer p.keepTemps(p.onSide(host, devices))
	if p.Goal < cmdline.Assembly || p.Side() == cmdline.HostOnly {
		p.finalPasses(s, p.onSide(host, devices)...)
		return nil
	}
	if !p.bundles() {
		if err := p.checkDeviceOnly(len(devices)); err != nil {
			return err
		}
	}

	// Clang leaves a hidden variable out of the entries, and it would silently stop
	// being updated. So symbols are protected until the object is put together.
	if p.Hides() {
		host = host.with("-fvisibility=protected")
	}

	// A device pass learns from the host's IR which regions and variables to emit.
	module := s.temp(".host.bc")
	info := module
	if p.renamesRegions() {
		module = s.temp(".host.written.ll")
		host.flags = append(host.flags, linker.TrackLocations)
		p.runPass(p.dumping(host), module, toUnoptimizedText...)
		info = p.offloadInfo(s, module)
	} else {
		p.runPass(p.dumping(host).with("-Xclang", "-disable-llvm-passes"), module, "-c", "-emit-llvm")
	}
	var objects []string
	s.deviceCode = map[target.Arch]string{}
	for _, c := range devices {
		c.own = []string{"-Xclang", "-fopenmp-host-ir-file-path", "-Xclang", info}
		c.needs = append(slices.Clip(c.needs), info)
		if !p.bundles() {
			err = cmp.Or(err, p.openMPDeviceOnly(c))
			continue
		}
		s.deviceCode[c.arch] = p.openMPDeviceCode(c, module)
		objects = append(objects, s.deviceCode[c.arch])
	}

	if !p.bundles() {
		return err
	}
	switch object := p.hostObject(s); {
	case p.staysIR():
		args := append(p.For(cmdline.Helper, target.Arch{}), "-w", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", module, "-o", host.temp(".ll"))
		p.command(s, "print the IR", args, []string{module}, host.temp(".ll"))
		p.divideUpdates(host, module, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm")
	case p.WritesBesideOutput(): // the names of those files are fixed by the front end
		p.runPass(host, object, "-c")
		p.divideUpdates(host, module, "-c")
	case p.renamesRegions():
		p.repeatable(p.step(s, "copy", steps.Concatenate{}, []string{module}, host.temp(".ll")), s)
		p.divideUpdates(host, module, toUnoptimizedText...)
		p.nameRegions(host, host.temp(".ll"), module, object, nil, "-c")
	default:
		p.generateForHost(host, module)
		p.divideUpdates(host, module, "-c")
	}
	step := steps.EmbedContainers{Archs: archs, Hide: p.Hides()}
	p.embed(host, step, append(objects, p.compareLayouts(host, devices)...), steps.EditHostIR{Hide: p.Hides()})
	return nil
}

// openMPDeviceCode adds a device pass, and returns its relocatable code.
func (p *planner) openMPDeviceCode(c pass, hostModule string) string {
	code, flags, action := c.temp(".o"), []string{"-fPIC", "-ffunction-sections"}, []string{"-c"}
	if c.arch.IsGPU() { // it stays bitcode until the device link
		flags, action = gpuFlags(c.arch), []string{"-c", "-emit-llvm"}
	}
	if p.renamesRegions() {
		p.runPass(p.dumping(c), c.temp(".written.ll"), toUnoptimizedText...)
		p.nameRegions(c, c.temp(".written.ll"), hostModule, code, flags, action...)
	} else {
		p.runPass(p.dumping(c), code, action...)
	}
	if version, _ := strconv.Atoi(p.Last("-fopenmp-version=").Value); version < 52 || c.arch.IsGPU() {
		return code
	}
	p.step(c.source, "mark the regions", steps.MarkKeepPointers{}, []string{code}, c.temp(".marked.o")).Target = c.target()
	return c.temp(".marked.o")
}

// openMPDeviceOnly writes one device pass's output. A GPU's assembly has its math bound.
func (p *planner) openMPDeviceOnly(c pass) error {
	switch output := p.deviceOutput(c); {
	case !c.arch.IsGPU() || p.Has("-emit-llvm"):
		p.runPass(c, output, p.action()...)
	case p.Goal == cmdline.Assembly:
		p.runPass(c, c.temp(".ll"), "-S", "-emit-llvm")
		return p.generate(c, c.temp(".ll"), output, true, "-S")
	default:
		p.runPass(c, output, "-c", "-emit-llvm")
	}
	return nil
}

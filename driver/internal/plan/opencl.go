package plan

import (
	"fmt"
	"slices"

	"goffload/driver/internal/clsource"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

func (p *planner) openCL(s *source) error {
	var search clsource.SearchPath
	for _, a := range p.All("-iquote") {
		search.Quoted = append(search.Quoted, a.Value)
	}
	for _, a := range p.All("-I") {
		search.Dirs = append(search.Dirs, a.Value)
	}
	search.Dirs = append(search.Dirs, p.IncludePath...)
	for _, a := range slices.Concat(p.All("-isystem"), p.All("-idirafter")) {
		search.Dirs = append(search.Dirs, a.Value)
	}
	expanded, rule := s.temp(".cl"), s.temp(".cl.d")
	file := s.Path
	if file == "-" {
		file, search.Quoted = p.Stdin, append([]string{"."}, search.Quoted...)
	}
	p.step(s, "expand includes", steps.ExpandIncludes{SearchPath: search}, []string{file}, expanded, rule)
	if p.depfileFlags() != nil {
		s.depfiles = []string{rule}
	}

	// It is the embedded text that is checked, and with no headers but clang's, as
	// an OpenCL driver will compile it. SPIR needs no back end.
	check := pass{source: s, file: expanded, label: "OpenCL", flags: []string{"--target=spir64", "-nostdlibinc"}}
	switch {
	case p.Goal == cmdline.Dependencies:
		return nil
	case p.Goal < cmdline.Assembly || p.Has("-emit-llvm"):
		p.finalPasses(s, check)
		return nil
	}
	defer p.keepTemps([]pass{check})
	module, assembly := s.temp(".ll"), s.temp(".s")
	p.runPass(check.with("-O0"), module, "-S", "-emit-llvm")
	archs, images, err := p.openCLImages(check, module)
	if err != nil {
		return err
	}
	step := steps.EmbedSource{Symbol: clsource.Symbol(file), Hidden: p.Hides(), Archs: archs}
	p.step(s, "embed", step, append([]string{expanded, module}, images...), assembly)
	if p.Goal == cmdline.Assembly {
		p.step(s, "copy", steps.Concatenate{}, []string{assembly}, s.output)
		return nil
	}
	p.command(s, "assemble", append(p.For(cmdline.Helper, target.Arch{}), "-c", assembly, "-o", s.output), []string{assembly}, fileOutputs(s.output)...)
	return nil
}

// openCLArchs returns the GPUs in --offload-arch. The CPU needs only the source.
func (p *planner) openCLArchs() ([]target.Arch, error) {
	archs, err := p.Archs(target.NVPTX, target.AMDGCN)
	return slices.DeleteFunc(archs, func(a target.Arch) bool { return !a.IsGPU() }), err
}

// openCLImages adds an image for each of them.
func (p *planner) openCLImages(check pass, checked string) (archs []target.Arch, images []string, err error) {
	if archs, err = p.openCLArchs(); err != nil {
		return nil, nil, err
	}
	gate := check.temp(".checked")
	if len(archs) > 0 {
		p.step(check.source, "check symbols", steps.CheckOpenCL{}, []string{checked}, gate)
	}
	for _, arch := range archs {
		c, err := p.openCLPass(check.source, arch)
		if err != nil {
			return nil, nil, err
		}
		c.file, c.needs = check.file, []string{gate}
		image := c.temp(".image")
		switch images = append(images, image); arch.Family {
		case target.NVPTX:
			p.runPass(c, c.temp(".ptx"), "-S")
			check := steps.CheckResolved{Lack: "neither this file nor libclc defines"}
			p.step(c.source, "check symbols", check, []string{c.temp(".ptx")}, image).Target = c.target()
		case target.SPIRV:
			p.runPass(c, image, "-c")
		default: // clang links AMD's code object too
			p.runPass(c, image)
		}
	}
	return archs, images, nil
}

func (p *planner) openCLPass(s *source, arch target.Arch) (pass, error) {
	c := pass{source: s, arch: arch, flags: append(gpuFlags(arch), "-nostdlibinc")}
	if arch.Family == target.SPIRV {
		if p.Tools.Clang.Major < 21 {
			return c, fmt.Errorf("clang %d has no SPIR-V back end; use clang 22, as with GOFFLOAD_CLANG=clang-22", p.Tools.Clang.Major)
		}
		return c, nil
	}
	if arch.Family == target.NVPTX { // the triple for which kernels' pointers have OpenCL's spaces
		c.flags[0] = "--target=nvptx64--nvidiacl"
	}
	libraries, err := p.Tools.FindOpenCL(arch)
	return c.with(append(steps.LinkFlags(libraries), "-Wno-linker-warnings")...), err
}

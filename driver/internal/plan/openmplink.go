package plan

import (
	"cmp"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
	"goffload/linker"
)

func (p *planner) libompFlags() ([]string, error) {
	library, err := p.Tools.OpenMP()
	if err != nil {
		return nil, err
	}
	if library.LibDir == "" {
		return []string{"-fopenmp"}, nil
	}
	return []string{"-fopenmp", "-L" + library.LibDir}, nil
}

// linkOpenMP links the device code of all the inputs into an image for each
// architecture, and returns the object that registers the images, if there are any.
func (p *planner) linkOpenMP(l *linkPlan) (objects []string, err error) {
	archs := p.Linked.OpenMPArchs
	if p.OffloadsOpenMP(p.hasCUDA) {
		if archs, err = p.openMPArchs(); err != nil {
			return nil, err
		}
	}
	if len(archs) == 0 { // the program only calls the runtime
		return nil, nil
	}
	program := p.wholeProgram(target.OpenMP)
	// The registration is compiled without the images, so that it need not wait for them.
	p.step(nil, "write the registration", steps.WriteRegistration{Images: len(archs)}, nil, program.temp(".c"))
	p.repeatable(p.compileRegistration(program.temp(".c"), program.temp(".empty.o")), program)
	parts := []string{program.temp(".empty.o")}
	for _, arch := range archs {
		c := pass{source: program, arch: arch}
		list, image := p.gather(l, c, p.Linked.OpenMPCode), c.temp(".image")
		if arch.IsGPU() {
			err = p.linkGPU(c, list, image)
		} else {
			err = p.linkCPUDevice(l, c, list, image)
		}
		if parts = append(parts, image); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(archs, func(a target.Arch) bool { return a.Family == target.NVPTX }); i >= 0 {
		if toolkit, _ := p.Tools.CUDA(); toolkit != nil { // any error has shown above
			parts = append(parts, pass{source: program, arch: archs[i]}.temp(".ptx"))
		}
	}
	p.step(nil, "embed images", steps.EmbedImages{Archs: archs}, parts, program.temp(".o"))
	return []string{program.temp(".o")}, nil
}

func (p *planner) linkCPUDevice(l *linkPlan, c pass, list, image string) error {
	libomp, err := p.libompFlags()
	if err != nil {
		return err
	}
	support, err := p.installObject("support", linker.CPUDeviceSupport())
	if err != nil {
		return err
	}

	// -Bsymbolic keeps the device's variables and functions apart from the host's.
	flags := append([]string{"-shared", "-Wl,-Bsymbolic"}, linker.CPUDeviceLinkFlags()...)
	if !p.Has("-fsanitize") { // a sanitizer's runtime is in the executable
		flags = append(flags, "-Wl,--no-undefined")
	}
	args := slices.Concat(p.mode(l.cxx), flags, p.For(cmdline.CPUImage, target.CPUDevice), []string{"@" + list, support}, libomp,
		[]string{"-Wl,--as-needed", "-lm", "-latomic", "-o", image})
	p.command(nil, "link device code", args, []string{list, support}, image).Target = c.target()
	return nil
}

// linkGPU joins the bitcode with OpenMP's device runtime, and generates the image:
// a code object for AMD, and for NVIDIA a cubin, or PTX if there is no ptxas.
func (p *planner) linkGPU(c pass, list, image string) error {
	deviceRuntime, err := p.Tools.FindOpenMP(c.arch)
	if err = cmp.Or(err, p.installHeaders()); err != nil {
		return err
	}
	toolkit, err := p.Tools.CUDA()
	action, code, checked := "-S", c.temp(".s"), image
	switch {
	case c.arch.Family == target.AMDGCN:
		action, code, checked = "-c", c.temp(".unchecked.o"), c.temp(".o")
	case toolkit != nil:
		checked = c.temp(".ptx")
	}
	files := generatorOf("OpenMP's library", linker.OpenMPLibrary)
	library, errLibrary := p.installBitcode("openmp", files, "library.c", append(libraryFlags(c.arch), "-O2", "-ffreestanding"))
	c.runtime, err = []string{library, deviceRuntime, library}, cmp.Or(err, errLibrary) // each calls the other
	module := c.temp(".adapted.ll")
	p.step(nil, "adapt to the GPU", steps.AdaptRegions{Fences: c.arch.Family == target.NVPTX && p.Tools.Clang.Major < 21}, []string{p.joinBitcode(c, list)}, module).Target = c.target()
	if err := cmp.Or(err, p.generate(c, module, code, true, action)); err != nil {
		return err
	}
	check := steps.CheckResolved{Lack: "no object defines for the device; declare it target, and link its object"}
	p.step(nil, "check symbols", check, []string{code, manifestOf(c)}, checked).Target = c.target()
	switch {
	case c.arch.Family == target.AMDGCN:
		p.repeatable(p.linkCodeObject(c, checked, image), c.source)
	case toolkit != nil:
		p.assemble(c, p.ptxasOptions(c), c.arch, checked, image)
	}
	return nil
}

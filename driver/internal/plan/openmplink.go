package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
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
// architecture, and returns the object that registers the images.
func (p *planner) linkOpenMP(l *linkPlan, sources []*source, hostLink []string) (string, error) {
	archs := p.Linked.OpenMPArchs
	if p.OffloadsOpenMP(p.hasCUDA) {
		var err error
		if archs, err = p.openMPArchs(); err != nil {
			return "", err
		}
	}
	var files []string
	for _, s := range sources {
		if s.Language == target.OpenMP {
			files = append(files, s.output)
		}
	}
	files = append(files, p.Linked.OpenMPFiles...)
	temp := func(name string) string { return filepath.Join(p.Scratch, name) }

	// Only the linker knows which members of an archive the program needs.
	if p.Linked.OpenMPInArchive {
		args := append(slices.Clip(hostLink), "-Wl,--unresolved-symbols=ignore-all", "-o", temp("trial"))
		p.command(nil, "choose archive members", args, l.needs, temp("trial"))
		files = append(files, temp("trial"))
	}

	var images []string
	for _, arch := range archs {
		list, image := temp(arch.Name+".rsp"), temp(arch.Name+".image")
		p.step(nil, "gather device code", steps.Gather{Arch: arch, Trial: p.Linked.OpenMPInArchive}, files, list).Target = arch.Name
		var err error
		if arch.IsGPU() {
			err = p.linkGPU(arch, list, image)
		} else {
			err = p.linkCPUDevice(l, list, image)
		}
		if err != nil {
			return "", err
		}
		images = append(images, image)
	}
	source, object := temp("register.c"), temp("register.o")
	p.step(nil, "register images", steps.Register{Archs: archs}, images, source)
	args := append(p.For(cmdline.Helper, target.Arch{}), "-w", "-fPIC", "-fcf-protection", "-c", source, "-o", object)
	p.command(nil, "compile the registration", args, []string{source}, object)
	return object, nil
}

func (p *planner) linkCPUDevice(l *linkPlan, list, image string) error {
	libomp, err := p.libompFlags()
	if err != nil {
		return err
	}
	if err := p.installHeaders(); err != nil {
		return err
	}
	// -Bsymbolic keeps the device's variables and functions apart from the host's.
	flags := []string{"-shared", "-fPIC", "-Wl,-Bsymbolic"}
	if !p.Has("-fsanitize") { // a sanitizer's runtime is in the executable
		flags = append(flags, "-Wl,--no-undefined")
	}
	args := slices.Concat(p.mode(l.cxx), flags, p.For(cmdline.CPUImage, target.CPUDevice),
		[]string{"@" + list, "-x", "c", p.headers.path(cpuDeviceSupportFile)}, libomp,
		[]string{"-Wl,--as-needed", "-lm", "-latomic", "-o", image})
	p.command(nil, "link device code", args, append([]string{list}, p.headers.files...), image).Target = target.CPUDevice.Name
	return nil
}

// linkGPU joins the bitcode with OpenMP's device runtime, and generates the image:
// a code object for AMD, and for NVIDIA a cubin, or PTX if there is no ptxas.
func (p *planner) linkGPU(arch target.Arch, list, image string) error {
	deviceRuntime, err := p.Tools.FindOpenMP(arch)
	if err != nil {
		return err
	}
	c := pass{source: &source{Input: cmdline.Input{Language: target.OpenMP}, prefix: filepath.Join(p.Scratch, "linked"), linked: true}, arch: arch}
	// All of the runtime is linked, since optimizing adds calls to it.
	args := slices.Concat(p.codegenFlags(arch), []string{
		"@" + list, "-Xclang", "-mlink-bitcode-file", "-Xclang", deviceRuntime,
		"-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-x", "ir", "/dev/null", "-o", c.temp(".ll"),
	})
	p.command(nil, "link device code", args, []string{list}, c.temp(".ll")).Target = arch.Name
	// A link often has no -O. Functions compiled without one are marked, and left alone.
	if arch.Family == target.AMDGCN {
		return p.generate(c, c.temp(".ll"), image, true, "-O2")
	}
	toolkit, err := p.Tools.CUDA()
	if err = cmp.Or(err, p.generate(c, c.temp(".ll"), c.temp(".s"), true, "-O2", "-S")); err != nil {
		return err
	}
	ptx := image
	if toolkit != nil {
		ptx = c.temp(".ptx")
	}
	check := steps.CheckResolved{Lack: "no object defines for the device; declare it target, and link its object"}
	p.step(nil, "check symbols", check, []string{c.temp(".s")}, ptx).Target = arch.Name
	if toolkit != nil {
		p.assemble(c, toolkit, ptx, image)
	}
	return nil
}

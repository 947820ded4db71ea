package plan

import (
	"fmt"
	"path/filepath"
	"slices"

	"goffload/bundler/fatbin"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// linkWithNVLink is the device link of a program that has relocatable code from nvcc, as cuFFT's static library does.
// Only nvlink reads that. goffload's own objects are joined as usual, and go to it as one relocatable cubin.
func (p *planner) linkWithNVLink(l *linkPlan, f *fatbinary, ours bool) (inputs []string, err error) {
	toolkit, _ := p.Tools.CUDA() // linkedTargets has seen any error
	foreign := p.Linked.ForNVLink
	if toolkit == nil {
		return nil, fmt.Errorf("%s has relocatable device code from nvcc, which needs a toolkit's nvlink; pass --cuda-path=DIR", foreign[0])
	}
	if f.cpu {
		p.warn("%s has relocatable device code from nvcc, so the program's relocatable kernels run only on a GPU", foreign[0])
	}
	if toolkit.DeviceRuntime != "" {
		foreign = append(slices.Clip(foreign), toolkit.DeviceRuntime)
	}
	relocatable := ptxasOptions{f.ptxas.debug, append(slices.Clip(f.ptxas.users), "--compile-only")}
	var manifest, registered []string
	for i, code := range f.codes {
		c := pass{source: f.source, arch: code.Arch, label: f.label(i)}
		if ours {
			if err := p.generate(c, p.joinBitcode(c, p.gather(l, c, p.Linked.CUDACode)), c.temp(".s"), true, "-S"); err != nil {
				return nil, err
			}
			p.step(nil, "check symbols", steps.CheckResolved{}, []string{c.temp(".s")}, c.temp(".ptx")).Target = c.target()
			manifest = []string{manifestOf(c)}
		}
		archs := code.Cubins
		if len(archs) == 0 { // the result cannot be PTX
			archs = []target.Arch{code.Arch}
		}
		for _, arch := range archs {
			cubin, files := f.source.temp("."+arch.Name+".cubin"), foreign
			if slices.Contains(f.files, cubin) {
				continue
			}
			if ours {
				p.assemble(c, relocatable, arch, c.temp(".ptx"), cubin+".o.cubin")
				files = append([]string{cubin + ".o.cubin"}, foreign...)
			}
			registered = []string{cubin + ".registered"}
			j := p.command(nil, "nvlink", nil, files, cubin, registered[0])
			j.Target, j.Argv = arch.Name, slices.Concat(nvlink(toolkit, arch), []string{"--register-link-binaries=" + registered[0], "-o", cubin}, files)
			f.add(fatbin.Cubin, arch, cubin)
		}
	}
	return append(registered, manifest...), nil
}

// assembleProgram is assemble for a link's PTX, which may launch kernels.
func (p *planner) assembleProgram(c pass, options ptxasOptions, arch target.Arch, ptx, cubin string) {
	toolkit, _ := p.Tools.CUDA() // it has ptxas
	if toolkit.DeviceRuntime == "" {
		p.assemble(c, options, arch, ptx, cubin)
		return
	}
	choice, own := cubin+".options", cubin+".o.cubin"
	p.step(nil, "choose how to assemble", steps.ChooseAssembly{}, []string{ptx}, choice).Target = arch.Name
	options.users = append(slices.Clip(options.users), "--options-file", choice)
	p.assemble(c, options, arch, ptx, own, choice)
	link := steps.LinkDeviceRuntime{NVLink: nvlink(toolkit, arch), Library: toolkit.DeviceRuntime}
	p.step(nil, "link the device runtime", link, []string{ptx, own}, cubin).Target = arch.Name
}

func nvlink(toolkit *toolchain.CUDA, arch target.Arch) []string {
	return []string{filepath.Join(filepath.Dir(toolkit.Ptxas), "nvlink"), "-m64", "-cpu-arch=X86_64", "--arch=" + arch.Name, "--ignore-host-info"}
}

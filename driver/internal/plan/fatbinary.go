package plan

import (
	"slices"

	"goffload/bundler/fatbin"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

// A fatbinary is one being planned, for a source or for a whole link.
type fatbinary struct {
	cudaTargets
	source *source
	ptxas  ptxasOptions

	step     steps.Fatbinary
	files    []string
	cpuImage string
	cpuPTX   string // what that is or would be lowered from
}

func (f *fatbinary) add(kind fatbin.Kind, arch target.Arch, file string) {
	f.step.Parts, f.files = append(f.step.Parts, steps.Part{Kind: kind, Arch: arch}), append(f.files, file)
}

// addImages adds all that is made from the optimized IR for one of the codes.
func (p *planner) addImages(f *fatbinary, i int, c pass, module string) error {
	code, unchecked, ptx := f.codes[i], c.temp(".s"), c.temp(".ptx")
	if err := p.generate(c, module, unchecked, len(f.named) > 0, "-S"); err != nil {
		return err
	}
	check, inputs := steps.CheckResolved{Lack: "this file does not define; define it here or in a header, or compile with -fgpu-rdc"}, []string{unchecked}
	if check.HasDeviceRuntime = c.source.linked; c.source.linked {
		check.Lack, inputs = "no object defines; compile its definition with -fgpu-rdc, and link that", append(inputs, manifestOf(c))
	}
	if p.Relocatable() && !c.source.linked { // the driver is to link it
		ptx = unchecked
	} else {
		p.repeatable(p.step(c.source, "check symbols", check, inputs, ptx), c.source).Target = c.target()
	}

	if i == f.forCPU() {
		f.cpuPTX = ptx
	}
	if i == f.forCPU() && f.cpu {
		var err error
		if f.cpuImage, err = p.cpuImage(c, ptx, p.lowering(c, f.ptxas.debug)); err != nil {
			return err
		}
	}
	if code.PTX {
		math, _ := p.Tools.FindMath(c.arch) // generate has seen any error
		f.step.MathRemedy = math.Remedy
		f.step.JITOptions = f.ptxas.forJIT()
		f.add(fatbin.PTX, c.arch, ptx)
	}
	for _, arch := range code.Cubins {
		cubin := c.source.temp("." + arch.Name + ".cubin")
		if slices.Contains(f.files, cubin) { // from older PTX, which the driver would not prefer
			continue
		}
		if c.source.linked {
			p.assembleProgram(c, f.ptxas, arch, ptx, cubin)
		} else {
			p.assemble(c, f.ptxas, arch, ptx, cubin)
		}
		f.add(fatbin.Cubin, arch, cubin)
	}
	return nil
}

// bundle writes the fatbinary.
func (p *planner) bundle(f *fatbinary, output string) {
	f.step.NamedGPUs = f.namedGPUs()
	switch code := f.codes[f.forCPU()]; {
	case f.cpuPTX == "" && f.cpuImage == "": // nvlink has made the cubins
	case f.cpu:
		f.add(fatbin.Goffload, code.Arch, f.cpuImage)
		if !code.PTX {
			f.files = append(f.files, f.cpuPTX)
		}
	case code.PTX || p.ExcludesCPU():
	case p.Has("-fatbin", "-dlink="): // a program may hand it to NVIDIA's driver, so it has only entries which that knows
		f.add(fatbin.PTX, code.Arch, f.cpuPTX)
	default:
		f.add(fatbin.Goffload, code.Arch, f.cpuPTX)
		f.step.Parts[len(f.files)-1].Unlowered = true
	}
	p.step(f.source, "bundle", f.step, f.files, output)
}

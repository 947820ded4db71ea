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
	oldest   string // the PTX of the first code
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
	if c.source.linked {
		check.Lack, inputs = "no object defines; compile its definition with -fgpu-rdc, and link that", append(inputs, manifestOf(c))
	}
	if p.Relocatable() && !c.source.linked { // the driver is to link it
		ptx = unchecked
	} else {
		p.step(c.source, "check symbols", check, inputs, ptx).Target = c.target()
	}

	if i == 0 {
		f.oldest = ptx
	}
	if i == 0 && f.cpu {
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
		p.assemble(c, f.ptxas, arch, ptx, cubin)
		f.add(fatbin.Cubin, arch, cubin)
	}
	return nil
}

// bundle writes the fatbinary.
func (p *planner) bundle(f *fatbinary, output string) {
	f.step.NamedGPUs = f.namedGPUs()
	switch {
	case f.oldest == "" && f.cpuImage == "": // nvlink has made the cubins
	case f.cpu:
		f.add(fatbin.Goffload, f.codes[0].Arch, f.cpuImage)
		if !f.codes[0].PTX {
			f.files = append(f.files, f.oldest)
		}
	case !f.codes[0].PTX && !p.Has("-fatbin", "-dlink=") && !p.ExcludesCPU():
		f.add(fatbin.Goffload, f.codes[0].Arch, f.oldest)
		f.step.Parts[len(f.files)-1].Unlowered = true
	}
	p.step(f.source, "bundle", f.step, f.files, output)
}

package plan

import (
	"fmt"
	"path/filepath"
	"slices"

	"goffload/bundler/fatbin"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// deviceCode takes PTX or a cubin as an input, as nvcc does, and writes a cubin or a fatbinary.
func (p *planner) deviceCode(s *source) error {
	isPTX := filepath.Ext(s.Path) == ".ptx"
	if !p.Has("-fatbin") && (!isPTX || !p.Has("-cubin")) {
		return fmt.Errorf("%s is a GPU's code, and goffload links device code only from its own objects; "+
			"make a file for the program to load, with -fatbin or from PTX with -cubin, or compile the source with -dc", s.Path)
	}
	toolkit, err := p.Tools.CUDA()
	if err != nil {
		return err
	}
	codes, _, err := p.Codes(toolchain.VersionOf(toolkit).Archs())
	if err != nil {
		return err
	}
	if len(codes) == 0 && !isPTX {
		return fmt.Errorf("%s needs its architecture; pass -arch=sm_NN", s.Path)
	}
	if len(codes) == 0 {
		codes = []cmdline.Code{{Arch: target.PortablePTX, PTX: true, Cubins: []target.Arch{target.PortablePTX}}}
	}
	f := &fatbinary{source: s, ptxas: p.ptxasOptions(pass{source: s, arch: codes[0].Arch})}
	f.step.JITOptions = f.ptxas.forJIT()
	for _, code := range codes {
		if code.PTX && isPTX && p.Has("-fatbin") {
			f.add(fatbin.PTX, code.Arch, s.Path)
		}
		for _, arch := range code.Cubins {
			cubin := s.Path
			switch {
			case isPTX && toolkit == nil && p.Has("-fatbin") && code.PTX:
				continue
			case isPTX && toolkit == nil:
				return fmt.Errorf("cannot assemble %s without ptxas; pass --cuda-path=DIR", s.Path)
			case isPTX:
				cubin = s.temp("." + arch.Name + ".cubin")
				// ptxas takes the times of the files that it names.
				p.assemble(pass{source: s, arch: arch}, f.ptxas, arch, s.Path, cubin).Repeatable = false
			}
			f.add(fatbin.Cubin, arch, cubin)
		}
	}
	if p.Has("-cubin") || len(f.files) == 0 {
		return p.copyCubin(f, s.output)
	}
	p.step(s, "bundle", f.step, f.files, s.output)
	return nil
}

// copyCubin writes the only cubin of a fatbinary, in place of that.
func (p *planner) copyCubin(f *fatbinary, output string) error {
	isCubin := func(part steps.Part) bool { return part.Kind == fatbin.Cubin }
	i := slices.IndexFunc(f.step.Parts, isCubin)
	if i < 0 || slices.ContainsFunc(f.step.Parts[i+1:], isCubin) {
		return fmt.Errorf("%s needs ptxas and exactly one real architecture; pass --cuda-path=DIR and -arch=sm_NN", output)
	}
	p.step(f.source, "copy", steps.Concatenate{}, f.files[i:i+1], output)
	return nil
}

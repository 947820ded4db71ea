package plan

import (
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
	p.step(s, "expand includes", steps.ExpandIncludes{SearchPath: search}, []string{s.Path}, expanded, rule)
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
	module, assembly := s.temp(".ll"), s.temp(".s")
	p.runPass(check.with("-O0"), module, "-S", "-emit-llvm")
	p.step(s, "embed", steps.EmbedSource{Symbol: clsource.Symbol(s.Path)}, []string{expanded, module}, assembly)
	if p.Goal == cmdline.Assembly {
		p.step(s, "copy", steps.Concatenate{}, []string{assembly}, s.output)
		return nil
	}
	p.command(s, "assemble", append(p.For(cmdline.Helper, target.Arch{}), "-c", assembly, "-o", s.output), []string{assembly}, s.output)
	return nil
}

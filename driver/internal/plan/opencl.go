package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	if isCXXForOpenCL(s) {
		expanded = s.temp(".clcpp")
	}
	file := s.Path
	if file == "-" {
		file, search.Quoted = p.Stdin, append([]string{"."}, search.Quoted...)
	}
	flags := append(p.openCLFlags(s), "--target=spir64")
	p.runPass(pass{source: s, file: file, flags: flags}, "", "-w", "-E", "-dI")
	expand := steps.ExpandIncludes{SearchPath: search, Preprocess: p.takeBack().Command()}
	_, expand.Defined = p.openCLMacros()
	p.step(s, "expand includes", expand, []string{file}, expanded, rule)
	if p.depfileOption() != "" {
		s.depfiles = []string{rule}
	}

	// It is the embedded text that is checked, and with no headers but clang's, as
	// an OpenCL driver will compile it. SPIR needs no back end.
	check := pass{source: s, file: expanded, label: "OpenCL", flags: flags}
	switch {
	case p.Goal == cmdline.Dependencies || p.Goal == cmdline.Checked && !p.CheckOpenCL:
		return nil
	case p.Goal < cmdline.Assembly || p.Has("-emit-llvm"):
		p.finalPasses(s, check)
		return nil
	}
	symbol, err := p.openCLSymbol(s, file)
	if err != nil {
		return err
	}
	step := steps.EmbedSource{Symbol: symbol, Hidden: p.Hides()}
	order, definitions := p.openCLMacros()
	for _, name := range order { // they are text, since drivers disagree on quotes; one that is set at run time goes before them
		step.Macros += fmt.Sprintf("#ifndef %s\n#define %s\n#endif\n", name, definitions[name])
	}
	step.Macros, step.Options = step.Macros+"#line 1\n", p.openCLOptions(s)
	if step.Archs, err = p.openCLArchs(); err != nil {
		return err
	}
	inputs, assembly := []string{expanded}, s.temp(".s")
	if p.CheckOpenCL {
		defer p.keepTemps([]pass{check})
		module, gate := s.temp(".ll"), check.temp(".checked")
		p.runPass(check.with("-O0", "-cl-kernel-arg-info", "-gline-tables-only"), module, "-S", "-emit-llvm")
		p.step(s, "check symbols", steps.CheckOpenCL{}, []string{module, expanded}, gate)
		images, err := p.openCLImages(check, step.Archs, gate)
		if inputs = slices.Concat(inputs, []string{gate}, images); err != nil {
			return err
		}
	} else if len(step.Archs) > 0 {
		p.warn("%s is not checked, so it gets no image for %s", s.Path, strings.Join(names(step.Archs), ", "))
		step.Archs = nil
	}
	p.step(s, "embed", step, inputs, assembly)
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

// openCLSymbol names the source's array, and refuses a name that another source has.
func (p *planner) openCLSymbol(s *source, file string) (string, error) {
	name := filepath.Base(file)
	if p.OpenCLRoot != "" && s.Path != "-" {
		absolute := func(path string) string {
			if filepath.IsAbs(path) {
				return path
			}
			return filepath.Join(p.Dir, path)
		}
		var err error
		if name, err = filepath.Rel(absolute(p.OpenCLRoot), absolute(file)); err != nil || !filepath.IsLocal(name) {
			return "", fmt.Errorf("%s is not under --goffload-cl-root=%s; name a folder above it", s.Path, p.OpenCLRoot)
		}
	}
	symbol := clsource.Symbol(name)
	if other, taken := p.symbols[symbol]; taken && p.Goal == cmdline.Linked {
		return "", fmt.Errorf("%s and %s would both define %s; rename one, or name a folder above both with --goffload-cl-root", other, s.Path, symbol)
	}
	p.symbols[symbol] = s.Path
	return symbol, nil
}

// openCLMacros returns the command's macros in their order, and each as it would follow #define.
func (p *planner) openCLMacros() (order []string, definitions map[string]string) {
	definitions = map[string]string{}
	for _, a := range p.Args {
		head, value, hasValue := strings.Cut(a.Value, "=")
		if !hasValue {
			value = "1"
		}
		switch name, _, _ := strings.Cut(head, "("); {
		case !a.Reaches(target.OpenCLCheck, target.Arch{}):
		case a.Name == "-D" || a.Name == "--define-macro":
			definitions[name] = head + " " + value
			if !slices.Contains(order, name) {
				order = append(order, name)
			}
		case a.Name == "-U" || a.Name == "--undefine-macro":
			delete(definitions, name)
		}
	}
	return slices.DeleteFunc(order, func(name string) bool { return definitions[name] == "" }), definitions
}

// openCLOptions returns the command's options as an OpenCL driver takes them.
func (p *planner) openCLOptions(s *source) string {
	var flags []string
	for _, a := range p.Args {
		switch head, _, _ := strings.Cut(a.Value, "="); {
		case !a.Reaches(target.OpenCLCheck, target.Arch{}):
		case a.Name == "-std=cl" || a.Name == "-std=CL":
			flags = append(flags, "-cl-std=CL"+strings.TrimPrefix(strings.Replace(a.Value, "c++", "C++", 1), "CL"))
		case a.Name == "-cl-" && head != "ext" && head != "no-stdinc": // those are clang's own
			flags = append(flags, a.Words...)
		}
	}
	options := strings.Join(flags, " ")
	if isCXXForOpenCL(s) && !strings.Contains(options, "-cl-std=") {
		return strings.TrimSpace("-cl-std=CLC++ " + options)
	}
	return options
}

func isCXXForOpenCL(s *source) bool {
	return s.Type == "clcpp" || s.Type == "" && filepath.Ext(s.Path) == ".clcpp"
}

// openCLFlags are for every pass, and define what a driver would. A program is one file, so drivers
// take an inline function for a definition, where C would look for one elsewhere.
func (p *planner) openCLFlags(s *source) []string {
	flags := []string{"-nostdlibinc", "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1"}
	if strings.Contains(p.openCLOptions(s), "++") {
		return flags
	}
	return append(flags, "-Dinline=")
}

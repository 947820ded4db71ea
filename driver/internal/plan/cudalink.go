package plan

import (
	"fmt"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// linkedModules returns the relocatable CUDA that the link is to register. Members of
// archives count only if there is nothing else, since the program may not take them.
func (p *planner) linkedModules() []bundler.Module {
	certain, possible := slices.Clone(p.modules), []bundler.Module{}
	for _, m := range p.Linked.Modules {
		if m.InArchive {
			possible = append(possible, m.Module)
		} else {
			certain = append(certain, m.Module)
		}
	}
	if len(certain) == 0 {
		return possible
	}
	return certain
}

// linkCUDA joins relocatable device code into one fatbinary, and writes the object that registers it.
// Beside -dlink, -cubin and -fatbin ask for that file instead.
func (p *planner) linkCUDA(l *linkPlan, object string) (err error) {
	program, modules := p.wholeProgram(target.CUDA), p.linkedModules()
	source := program.temp(".c")
	form, needsNVLink := p.Last("-dlink=").Value, len(p.Linked.ForNVLink) > 0
	if len(modules) == 0 && !needsNVLink && form != "" {
		return fmt.Errorf("no input has relocatable device code to make a %s of; compile them with -dc", form)
	}
	if len(modules) == 0 && !needsNVLink { // -dlink has been given whole objects
		p.step(nil, "register images", steps.Concatenate{}, nil, source)
		p.compileRegistration(source, object)
		return nil
	}
	f := &fatbinary{source: program, ptxas: p.linkedPtxasOptions(modules)}
	if f.cudaTargets, err = p.linkedTargets(modules); err != nil {
		return err
	}
	var lists []string // of the objects to register
	if needsNVLink {
		lists, err = p.linkWithNVLink(l, f, len(modules) > 0)
	} else {
		lists, err = p.linkModules(l, f)
	}
	if err != nil {
		return err
	}
	switch form {
	case "cubin":
		return p.copyCubin(f, object)
	case "fatbin":
		p.bundle(f, object)
		return nil
	}
	p.bundle(f, program.temp(".fatbin"))
	p.step(nil, "register images", steps.RegisterFatbinary{NVLink: needsNVLink}, append([]string{program.temp(".fatbin")}, lists...), source)
	p.compileRegistration(source, object)
	return nil
}

// linkModules adds the images of goffload's relocatable code, and returns a manifest.
func (p *planner) linkModules(l *linkPlan, f *fatbinary) ([]string, error) {
	var c pass
	for i, code := range f.codes {
		c = pass{source: f.source, arch: code.Arch, label: f.label(i), isAlike: f.isAlike(i)}
		if err := p.addImages(f, i, c, p.joinBitcode(c, p.gather(l, c, p.Linked.CUDACode))); err != nil {
			return nil, err
		}
	}
	return []string{manifestOf(c)}, nil
}

// linkedTargets returns the GPUs that the command names, or else those that the objects
// were compiled for, as far as every object has code that serves them.
func (p *planner) linkedTargets(modules []bundler.Module) (t cudaTargets, err error) {
	if t, err = p.cudaTargets(); err != nil {
		return t, err
	}
	_, asked, _ := p.Codes(toolchain.BuiltinVersion.Archs())
	t.cpu = asked || slices.ContainsFunc(modules, func(m bundler.Module) bool { return m.CPU })
	if len(t.named) > 0 || len(modules) == 0 {
		return t, nil
	}
	has, codes := map[string][]target.Arch{}, []cmdline.Code{}
	for _, m := range modules {
		archs, err := parseArchs(append([]string{m.Arch}, m.Cubins...))
		if err != nil {
			return t, err
		}
		has[m.Unit], codes = append(has[m.Unit], archs[0]), append(codes, cmdline.Code{Arch: archs[0], PTX: m.PTX, Cubins: archs[1:]})
		t.named = append(t.named, m.Named...)
	}
	slices.Sort(t.named)
	codes = cmdline.MergeCodes(codes)
	t.codes = slices.DeleteFunc(slices.Clone(codes), func(code cmdline.Code) bool {
		for _, archs := range has {
			if !slices.ContainsFunc(archs, func(a target.Arch) bool { return a.Serves(code.Arch) }) {
				return true
			}
		}
		return false
	})
	if len(t.codes) == 0 {
		t.codes = codes[len(codes)-1:] // gathering names an object that lacks it
	}
	toolkit, _ := p.Tools.CUDA() // cudaTargets has seen any error
	for i, code := range t.codes {
		if p.Tools.Clang.Nearest(code.Arch) != code.Arch {
			return t, fmt.Errorf("clang %d cannot link device code for %s; use the clang that compiled it", p.Tools.Clang.Major, code.Arch)
		}
		if toolkit == nil && len(code.Cubins) > 0 {
			p.warn("this link has no ptxas to assemble for %s, so it embeds only PTX; --cuda-path=DIR names a toolkit", strings.Join(names(code.Cubins), ", "))
			t.codes[i].PTX, t.codes[i].Cubins = true, nil
		}
	}
	return t, nil
}

func parseArchs(list []string) (archs []target.Arch, err error) {
	archs = make([]target.Arch, len(list))
	for i, name := range list {
		if archs[i], err = target.ParseArch(name); err != nil {
			return nil, err
		}
	}
	return archs, nil
}

// linkedPtxasOptions returns those of all the objects and of the link, since ptxas sees one module.
func (p *planner) linkedPtxasOptions(modules []bundler.Module) (all ptxasOptions) {
	for _, m := range p.Linked.Modules { // full debug information in any one decides
		all.debug = max(all.debug, m.Debug)
	}
	seen := map[string]bool{}
	for _, m := range append(slices.Clip(modules), bundler.Module{Ptxas: p.For(cmdline.Ptxas, target.Arch{})}) {
		if key := fmt.Sprintf("%q", m.Ptxas); !seen[key] {
			seen[key], all.users = true, append(all.users, m.Ptxas...)
		}
		all.debug = max(all.debug, m.Debug)
	}
	return all
}

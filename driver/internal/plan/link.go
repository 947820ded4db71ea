package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
	"goffload/linker"
)

// A linkPlan is a link being planned.
type linkPlan struct {
	cuda, openMP  bool
	cxx           bool
	hasCompanions bool // goffload's, in place of NVIDIA's
	sources       []*source
	runtimes      steps.ChooseRuntimes

	args  []string // so far, without the output
	needs []string // files from other jobs
	trial string   // the result of a trial link, once one is planned
}

func (p *planner) temp(name string) string { return filepath.Join(p.Scratch, name) }

// startLink finds the runtimes, so that building goffload's overlaps with compiling.
func (p *planner) startLink(sources []*source) (*linkPlan, error) {
	l := &linkPlan{
		sources: sources,
		cuda:    p.hasCUDA || p.AsksForCUDA() || p.NamesRuntime(target.CUDA),
		openMP:  p.Linked.OpenMP || p.OffloadsOpenMP(p.hasCUDA) || p.NamesRuntime(target.OpenMP),
		cxx:     p.CXX || p.hasCUDA || p.NVCC,
	}
	if p.Has("-r", "-lib", "-dlink") { // the final link is yet to come
		return &linkPlan{sources: sources}, nil
	}
	return l, p.findRuntimes(l)
}

func (p *planner) finishLink(l *linkPlan) error {
	var inputs []string
	var args []cmdline.Arg
	rest := l.sources
	for _, a := range p.Args {
		if a.Name == "" {
			a.Words, a.To, rest = []string{rest[0].output}, cmdline.Link, rest[1:]
			inputs = append(inputs, a.Words...)
		}
		if a.Companion() != "" && !l.hasCompanions {
			a.Runtime = target.Plain
		}
		if a.Runtime == target.Plain && a.Reaches(cmdline.Link, target.Arch{}) {
			args = append(args, a)
		}
	}
	if p.NVCC && !p.Has("-r") {
		l.args = append(l.args, inNVCCsOrder(args)...)
	} else {
		for _, a := range args {
			l.args = append(l.args, a.Words...)
		}
	}
	l.needs = append(l.needs, inputs...)
	switch {
	case p.Has("-dlink"):
		return p.linkCUDA(l, cmp.Or(p.Output, p.inOutputDir("a_dlink."+cmp.Or(p.Last("-dlink=").Value, "o"))))
	case p.Has("-lib"):
		p.archive(inputs, cmp.Or(p.Output, p.inOutputDir("a.a")))
		return nil
	}
	if err := p.chooseOpenMPLibrary(l); err != nil {
		return err
	}
	if err := p.addRuntimes(l); err != nil {
		return err
	}

	if p.Linked.Clients && !p.Has("-r") {
		if err := p.addClients(l); err != nil {
			return err
		}
	}

	var registrations []string
	if l.cuda && len(p.linkedModules())+len(p.Linked.ForNVLink) > 0 {
		registrations = append(registrations, p.temp("device_link.o"))
		if err := p.linkCUDA(l, p.temp("device_link.o")); err != nil {
			return err
		}
	}
	if l.openMP {
		registration, err := p.linkOpenMP(l)
		if registrations = append(registrations, registration...); err != nil {
			return err
		}
	}
	output := p.Program()
	// They come first, since the runtime may be an archive.
	argv := slices.Concat(p.mode(l.cxx), registrations, l.args, []string{"-o", output})
	p.command(nil, "link", argv, append(l.needs, registrations...), output).Cleanup = job.RemoveIfStarted
	if path := p.LinkerDepfile(); path != "" {
		p.step(nil, "depfile", steps.DropTemporaries{}, []string{path, output}, path)
	}
	return nil
}

// addRuntimes completes the host's arguments. Which runtime a program gets depends on
// objects that may be yet to be compiled, so a job decides.
func (p *planner) addRuntimes(l *linkPlan) error {
	if l.cuda {
		toolkit, err := p.Tools.CUDA()
		if err == nil && toolkit != nil { // for cuBLAS and the like, as under nvcc
			var placed cudaToolkit
			placed, err = p.placeToolkit(toolkit)
			for _, dir := range placed.libDirs {
				l.args = append(l.args, "-L"+dir)
			}
			l.needs = append(l.needs, placed.needs...)
		}
		if err != nil {
			return err
		}
	}
	if l.openMP {
		libomp, err := p.libompFlags()
		if l.args = slices.Concat(l.args, libomp, linker.OpenMPLinkFlags(p.Last("-fuse-ld=").Value)); err != nil {
			return err
		}
	}
	if len(l.runtimes.ABIs) == 0 && !l.hasCompanions {
		return nil
	}
	l.runtimes.Sources, l.runtimes.Library = l.sourceNames(), p.Has("-shared")
	l.runtimes.Trial = append([]string{p.Tools.Clang.Path, "-Qunused-arguments"}, p.trialArgs(l)...)
	first, last := p.temp("runtime-first.rsp"), p.temp("runtime-last.rsp")
	p.step(nil, "choose the runtime", l.runtimes, p.withoutRuntimes(l, slices.Concat(l.needs, p.Linked.Files)), first, last)
	l.args, l.needs = slices.Concat([]string{"@" + first}, l.args, []string{"@" + last}), append(l.needs, last)
	return nil
}

// withoutRuntimes returns the files once each, less the libraries that a runtime replaces.
func (*planner) withoutRuntimes(l *linkPlan, files []string) []string {
	seen := map[string]bool{}
	for _, s := range l.sources {
		seen[s.Path] = seen[s.Path] || s.Runtime != target.Plain
	}
	return slices.DeleteFunc(files, func(file string) (repeat bool) {
		repeat, seen[file] = seen[file], true
		return repeat
	})
}

func (l *linkPlan) sourceNames() map[string]string {
	names := map[string]string{}
	for _, s := range l.sources {
		if s.Source {
			names[s.output] = s.Path
		}
	}
	return names
}

// trialArgs are for a link that shows which members of archives the program needs.
// Only the linker knows that.
func (p *planner) trialArgs(l *linkPlan) []string {
	args := slices.DeleteFunc(slices.Clone(l.args), func(word string) bool { return word == "-v" })
	return slices.Concat(p.mode(l.cxx), args, []string{"-Wl,--unresolved-symbols=ignore-all"})
}

// gather adds the job that chooses a language's device code for a pass over the whole
// program, and returns the response file that lists that code.
func (p *planner) gather(l *linkPlan, c pass, code Relocatable) string {
	step := steps.Gather{Language: c.source.Language, Arch: c.arch, Sources: l.sourceNames(), Bare: map[string]bool{}, Covered: p.Linked.Covered}
	var files []string
	for _, s := range l.sources {
		if code, made := s.deviceCode[c.arch]; made && s.Language == step.Language { // then it need not wait for the other passes
			files, step.Bare[code], step.Sources[code] = append(files, code), true, s.Path
		} else if s.Language == step.Language {
			files = append(files, s.output)
		}
	}
	// -dlink knows too little of the program, and takes every member.
	if files, step.Trial = append(files, code.Files...), code.InArchive && !p.Has("-dlink"); step.Trial {
		if l.trial == "" {
			l.trial = p.temp("trial")
			p.command(nil, "choose archive members", append(p.trialArgs(l), "-o", l.trial), l.needs, l.trial)
		}
		files = append(files, l.trial)
	}
	p.step(nil, "gather device code", step, files, c.temp(".list"), manifestOf(c)).Target = c.target()
	return c.temp(".list")
}

func manifestOf(c pass) string { return c.temp(".json") }

// wholeProgram returns what stands for the device code of the link.
func (p *planner) wholeProgram(language target.Language) *source {
	return &source{Input: cmdline.Input{Language: language}, prefix: p.temp("linked-" + language.String()), linked: true}
}

// joinBitcode links the bitcode in a list, and returns the IR.
func (p *planner) joinBitcode(c pass, list string) string {
	first, needs := os.DevNull, []string{list}
	if c.runtime != nil {
		first, needs = p.headers.path(openMPRootsFile), append(needs, p.headers.files...)
	}
	args := append(p.codegenFlags(c), "@"+list, "-Wno-linker-warnings",
		"-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-x", "ir", first, "-o", c.temp(".ll"))
	p.command(nil, "link device code", args, needs, c.temp(".ll")).Target = c.target()
	return c.temp(".ll")
}

// compileRegistration compiles the C that puts linked images in the program.
func (p *planner) compileRegistration(source, object string) *job.Job {
	args := append(p.For(cmdline.Helper, target.Arch{}), "-w", "-fPIC", "-fcf-protection", "-c", source, "-o", object)
	return p.command(nil, "compile the registration", args, []string{source}, object)
}

// archive does what nvcc's -lib does. ar would add to an old archive, so it writes a new one.
func (p *planner) archive(objects []string, output string) {
	fresh := p.temp("archive.a")
	p.step(nil, "start the archive", steps.EmptyArchive{}, nil, fresh) // a plan may be run twice
	p.command(nil, "archive", nil, append(slices.Clip(objects), fresh), fresh).Argv = append([]string{"ar", "qcsD", fresh}, objects...)
	p.step(nil, "copy", steps.Concatenate{}, []string{fresh}, output)
}

package plan

import (
	"path/filepath"
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

// optimizesAtLink reports whether host passes leave code generation to the link.
func (p *planner) optimizesAtLink() bool {
	return p.Last("-flto", "-fno-lto").Name == "-flto" && !p.WritesBesideOutput()
}

// staysIR reports whether device code goes into a host pass's IR, and not into its object.
func (p *planner) staysIR() bool {
	return p.Goal == cmdline.Assembly || p.Has("-emit-llvm") || p.optimizesAtLink()
}

// hostObject returns where a host pass writes the object that device code is then
// embedded in.
func (p *planner) hostObject(s *source) string {
	if p.WritesBesideOutput() && !p.staysIR() && s.output != steps.Stdout && s.output != "/dev/null" {
		return s.output
	}
	return s.temp(".host.o")
}

// splitsHost reports whether a CUDA host pass leaves optimization to another job, which the cache
// can answer after an edit to a kernel. A launcher could not take that job.
func (p *planner) splitsHost(host pass) bool {
	spoils := func(a cmdline.Arg) bool { return a.Reaches(host.kind(), host.arch) && !a.Is(cmdline.SurvivesBitcode) }
	return p.Optimized(host.kind(), host.arch) && p.Launcher == nil && !p.reachesOutside && !slices.ContainsFunc(p.Args, spoils)
}

// generateForHost optimizes a host pass's bitcode, and writes its object.
func (p *planner) generateForHost(host pass, module string) {
	object := p.hostObject(host.source)
	var fromSource *job.Job
	if !p.reachesOutside { // as -v does, which always prints
		p.runPass(host, object, "-c")
		fromSource = p.takeBack()
	}
	p.generateFrom(host, module, object, fromSource, "-c")
}

// generateEdited adds the job that makes a pass's output from its edited IR. flags are goffload's own.
// The pass itself runs again only for its messages.
func (p *planner) generateEdited(c pass, module, output string, flags []string, action ...string) *job.Job {
	p.runPass(c, c.temp(".unnamed.o"), action...)
	return p.generateFrom(c, module, output, p.takeBack(), slices.Concat(flags, action)...)
}

// generateFrom adds the job that compiles a pass's IR with the user's options for that pass.
func (p *planner) generateFrom(c pass, module, output string, fromSource *job.Job, flags ...string) *job.Job {
	args := slices.Concat(p.For(c.kind(), c.arch), flags, []string{"-o", output, module})
	j := p.repeatable(p.command(c.source, "generate code", args, []string{module}, output), c.source)
	j.Target, j.FromSource = c.target(), fromSource
	return j
}

// canEditIR reports whether a pass may stop at IR, to be edited before code is generated. The other outputs need clang
// to go from the source to the end.
func (p *planner) canEditIR() bool {
	return !p.staysIR() && !p.WritesBesideOutput() && !p.reachesOutside
}

// renamesModule reports whether a relocatable host pass stops at IR, so that its names can lose clang's digest of the source's
// path. That is worth it only where nothing else keeps another checkout from having the same object.
func (p *planner) renamesModule(s *source) bool {
	return p.Relocatable() && filepath.IsAbs(s.Path) && p.canEditIR() &&
		len(cmdline.PathUsesOf(p.For(target.CUDAHost, target.Arch{})).FileMaps()) > 0
}

// embed writes a source's output, with a step that takes the host's object and then the inputs.
//
// If the host is to stay IR, the step gets an object that was made quickly from that IR.
// It has the same checks that way, and the IR then takes its device code from the object.
func (p *planner) embed(host pass, step job.Step, inputs []string, edit steps.EditHostIR) {
	s, object := host.source, p.hostObject(host.source)
	if !p.staysIR() {
		p.step(s, "embed", step, append([]string{object}, inputs...), s.output)
		return
	}
	module, whole, edited := host.temp(".ll"), s.temp(".whole.o"), s.temp(".whole.ll")
	args := append(p.For(cmdline.Helper, target.Arch{}), "-w", "-O0", "-fPIC", "-c", module, "-o", object)
	p.command(s, "generate code", args, []string{module}, object)
	p.step(s, "embed", step, append([]string{object}, inputs...), whole)

	edit.Containers = p.Goal == cmdline.Assembly || p.Has("-emit-llvm")
	p.step(s, "embed in the IR", edit, []string{module, whole, object}, edited)
	output := s.output
	if !edit.Containers {
		output = s.temp(".whole.bc")
	}
	args = slices.Concat(p.For(p.takes(host), target.Arch{}), p.action(), []string{edited, "-o", output})
	p.command(s, "generate code", args, []string{edited}, fileOutputs(output)...).Target = host.target()
	if !edit.Containers {
		p.step(s, "embed the object", steps.EmbedObject{}, []string{output, whole}, s.output)
	}
}

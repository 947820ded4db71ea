// Package plan turns a request into a graph of jobs. It runs nothing and writes
// nothing, so -###, the tests and the runner all see the same graph.
package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// An Environment is what a plan depends on besides the command line.
type Environment struct {
	Tools   *toolchain.Set
	Scratch string // a folder for the files between jobs
	Colour  bool   // stderr shows colours
	// IncludePath is CPATH, which clang reads by itself except for OpenCL.
	IncludePath []string
	// Linked is what a link's objects and archives hold.
	Linked Contents
}

type planner struct {
	*cmdline.Request
	Environment
	graph     job.Graph
	installed map[string]bool
	hasCUDA   bool
	headers   headerFolder
	hosts     map[string]toolchain.Host // by language
}

// A source is one input on its way to an output.
type source struct {
	cmdline.Input
	prefix   string // of its temporary files
	output   string
	depfiles []string
	linked   bool // it stands for the device code of a whole link
}

func (s *source) temp(suffix string) string { return s.prefix + suffix }

func newPlanner(r *cmdline.Request, env Environment) *planner {
	return &planner{
		Request: r, Environment: env, installed: map[string]bool{}, hosts: map[string]toolchain.Host{},
		hasCUDA: env.Linked.CUDA || slices.ContainsFunc(r.Inputs(), func(in cmdline.Input) bool { return in.Language == target.CUDA }),
	}
}

// Build returns the jobs for a request that has something to offload.
func Build(r *cmdline.Request, env Environment) (job.Graph, error) {
	inputs := r.Inputs()
	p := newPlanner(r, env)
	if err := p.check(inputs); err != nil {
		return nil, err
	}

	sources := make([]*source, len(inputs))
	for i, in := range inputs {
		sources[i] = &source{Input: in, prefix: filepath.Join(p.Scratch, fmt.Sprintf("%d-%s", i+1, stem(in.Path))), output: in.Path}
		if in.Source {
			sources[i].output = p.outputOf(sources[i])
		}
	}
	var link *linkPlan
	if p.Goal == cmdline.Linked {
		var err error
		if link, err = p.startLink(); err != nil {
			return nil, err
		}
	}
	for _, s := range sources {
		if err := p.compile(s); err != nil {
			return nil, err
		}
	}
	p.mergeDepfiles(sources)
	if link != nil {
		if err := p.finishLink(link, sources); err != nil {
			return nil, err
		}
	}
	return p.graph, p.checkOutputs(inputs)
}

func (p *planner) compile(s *source) error {
	switch {
	case !s.Source:
		return nil
	case s.Language == target.CUDA:
		return p.cuda(s)
	case s.Language == target.OpenMP:
		return p.openMP(s)
	case s.Language == target.OpenCL:
		return p.openCL(s)
	}
	return p.plain(s)
}

// plain compiles a source with nothing to offload. Beside CUDA it can call the
// runtime API, as it could under nvcc.
func (p *planner) plain(s *source) error {
	c := pass{source: s}
	if p.hasCUDA || p.Last("--cuda-path=").Value == toolchain.BuiltinCUDA {
		toolkit, err := p.cudaToolkit()
		if err != nil {
			return err
		}
		c.flags, c.needs = []string{"-idirafter", toolkit.include}, p.headers.files
	}
	p.finalPasses(s, c)
	return nil
}

func (p *planner) check(inputs []cmdline.Input) error {
	if a := p.Last("unsupported"); a.Name != "" {
		return fmt.Errorf("%s is not supported in a command that offloads; remove it", strings.Join(a.Words, " "))
	}
	triple := p.Last("--target=").Value
	if p.Has("-m32") || triple != "" && (!strings.HasPrefix(triple, "x86_64") || !strings.Contains(triple, "linux")) {
		return errors.New("goffload offloads only from 64-bit x86 Linux; remove --target or -m32")
	}
	sources := 0
	for _, in := range inputs {
		if in.Source {
			sources++
		}
		if in.Path == "-" {
			return errors.New("standard input cannot be a source in a command that offloads; put it in a file")
		}
	}
	if p.Output != "" && sources > 1 && p.Goal != cmdline.Linked && p.Goal != cmdline.Checked {
		return errors.New("cannot specify -o when generating multiple output files")
	}
	if p.Goal == cmdline.Linked && p.Has("-emit-llvm") {
		return errors.New("-emit-llvm cannot be used when linking")
	}
	return nil
}

// checkOutputs refuses a plan that would overwrite an input, or one result with another.
func (p *planner) checkOutputs(inputs []cmdline.Input) error {
	owners := map[string]string{}
	for _, in := range inputs {
		owners[filepath.Clean(in.Path)] = ""
	}
	for _, j := range p.graph {
		for _, output := range j.Outputs {
			owner, taken := owners[filepath.Clean(output)]
			switch {
			case output == steps.Stdout || strings.HasPrefix(output, "/dev/"):
			case taken && owner == "":
				return fmt.Errorf("%s is both an input and an output; choose another name with -o", output)
			case taken && owner != j.Source && j.Source != "":
				return fmt.Errorf("%s and %s would both write %s; compile them separately with -o", owner, j.Source, output)
			case j.Source != "":
				owners[filepath.Clean(output)] = j.Source
			}
		}
	}
	return nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (p *planner) outputOf(s *source) string {
	switch {
	case p.Goal == cmdline.Linked:
		return s.temp(".o")
	case p.Goal == cmdline.Dependencies && p.Has("-MF"):
		return p.Last("-MF").Value
	case p.Output != "":
		return p.Output
	case p.Goal < cmdline.Assembly:
		return steps.Stdout
	}
	extensions := map[cmdline.Goal][2]string{cmdline.Assembly: {".s", ".ll"}, cmdline.Object: {".o", ".bc"}}[p.Goal]
	if p.Has("-emit-llvm") {
		return stem(s.Path) + extensions[1]
	}
	return stem(s.Path) + extensions[0]
}

// mergeDepfiles writes what -MD or -M asks for, with the headers of every pass.
func (p *planner) mergeDepfiles(sources []*source) {
	merges := map[string]int{} // by path: a link with -o has one for all its sources
	for _, s := range sources {
		if len(s.depfiles) == 0 {
			continue
		}
		path, object := stem(s.Path)+".d", stem(s.Path)+".o"
		if p.Output != "" && p.Goal >= cmdline.Assembly {
			path, object = strings.TrimSuffix(p.Output, filepath.Ext(p.Output))+".d", p.Output
		}
		if p.Goal == cmdline.Dependencies {
			path = s.output
		} else if p.Has("-MF") {
			path = p.Last("-MF").Value
		}
		if i, ok := merges[path]; ok && path != steps.Stdout {
			p.graph[i].Inputs = append(p.graph[i].Inputs, s.depfiles...)
			continue
		}
		step := steps.MergeDepfiles{Phony: p.Has("-MP")}
		for _, a := range p.All("-MT", "-MQ") {
			if a.Name == "-MQ" {
				a.Value = depfile.Escape(a.Value)
			}
			step.Targets = append(step.Targets, a.Value)
		}
		if step.Targets == nil {
			step.Targets = []string{depfile.Escape(object)}
		}
		merges[path] = len(p.graph)
		p.step(s, "depfile", step, s.depfiles, path)
	}
}

// step adds a job that runs inside goffload. s is nil for a part of the link.
func (p *planner) step(s *source, name string, step job.Step, inputs []string, outputs ...string) *job.Job {
	return p.add(s, job.Job{Name: name, Step: step, Inputs: inputs, Outputs: outputs})
}

// command adds a job that runs clang.
func (p *planner) command(s *source, name string, args, inputs []string, outputs ...string) *job.Job {
	argv := []string{p.Tools.Clang.Path, "-Qunused-arguments"}
	if p.Colour {
		argv = append(argv, "-fcolor-diagnostics")
	}
	return p.add(s, job.Job{Name: name, Argv: append(argv, args...), Inputs: inputs, Outputs: outputs})
}

// add returns the job in the graph, which is valid until the next is added.
func (p *planner) add(s *source, j job.Job) *job.Job {
	if s != nil {
		j.Source = s.Path
	}
	p.graph = append(p.graph, j)
	return &p.graph[len(p.graph)-1]
}

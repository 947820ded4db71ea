// Package plan turns a request into a graph of jobs. It runs no job and writes
// no output, so -###, the tests and the runner all see the same graph.
package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// An Environment is what a plan depends on besides the command line.
type Environment struct {
	Tools   *toolchain.Set
	Scratch string // a folder for the files between jobs
	Dir     string // the working folder
	Stdin   string // a file with what was on standard input, if that is a source
	Colour  bool   // stderr shows colours
	// IncludePath is CPATH, which clang reads by itself except for OpenCL.
	IncludePath []string
	// ExtraFlags are those that came from the environment.
	ExtraFlags []string
	// Linked is what a link's objects and archives hold.
	Linked Contents
	// GCC is the host compiler that nvcc would run, if the command is for nvcc and there is one.
	GCC *toolchain.GCC
	// Notes, if set, spare the plan what an earlier one has worked out.
	Notes Notes
}

// Notes keep texts for as long as goffload stays the same.
type Notes interface {
	Note(topic, text string)
	Noted(topic string) string
}

type planner struct {
	*cmdline.Request
	Environment
	graph          job.Graph
	installed      map[string]bool
	hasCUDA        bool
	reachesOutside bool
	headers        headerFolder
	runtime        runtimeFolder
	libgomp        libgomp
	hosts          map[string]toolchain.Host // by language
	modules        []bundler.Module          // the relocatable CUDA that this command compiles
	symbols        map[string]string         // the OpenCL source that has each
	warned         map[string]bool
}

// A source is one input on its way to an output.
type source struct {
	cmdline.Input
	prefix   string // of its temporary files
	output   string
	depfiles []string
	linked   bool // it stands for the device code of a whole link

	deviceCode map[target.Arch]string // what OpenMP's device passes write
}

func (s *source) temp(suffix string) string { return s.prefix + suffix }

func newPlanner(r *cmdline.Request, env Environment) *planner {
	return &planner{
		Request: r, Environment: env, installed: map[string]bool{}, hosts: map[string]toolchain.Host{}, warned: map[string]bool{},
		symbols: map[string]string{}, reachesOutside: r.ReachesOutside(),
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

	if p.usesLibgomp() && slices.ContainsFunc(inputs, func(in cmdline.Input) bool { return in.Source }) {
		if err := p.installLibgomp(); err != nil {
			return nil, err
		}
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
		if link, err = p.startLink(sources); err != nil {
			return nil, err
		}
	}
	for _, s := range sources {
		if err := p.compile(s); err != nil {
			return nil, err
		}
		p.shareCriticalLocks(s)
	}
	p.mergeDepfiles(sources)
	p.describeCommands(sources)
	if link != nil {
		if err := p.finishLink(link); err != nil {
			return nil, err
		}
	}
	if p.NativeIsCPU {
		p.warn("this machine has no GPU that 'native' could stand for, so it stands for the CPU")
	}
	return p.graph, p.checkOutputs(inputs)
}

func (p *planner) compile(s *source) error {
	switch {
	case !s.Source:
		return nil
	case s.IsDeviceCode():
		return p.deviceCode(s)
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
	if err := p.installHeaders(); err != nil {
		return err
	}
	c := pass{source: s}
	if p.hasCUDA || p.AsksForCUDA() {
		toolkit, err := p.cudaToolkit()
		if err != nil {
			return err
		}
		for _, dir := range toolkit.includes {
			c.flags = append(c.flags, "-idirafter", dir)
		}
		if c.needs = toolkit.needs; p.perThreadStream() {
			c.flags = append(c.flags, perThreadStreamMacro)
		}
	}
	p.finalPasses(s, c)
	if s.IsCFamily() {
		p.keepTemps([]pass{c})
	}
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
	if p.HasCrossCompiler() {
		return fmt.Errorf("goffload offloads only from 64-bit x86 Linux, and -ccbin %s asks for another host; use nvcc", p.Last("-ccbin=").Value)
	}
	if stream := p.Last("-fgpu-default-stream="); stream.Name != "" && stream.Value != "legacy" && !p.perThreadStream() {
		return fmt.Errorf("%s: expected legacy or per-thread", stream.Words[0])
	}
	sources := 0
	for _, in := range inputs {
		if in.Source {
			sources++
		}
		if in.Path == "-" && !in.Source {
			return errors.New("-x is required when input is from standard input")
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

// step adds a job that runs inside goffload. s is nil for a part of the link.
func (p *planner) step(s *source, name string, step job.Step, inputs []string, outputs ...string) *job.Job {
	return p.add(s, job.Job{Name: name, Step: step, Inputs: inputs, Outputs: outputs})
}

// warn adds a job that prints a warning, once.
func (p *planner) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !p.warned[text] && !p.Has("-w") {
		p.warned[text] = true
		p.step(nil, "warn", steps.Warn{Text: text}, nil)
	}
}

// command adds a job that runs clang.
func (p *planner) command(s *source, name string, args, inputs []string, outputs ...string) *job.Job {
	argv := slices.Concat([]string{p.Tools.Clang.Path}, p.clangFlags(), args)
	return p.add(s, job.Job{Name: name, Argv: argv, Inputs: inputs, Outputs: outputs})
}

// clangFlags are those that every run of clang begins with.
func (p *planner) clangFlags() []string {
	if p.Colour {
		return []string{"-Qunused-arguments", "-fcolor-diagnostics"}
	}
	return []string{"-Qunused-arguments"}
}

// add returns the job in the graph, which is valid until the next is added.
func (p *planner) add(s *source, j job.Job) *job.Job {
	if s != nil {
		j.Source = s.Path
	}
	p.graph = append(p.graph, j)
	return &p.graph[len(p.graph)-1]
}

// takeBack removes the last job from the graph, and returns it.
func (p *planner) takeBack() *job.Job {
	last := p.graph[len(p.graph)-1]
	p.graph = p.graph[:len(p.graph)-1]
	return &last
}

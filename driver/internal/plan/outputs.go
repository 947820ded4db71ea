package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// fileOutputs returns what a job lists for the value of its -o.
func fileOutputs(output string) []string {
	if output == "" || output == steps.Stdout {
		return nil
	}
	return []string{output}
}

// inOutputDir places a file that the user has not named.
func (p *planner) inOutputDir(name string) string { return filepath.Join(p.Last("-odir=").Value, name) }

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
	return p.inOutputDir(stem(s.Path) + p.extension())
}

func (p *planner) extension() string {
	if nvcc := p.Last("-ptx", "-cubin", "-fatbin").Name; nvcc != "" {
		return "." + nvcc[1:]
	}
	extensions := map[cmdline.Goal][2]string{cmdline.Assembly: {".s", ".ll"}, cmdline.Object: {".o", ".bc"}}[p.Goal]
	if p.Has("-emit-llvm") {
		return extensions[1]
	}
	return extensions[0]
}

// clangName is what clang calls the files of a pass, short of their extension.
func (c pass) clangName() string {
	name, triple := stem(c.source.Path), c.arch.Family.Triple()
	switch language := strings.ToLower(c.source.Language.String()); {
	case c.source.Language == target.Plain:
		return name
	case c.arch == target.Arch{}:
		return name + "-host-" + triple
	case !c.arch.IsGPU():
		return name + "-" + language + "-" + triple
	default:
		return name + "-" + language + "-" + triple + "-" + c.arch.Name
	}
}

// deviceOutput returns where a pass goes under --offload-device-only.
func (p *planner) deviceOutput(c pass) string {
	if p.Output != "" || p.Has("-ptx", "-cubin") {
		return c.source.output
	}
	return p.inOutputDir(c.clangName() + p.extension())
}

func (p *planner) checkDeviceOnly(passes int) error {
	if passes > 1 && (p.Output != "" || p.Has("-ptx", "-cubin")) {
		return errors.New("cannot write the code for several architectures to one file; name one, or use -fatbin")
	}
	return nil
}

// keepTemps does what -save-temps asks for, once the passes' jobs have been added.
func (p *planner) keepTemps(passes []pass) {
	if !p.Has("-save-temps") || p.Goal < cmdline.Assembly {
		return
	}
	dir := p.Last("-keep-dir=").Value
	if p.Last("-save-temps").Value == "=obj" {
		dir = filepath.Dir(p.Output)
	}
	made := map[string]bool{}
	for _, j := range p.graph {
		for _, output := range j.Outputs {
			made[filepath.Clean(output)] = true
		}
	}
	for _, c := range passes {
		s := c.source
		name := func(extension string) string { return filepath.Join(dir, c.clangName()+extension) }
		keep := func(temp, kept string) {
			if made[temp] && !made[kept] {
				made[kept] = true
				p.step(s, "keep", steps.Concatenate{}, []string{temp}, kept)
			}
		}
		run := func(extension string, action ...string) {
			if !made[name(extension)] {
				p.runPass(c.with("-w"), name(extension), action...)
			}
		}
		run(p.preprocessedExtension(s), "-E")
		if c.kind().Has(target.HostPasses) {
			run(".bc", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes")
			run(".s", "-S")
		}
		keep(c.temp(".ll"), name(".ll"))
		keep(c.temp(".ptx"), name(".s"))
		if c.arch != (target.Arch{}) {
			keep(c.temp(".cubin"), name(".o"))
			keep(c.temp(".o"), name(map[bool]string{true: ".bc", false: ".o"}[c.arch.IsGPU()]))
		}
		keep(s.temp(".fatbin"), filepath.Join(dir, filepath.Base(s.Path)+"-cuda-"+target.NVPTX.Triple()+".fatbin"))
		keep(s.temp(".cpu.ll"), filepath.Join(dir, stem(s.Path)+"-cuda-cpu.ll"))
	}
}

func (p *planner) preprocessedExtension(s *source) string {
	switch {
	case s.Language == target.CUDA:
		return ".cui"
	case s.Language == target.OpenCL:
		return ".cli"
	case s.IsC() && !p.CXX:
		return ".i"
	}
	return ".ii"
}

// describeCommands writes what -MJ asks for: each source's own command, not those of its passes.
func (p *planner) describeCommands(sources []*source) {
	var text []byte
	for _, s := range sources {
		if !s.Source {
			continue
		}
		arguments := append([]string{p.Tools.Self}, p.mode(p.CXX)...)
		for _, a := range p.Args {
			if a.Name == "" && a.Value == s.Path || a.Name != "" && a.Name != "-o" && !strings.HasPrefix(a.Name, "-M") {
				arguments = append(arguments, a.Typed...)
			}
		}
		output := s.output
		if p.Goal == cmdline.Linked {
			output, arguments = stem(s.Path)+".o", append(arguments, "-c")
		}
		arguments = append(arguments, "-o", output)
		entry, _ := json.Marshal(map[string]any{"directory": p.Dir, "file": s.Path, "output": output, "arguments": arguments}) // of strings
		text = append(append(text, entry...), ",\n"...)
	}
	if p.Has("-MJ") && text != nil {
		p.step(nil, "describe the commands", steps.Concatenate{End: string(text)}, nil, p.Last("-MJ").Value)
	}
}

// mergeDepfiles writes what -MD or -M asks for, with the headers of every pass.
func (p *planner) mergeDepfiles(sources []*source) {
	merges := map[string]int{} // by path: a link with -o has one for all its sources
	for _, s := range sources {
		if len(s.depfiles) == 0 {
			continue
		}
		path, object := p.inOutputDir(stem(s.Path)+".d"), p.inOutputDir(stem(s.Path)+".o")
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
		step := steps.MergeDepfiles{Phony: p.Has("-MP"), Except: depfile.Escape(p.Stdin)}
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

package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/bundler/fatbin"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
	"goffload/ptx/compile"
)

// lowering returns what the build's options ask of a CPU image.
func (p *planner) lowering(c pass, debug bundler.Debug) compile.Options {
	o := compile.Options{Lines: debug != bundler.NoDebug, AddressSanitizer: p.Sanitizes("address")}
	o.Vectors = (c.source.linked || p.Optimized(c.kind(), c.arch)) && debug != bundler.FullDebug && !o.AddressSanitizer
	return o
}

// cpuImage lowers a pass's PTX, and returns the image.
func (p *planner) cpuImage(c pass, ptx string, o compile.Options) (image string, err error) {
	clang := p.Tools.Clang.Path
	step := steps.Install{
		Files:    map[string][]byte{"support.c": compile.Support()},
		Commands: [][]string{slices.Concat([]string{clang}, compile.SupportFlags, []string{"-c", "support.c"})},
	}
	_, support, err := p.install("cpu-support", step, []any{step.Commands, toolchain.Stamp([]string{clang})}, "support.o")
	if err != nil {
		return "", err
	}
	s := c.source
	lowered, image := s.temp(".cpu.ll"), s.temp(".cpu.so")
	p.repeatable(p.step(s, "lower PTX", steps.Lower(o), []string{ptx}, lowered), s).Target = c.target()
	args := slices.Concat(p.For(cmdline.CPUImage, target.CPUDevice), o.Flags(), []string{lowered, support[0], "-lm", "-o", image})
	whole := p.repeatable(p.command(s, "compile the CPU image", args, []string{lowered, support[0]}, image), s)
	whole.Divides = "in parts if it is large"
	whole.Divide = inParts(*whole, filepath.Join(p.Scratch, strings.TrimSuffix(filepath.Base(lowered), ".ll")))
	return image, nil
}

// inParts plans a compile for each part of a large image, and their link.
func inParts(whole job.Job, prefix string) func() (job.Graph, error) {
	at := slices.Index(whole.Argv, whole.Inputs[0])
	return func() (g job.Graph, err error) {
		parts, err := steps.SaveParts(whole.Inputs[0], prefix)
		if parts == nil {
			return nil, err
		}
		link := whole
		link.Name, link.Inputs = "link the CPU image", nil
		for i, part := range parts {
			each, object := whole, strings.TrimSuffix(part, ".ll")+".o"
			each.Name, each.Inputs, each.Outputs = fmt.Sprintf("compile part %d of the CPU image", i+1), []string{part}, []string{object}
			each.Argv = slices.Concat(whole.Argv[:at], []string{"-c", part, "-o", object})
			g, link.Inputs = append(g, each), append(link.Inputs, object)
		}
		link.Argv = slices.Concat(whole.Argv[:at], link.Inputs, whole.Argv[at+1:])
		link.Inputs = append(link.Inputs, whole.Inputs[1:]...)
		return append(g, link), nil
	}
}

// Lower returns jobs that print a fatbinary with the CPU image of finished PTX, or else the dump that is asked for.
func Lower(r *cmdline.Request, env Environment, ptx string, arch target.Arch, o compile.Options) (job.Graph, error) {
	p := newPlanner(r, env)
	program := p.wholeProgram(target.CUDA)
	if o.Dump != "" {
		p.step(program, "lower PTX", steps.Lower(o), []string{ptx}, steps.Stdout)
		return p.graph, nil
	}
	image, err := p.cpuImage(pass{source: program, arch: arch}, ptx, o)
	p.step(program, "bundle", steps.Fatbinary{Parts: []steps.Part{{Kind: fatbin.Goffload, Arch: arch, FirstABI: o.FirstABI}}}, []string{image}, steps.Stdout)
	return p.graph, err
}

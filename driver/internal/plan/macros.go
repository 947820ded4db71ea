package plan

import (
	"errors"
	"path/filepath"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/internal/target"
)

// A MacroDump is a file with the macros that one pass starts with.
type MacroDump struct {
	target.Pass
	Path string
}

// Macros returns jobs that print the macros of each pass over the request's one
// input, which is empty. The host's come first.
func Macros(r *cmdline.Request, env Environment) (job.Graph, []MacroDump, error) {
	p := newPlanner(r, env)
	s := &source{Input: r.Inputs()[0], prefix: filepath.Join(env.Scratch, "macros")}
	host, devices, err := p.passes(s)
	if err != nil {
		return nil, nil, err
	}
	if len(devices) == 0 {
		return nil, nil, errors.New("these options have no device pass; add --offload-arch, and -fopenmp for C and C++")
	}
	var dumps []MacroDump
	for _, c := range append([]pass{host}, devices...) {
		dumps = append(dumps, MacroDump{target.Pass{Language: c.source.Language, Arch: c.arch}, c.temp(".txt")})
		p.runPass(c, c.temp(".txt"), "-E", "-dM")
	}
	return p.graph, dumps, nil
}

// passes returns a source's passes without the headers that they force in, whose
// macros are not the compiler's.
func (p *planner) passes(s *source) (host pass, devices []pass, err error) {
	switch s.Language {
	case target.CUDA:
		targets, err := p.cudaTargets()
		if err == nil {
			err = p.installHeaders()
		}
		if err == nil {
			flags := []string{"-nocudainc", "-nocudalib", "-D__CUDACC__", "--cuda-path=" + p.headers.dir}
			host, devices = p.cudaPasses(s, targets, cudaToolkit{flags: flags, needs: p.headers.files})
		}
		return host, devices, err
	case target.OpenMP:
		archs, err := p.openMPArchs()
		if err != nil {
			return host, nil, err
		}
		return p.openMPPasses(s, archs)
	case target.OpenCL:
		archs, err := p.openCLArchs()
		for _, arch := range archs {
			devices = append(devices, pass{source: s, arch: arch, flags: append(gpuFlags(arch), "-cl-no-stdinc")})
		}
		return pass{source: &source{Input: cmdline.Input{Path: s.Path, Type: "c"}, prefix: s.prefix}}, devices, err
	}
	return host, nil, nil
}

package plan

import (
	"path/filepath"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/runtime"
)

// addClients links the ABIs of MLIR and Polly. They come last, in an archive, so that
// a library which the user names for them wins.
func (p *planner) addClients(l *linkPlan) error {
	if p.Has("-static") {
		return errStatic
	}
	r, err := p.installRuntime()
	if err != nil {
		return err
	}
	for _, prefix := range runtime.ClientPrefixes { // for a JIT's dlsym
		l.args = append(l.args, "-Wl,--export-dynamic-symbol="+prefix+"*")
	}
	l.args = append(l.args, r.path(runtime.Clients), r.linker, "-ldl", "-lpthread")
	l.needs = append(l.needs, r.needs...)
	return nil
}

// Library returns the jobs that install those ABIs as a shared library, and its path.
// It has no soname, so a program that links it needs no rpath.
func Library(request *cmdline.Request, env Environment) (job.Graph, string, error) {
	const name = "libgoffload_runtime.so"
	p := newPlanner(request, env)
	r, err := p.installRuntime()
	if err != nil {
		return nil, "", err
	}
	link := []string{p.Tools.Clang.Path, "-shared", "-Wl,--whole-archive", r.path(runtime.Clients), r.linker, "-Wl,--no-whole-archive", "-ldl", "-lpthread", "-o", name}
	dir, _, err := p.install("library", steps.Install{Commands: [][]string{link}, Needs: r.needs}, r.needs, name)
	return p.graph, filepath.Join(dir, name), err
}

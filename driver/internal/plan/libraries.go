package plan

import (
	"path/filepath"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/runtime"
	"goffload/runtime/api"
)

// Library returns the jobs that install the ABIs of MLIR and Polly as a shared library, and its path.
// It has no soname, so a program that links it needs no rpath.
func Library(request *cmdline.Request, env Environment) (job.Graph, string, error) {
	const name = "libgoffload_runtime.so"
	p := newPlanner(request, env)
	dir, err := p.installShared(name, []string{runtime.Clients})
	return p.graph, filepath.Join(dir, name), err
}

// Libcuda returns the jobs that install the CPU device under the name of NVIDIA's driver, and its folder.
func Libcuda(request *cmdline.Request, env Environment) (job.Graph, string, error) {
	p := newPlanner(request, env)
	objects := []string{runtime.Loader, runtime.Companion(api.Driver.Name)}
	dir, err := p.installShared(api.DriverFile, objects, "-Wl,-soname,"+api.DriverFile, "-Wl,--defsym="+api.StandInMark+"=cuInit")
	return p.graph, dir, err
}

// installShared links some of the runtime's files, whole, into a shared library.
func (p *planner) installShared(name string, files []string, flags ...string) (dir string, err error) {
	r, err := p.installRuntime()
	if err != nil {
		return "", err
	}
	link := append([]string{p.Tools.Clang.Path, "-shared", "-o", name}, flags...)
	link = append(link, "-Wl,--whole-archive")
	for _, file := range files {
		link = append(link, r.path(file))
	}
	link = append(link, r.linker, "-Wl,--no-whole-archive", "-ldl", "-lpthread")
	dir, _, err = p.install("library", steps.Install{Commands: [][]string{link}, Needs: r.needs}, link, name)
	return dir, err
}

package plan

import (
	"cmp"
	"maps"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/forkserver"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
	"goffload/linker"
	"goffload/runtime"
)

// install adds, once, the job that puts a folder in the store, and returns the
// paths of the named files in it. The folder's name covers the step's files and
// the key.
func (p *planner) install(kind string, step steps.Install, key any, files ...string) (dir string, paths []string, err error) {
	store, err := p.Tools.Store()
	if err != nil {
		return "", nil, err
	}
	name := kind + "-" + steps.Digest(step.Files, key)
	prebuilt := p.Tools.Prebuilt(name)
	step.Dir, step.Prebuilt = cmp.Or(prebuilt, filepath.Join(store, name)), prebuilt != ""
	for _, file := range files {
		paths = append(paths, filepath.Join(step.Dir, file))
	}
	if !p.installed[step.Dir] {
		p.installed[step.Dir] = true
		p.step(nil, "install "+kind, step, step.Needs, paths...).Cleanup = job.RemoveNever
	}
	return step.Dir, paths, nil
}

// A generator gives files that depend on nothing but goffload and its topic.
type generator struct {
	topic    string
	generate func() (map[string][]byte, error)
}

func generatorOf(topic string, files func() map[string][]byte) generator {
	return generator{topic, func() (map[string][]byte, error) { return files(), nil }}
}

// summarize returns a digest of the files, and their names. That takes longer than
// all else in a build that has nothing to do, so it is remembered.
func (p *planner) summarize(g generator) (digest string, names []string, err error) {
	summary := ""
	if p.Notes != nil {
		summary = p.Notes.Noted(g.topic)
	}
	if summary == "" {
		files, err := g.generate()
		if err != nil {
			return "", nil, err
		}
		summary = steps.Digest(files) + " " + strings.Join(slices.Sorted(maps.Keys(files)), " ")
		if p.Notes != nil {
			p.Notes.Note(g.topic, summary)
		}
	}
	words := strings.Fields(summary)
	return words[0], words[1:], nil
}

// installObject returns the object of the C file with that name, which no option of the user's affects.
func (p *planner) installObject(name string, files map[string][]byte) (string, error) {
	step := steps.Install{Files: files, Commands: [][]string{{p.Tools.Clang.Path, "-O2", "-fPIC", "-fcf-protection", "-c", name + ".c"}}}
	dir, _, err := p.install(name, step, nil, name+".o")
	return filepath.Join(dir, name+".o"), err
}

// installBitcode returns the bitcode of one of the files, which no option of the user's affects.
// It is made again when clang changes, or one of the libraries that the flags link.
func (p *planner) installBitcode(kind string, files generator, main string, flags []string, libraries ...string) (string, error) {
	digest, _, err := p.summarize(files)
	if err != nil {
		return "", err
	}
	clang, output := p.Tools.Clang.Path, strings.TrimSuffix(main, filepath.Ext(main))+".bc"
	command := slices.Concat([]string{clang}, flags, []string{"-emit-llvm", "-c", main})
	step := steps.Install{Generate: files.generate, Commands: [][]string{command}}
	dir, _, err := p.install(kind, step, []any{digest, command, toolchain.Stamp(append(slices.Clip(libraries), clang))}, output)
	return filepath.Join(dir, output), err
}

// A headerFolder holds package headers' files, and two that no pass includes.
type headerFolder struct {
	dir   string
	names []string
	files []string // what a job that reads the folder lists among its inputs
}

const (
	openMPRootsFile = "openmp_roots.ll"
	uncachedFile    = "uncached.h"
)

func (h headerFolder) path(name string) string { return filepath.Join(h.dir, name) }

func (p *planner) installHeaders() error {
	if p.headers.dir != "" {
		return nil
	}
	digest, names, err := p.summarize(generator{"headers", headerFiles})
	if err != nil {
		return err
	}
	dir, paths, err := p.install("headers", steps.Install{Generate: headerFiles, Digest: digest}, digest, names...)
	if err == nil {
		p.headers = headerFolder{dir, names, paths[:1:1]}
	}
	return err
}

func headerFiles() (map[string][]byte, error) {
	files, err := headers.Files()
	if err != nil {
		return nil, err
	}
	files[openMPRootsFile] = linker.OpenMPRoots
	files[uncachedFile] = []byte("/* A file that says __TIME__ makes ccache run the preprocessor for each lookup. */\n")
	return files, nil
}

// Headers returns the job that installs the public headers, and their folder.
func Headers(r *cmdline.Request, env Environment) (job.Graph, string, error) {
	p := newPlanner(r, env)
	err := p.installHeaders()
	return p.graph, p.headers.path(headers.Public), err
}

// ForkServer returns the job that installs package forkserver's library, and its path.
func ForkServer(r *cmdline.Request, env Environment) (job.Graph, string, error) {
	p := newPlanner(r, env)
	files, command := forkserver.Recipe(p.Tools.Clang.Path)
	dir, _, err := p.install("forkserver", steps.Install{Files: files, Commands: [][]string{command}}, command, forkserver.Library)
	return p.graph, filepath.Join(dir, forkserver.Library), err
}

// A runtimeFolder holds the runtime's objects.
type runtimeFolder struct {
	dir    string
	linker string   // the object that tells a program where goffload is
	needs  []string // what a job that links them lists among its inputs
}

func (r runtimeFolder) path(name string) string { return filepath.Join(r.dir, name) }

func (p *planner) installRuntime() (r runtimeFolder, err error) {
	if p.runtime.dir != "" {
		return p.runtime, nil
	}
	digest, _, err := p.summarize(generator{"runtime", runtime.Sources})
	if err != nil {
		return r, err
	}
	// Go is needed only if the runtime has not been built yet.
	goTool, noGo := p.Tools.Go()
	clang := p.Tools.Clang.Path
	step := steps.Install{
		Generate: runtime.Sources, Commands: runtime.Commands(goTool, clang), Impossible: noGo,
		Env:    append([]string{"CC='" + clang + "'"}, runtime.Environment...),
		Notice: "building the runtime with Go; this is done once, and can take a minute",
	}
	key := []any{digest, goruntime.Version(), runtime.Commands("go", "cc"), runtime.Environment}
	if r.dir, r.needs, err = p.install("runtime", step, key, runtime.Files()...); err != nil {
		return r, err
	}
	r.linker, err = p.installObject("linker", map[string][]byte{"linker.c": []byte(runtime.NameLinker), "linker.txt": []byte(p.Tools.Self)})
	if err == nil {
		r.needs = append(r.needs, r.linker)
		p.runtime = r
	}
	return r, err
}

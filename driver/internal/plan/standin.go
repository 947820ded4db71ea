package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/driver/plain"
	"goffload/headers"
	"goffload/runtime"
	"goffload/runtime/api"
)

// RunAsNVCC begins the arguments from a stand-in's nvcc, and the path of that follows. It is a script and
// no link, since tools resolve links to find the toolkit. Stand-ins outlive releases, so this stays as it is.
const RunAsNVCC = "--goffload-run-as-nvcc"

const emptyArchive = "!<arch>\n"

// Toolkit returns the jobs that make a stand-in for the request's toolkit, and its path.
// It is in the store if dir is empty.
func Toolkit(r *cmdline.Request, env Environment, dir string) (job.Graph, string, error) {
	p := newPlanner(r, env)
	stored, err := p.standIn()
	if err != nil || dir == "" {
		return p.graph, stored, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, "", err
	}
	step := steps.CopyFolder{From: stored, To: dir, Mark: toolchain.OriginFile}
	p.step(nil, "copy the toolkit", step, []string{filepath.Join(stored, toolchain.OriginFile)})
	return p.graph, dir, nil
}

// origin returns the --cuda-path of the toolkit, which the caller has found.
func (p *planner) origin() string {
	if toolkit, _ := p.Tools.CUDA(); toolkit != nil {
		return toolkit.Path
	}
	return toolchain.BuiltinCUDA
}

// toolOptions returns what a plain.OptionsFile needs to choose the same tools.
func (p *planner) toolOptions() []string {
	options := []string{"--goffload-clang=" + p.Tools.Clang.Path, "--goffload-cuda-path=" + p.origin()}
	for _, a := range p.All("--goffload-") {
		if !strings.HasPrefix(a.Value, "clang=") && !strings.HasPrefix(a.Value, "cuda-path=") {
			options = append(options, a.Words...)
		}
	}
	return options
}

// standIn installs a folder in NVIDIA's layout, whose nvcc is goffload and whose cudart is goffload's
// runtime. Given as --cuda-path, it leads back to the real toolkit or to the built-in headers.
func (p *planner) standIn() (dir string, err error) {
	toolkit, err := p.Tools.CUDA()
	if err != nil {
		return "", err
	}
	step := steps.Install{Files: map[string][]byte{}, Links: map[string]string{}}
	if toolkit != nil {
		step.Links = toolkit.AllLinks()
	} else if err := addBuiltinHeaders(step.Files); err != nil {
		return "", err
	}
	step.Links["lib"] = "lib64"
	step.Links["targets/x86_64-linux/include"] = "../../include"
	step.Links["targets/x86_64-linux/lib"] = "../../lib64"
	step.Files[toolchain.OriginFile] = []byte(p.origin())
	step.Files["version.txt"] = fmt.Appendf(nil, "CUDA Version %s.%d\n", toolchain.VersionOf(toolkit), toolchain.BuildOf(toolkit))
	step.Files["bin/"+plain.OptionsFile] = cmdline.Join(p.toolOptions())
	step.Files["bin/nvcc"] = []byte("#!/bin/sh\nexec " + shellQuote(p.Tools.Self) + " " + RunAsNVCC + ` "$0" "$@"` + "\n")
	if step.Links["lib64/libcudadevrt.a"] == "" { // CMake names it in every link
		step.Files["lib64/libcudadevrt.a"] = []byte(emptyArchive)
	}
	// FindCUDAToolkit fails without this library in CMake 3.25.0 and 3.25.1. Nothing else looks there.
	if step.Links["lib64/libnvToolsExt.so"] == "" {
		step.Files["lib64/nvidia/current/libnvToolsExt64.a"] = []byte(emptyArchive)
	}
	var built []string
	if p.Runtime != "vendor" || toolkit == nil {
		if built, err = p.replaceCudart(&step, toolkit); err != nil {
			return "", err
		}
	}
	dir, _, err = p.install("stand-in", step, []any{step.Links, step.Needs}, append(step.Names(), built...)...)
	return dir, err
}

func addBuiltinHeaders(to map[string][]byte) error {
	files, err := headers.Files()
	for name, text := range files {
		name, ok := strings.CutPrefix(name, headers.BuiltinCUDA+"/")
		if ok && name != "complex.h" { // which is for CUDA's passes
			to["include/"+name] = text
		}
	}
	to["nvvm/libdevice/none"] = nil
	return err
}

// replaceCudart has both of cudart's names, and those of its companions, lead any linker to goffload's runtime, whose weak symbols
// give way if the program needs NVIDIA's after all. It returns the files that the step's commands make.
func (p *planner) replaceCudart(step *steps.Install, toolkit *toolchain.CUDA) ([]string, error) {
	const archive = "libgoffload_cudart.a"
	r, err := p.installRuntime()
	if err != nil {
		return nil, err
	}
	exports, _ := runtime.CUDA(toolchain.VersionOf(toolkit).Major)
	step.Needs = r.needs
	step.Commands = [][]string{
		{p.Tools.Clang.Path, "-r", "-nostdlib", r.path(runtime.Loader), r.linker, "-o", "loader.o"},
		{"ar", "rcsD", "lib64/" + archive, "loader.o", r.path(exports)},
	}
	for _, l := range api.Companions {
		name := "lib64/lib" + l.Name + ".so"
		script := linkerScript(archive)
		theirs := step.Links[name]
		if stubs := step.Links["lib64/stubs"]; l == api.Driver && stubs != "" {
			theirs = cmp.Or(theirs, cmdline.FindShared("libcuda.so", []string{stubs}))
		}
		if theirs != "" {
			script = fmt.Appendf(script, "INPUT(AS_NEEDED(\"%s\"))\n", theirs)
		} else if toolkit == nil || l != api.Driver {
			continue
		}
		delete(step.Links, name)
		step.Files[name], step.Commands[1] = script, append(step.Commands[1], r.path(runtime.Companion(l.Name)))
	}
	libraries := []string{archive} // which a linker looks for beside the script
	if p.Runtime != "go" && toolkit != nil && toolkit.StaticRuntime != "" {
		libraries = append(libraries, toolkit.StaticRuntime)
	}
	if profile := p.Tools.Clang.ProfileLibrary(); profile != "" { // GCC's --coverage brings only its own
		libraries = append(libraries, profile)
	}
	for _, name := range []string{"lib64/libcudart.so", "lib64/libcudart_static.a"} {
		delete(step.Links, name)
		step.Files[name] = linkerScript(libraries...)
	}
	return []string{"lib64/" + archive}, nil
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

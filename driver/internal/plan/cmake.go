package plan

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
)

var (
	//go:embed cmake/toolchain.cmake
	toolchainFile string
	//go:embed cmake/rules.cmake
	rulesFile []byte
)

// OptionsFile keeps a build with the tools that it was configured for. Options in its
// commands would do that too, but tools that read those take them for clang's.
const OptionsFile = "goffload.cfg"

const emptyArchive = "!<arch>\n"

// CMake returns the jobs that install a toolchain file for the request's tools, and its path.
func CMake(r *cmdline.Request, env Environment) (job.Graph, string, error) {
	p := newPlanner(r, env)
	toolkit, err := p.Tools.CUDA()
	if err != nil {
		return nil, "", err
	}
	root := ""
	if toolkit != nil && toolkit.NVCC != "" && toolkit.Layout != "pip" {
		root = filepath.Join(toolkit.NVCC, "../..")
	} else if root, err = p.standIn(toolkit); err != nil {
		return nil, "", err
	}
	origin := toolchain.BuiltinCUDA
	if toolkit != nil {
		origin = toolkit.Path
	}
	options := []string{"--goffload-clang=" + p.Tools.Clang.Path, "--goffload-cuda-path=" + origin}
	for _, a := range p.All("--goffload-") {
		if !strings.HasPrefix(a.Value, "clang=") {
			options = append(options, a.Words...)
		}
	}
	if err := p.installHeaders(); err != nil {
		return nil, "", err
	}
	options = append(options, "--start-no-unused-arguments", "-idirafter"+p.headers.path(headers.Public))
	if library, err := p.Tools.OpenMP(); err == nil && library.Header != nil { // FindOpenMP tries -fopenmp alone, which goes to clang
		dir, _, err := p.installOpenMPHeader(library)
		if err != nil {
			return nil, "", err
		}
		options = append(options, "-idirafter"+dir, "-L"+library.LibDir)
	}
	options = append(options, "--end-no-unused-arguments")
	step := steps.Install{
		Files: map[string][]byte{
			"goffload.cmake": []byte(strings.Replace(toolchainFile, "@TOOLKIT@", cmakeQuote(root), 1)),
			"rules.cmake":    rulesFile, "empty.a": []byte(emptyArchive), "bin/" + OptionsFile: cmdline.Join(options),
		},
		Links: map[string]string{"bin/goffload": p.Tools.Self, "bin/goffload++": p.Tools.Self},
	}
	dir, _, err := p.install("cmake", step, step.Links, step.Names()...)
	if err != nil {
		return nil, "", err
	}
	return p.graph, dir + "/goffload.cmake", nil
}

// standIn installs what CMake insists on finding in a toolkit, for the built-in headers
// or for wheels. Given as --cuda-path, the folder leads back to those.
func (p *planner) standIn(toolkit *toolchain.CUDA) (dir string, err error) {
	step, origin := steps.Install{Files: map[string][]byte{}}, toolchain.BuiltinCUDA
	if toolkit != nil {
		step.Links, origin = toolkit.Links(), toolkit.Path
	} else {
		files, err := headers.Files()
		if err != nil {
			return "", err
		}
		for name, text := range files {
			if name, ok := strings.CutPrefix(name, headers.BuiltinCUDA+"/"); ok && name != "complex.h" { // which is for CUDA's passes
				step.Files["include/"+name] = text
			}
		}
		step.Files["nvvm/libdevice/none"] = nil
	}
	for _, library := range []string{"cudart", "cudart_static", "cudadevrt"} { // goffload leaves these out of a link
		if name := "lib64/lib" + library; cmp.Or(step.Links[name+".a"], step.Links[name+".so"]) == "" {
			step.Files[name+".a"] = []byte(emptyArchive)
		}
	}
	step.Files[toolchain.OriginFile] = []byte(origin)
	step.Files["bin/nvcc"] = []byte("#!/bin/sh\n" +
		`[ "$1" = --version ] && exec printf ` + shellQuote(toolchain.VersionOf(toolkit).Release()) + "\n" +
		"exec " + shellQuote(p.Tools.Self) + " --link " + shellQuote("--cuda-path="+origin) + ` "$@"` + "\n")
	dir, _, err = p.install("toolkit", step, step.Links, step.Names()...)
	return dir, err
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func cmakeQuote(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, `;`, `\;`).Replace(word) + `"`
}

package plan

import (
	_ "embed"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
	"goffload/driver/plain"
	"goffload/headers"
)

var (
	//go:embed cmake/toolchain.cmake
	toolchainFile string
	//go:embed cmake/rules.cmake
	rulesFile []byte
)

// CMake returns the jobs that install a toolchain file for the request's tools, and its path.
func CMake(r *cmdline.Request, env Environment) (job.Graph, string, error) {
	p := newPlanner(r, env)
	root, err := p.standIn()
	if err != nil {
		return nil, "", err
	}
	options := p.toolOptions()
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
			"rules.cmake":    rulesFile, "bin/" + plain.OptionsFile: cmdline.Join(options),
			"bin/goffload-check": []byte("#!/bin/sh\nexec " + shellQuote(p.Tools.Self) + ` check --require-cuda-init=false "$@"` + "\n"),
		},
		Links: map[string]string{"bin/goffload": p.Tools.Self, "bin/goffload++": p.Tools.Self},
	}
	dir, _, err := p.install("cmake", step, step.Links, step.Names()...)
	if err != nil {
		return nil, "", err
	}
	return p.graph, dir + "/goffload.cmake", nil
}

func cmakeQuote(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, `;`, `\;`).Replace(word) + `"`
}

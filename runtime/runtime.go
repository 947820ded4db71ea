// Package runtime holds the source of what goffload links into programs, and
// the recipe that builds it. It runs none of that code itself.
//
// The core is Go, built as a shared library. A program carries it as bytes in a
// small C front, which loads it on first use. That, unlike a C archive, works
// from static constructors and leaves a program that never offloads untouched.
package runtime

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"goffload/bundler"
)

//go:embed core front internal
var sources embed.FS

// The objects that Commands build. A program links Loader and those of the ABIs
// that it uses.
const (
	Loader = "loader.o"
	CUDA   = "cuda.o"
	OpenMP = "openmp.o"

	// CUDALibrary holds Loader and CUDA, for a link that goffload does not run.
	CUDALibrary = "cuda.a"
)

// abis names the package whose exports each object forwards to.
var abis = map[string]string{"cuda": "internal/cudart", "openmp": "internal/omp"}

var export = regexp.MustCompile(`\n//export (\w+)`)

// Sources returns a Go module that has no requirements, so it builds offline.
// compiler is the goffload that programs are to ask first for a CPU image that they lack.
func Sources(compiler string) (map[string][]byte, error) {
	files := map[string][]byte{"go.mod": []byte("module goffload\n\ngo 1.26\n"), "compiler.txt": []byte(compiler)}
	forwards := map[string][]byte{} // by package
	for folder, tree := range map[string]fs.FS{"runtime": sources, "bundler": bundler.Formats} {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			files[path.Join(folder, name)] = text
			for _, m := range export.FindAllSubmatch(text, -1) {
				forwards[path.Dir(name)] = fmt.Appendf(forwards[path.Dir(name)], "FORWARD(%s)\n", m[1])
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for abi, pkg := range abis {
		files["runtime/front/"+abi+"_exports.inc"] = forwards[pkg]
	}
	return files, nil
}

// Environment keeps the user's settings for Go from changing what is built.
// The caller adds CC.
var Environment = []string{
	"GOFLAGS=", "GOWORK=off", "GOTOOLCHAIN=local", "GOOS=linux", "GOARCH=amd64", "GOAMD64=v1",
	"CGO_ENABLED=1", "CGO_CFLAGS=-O2", "CGO_CPPFLAGS=", "CGO_LDFLAGS=-O2",
}

// Commands returns what to run, in order, in a folder that holds Sources.
func Commands(goTool, cc string) [][]string {
	return [][]string{
		{goTool, "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-ldflags=-s -w", "-o", "core.so", "./runtime/core"},
		{cc, "-O2", "-fPIC", "-fcf-protection", "-c", "runtime/front/loader.c", "runtime/front/cuda.c", "runtime/front/openmp.c"},
		{"ar", "rcsD", CUDALibrary, Loader, CUDA},
	}
}

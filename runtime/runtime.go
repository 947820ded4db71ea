// Package runtime holds the source of what goffload links into programs, and
// the recipe that builds it. It runs none of that code itself.
//
// The core is Go, built as a shared library. A program carries it as bytes in a
// small C loader, which loads it on first use. That, unlike a C archive, works
// from static constructors and leaves a program that never offloads untouched.
package runtime

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"goffload/bundler"
	"goffload/internal/lazy"
	"goffload/runtime/api"
)

//go:embed api core finding loader internal
var sources embed.FS

// What Commands build. A program links Loader and the objects of the ABIs that it uses.
const (
	Loader = "loader.o"
	OpenMP = "openmp.o"
	// Clients is MLIR's and Polly's ABIs with Loader, as an archive, since a program may have its own.
	Clients = "clients.a"
)

// CUDAVersions are the major versions that have an object of their own, in order.
var CUDAVersions = []int{12, 13}

// CUDA returns the object for a major version of CUDA's headers, and an archive
// that holds it and Loader, for a link that goffload does not run.
func CUDA(major int) (object, archive string) {
	if major >= 13 {
		return "cuda13.o", "cuda13.a"
	}
	return "cuda.o", "cuda.a"
}

// Companion returns the object for one of api.Companions.
func Companion(name string) string { return "lib" + name + ".o" }

// Files returns all that a link may need.
func Files() []string {
	files := []string{Loader, OpenMP, Clients, "cuda.o", "cuda.a", "cuda13.o", "cuda13.a"}
	for _, l := range api.Companions {
		files = append(files, Companion(l.Name))
	}
	return files
}

// ClientPrefixes begin the names in Clients.
var ClientPrefixes = []string{"mgpu", "polly_"}

// ClientEntries begin the names of which a program that needs Clients has at least one.
var ClientEntries = []string{"mgpuModuleLoad", "mgpuStreamCreate", "mgpuMem", "mgpuEventCreate", "mgpuSetDefaultDevice", "polly_initContext", "polly_mallocManaged"}

// abis names the packages whose exports each object forwards to. CUDA's objects follow from the tables of package api.
var abis = map[string][]string{"openmp": {"omp"}, "clients": {"mlir", "polly"}}

var export = lazy.Regexp(`\n//export (\w+)`)

// Sources returns a Go module that has no requirements, so it builds offline.
func Sources() (map[string][]byte, error) {
	files := map[string][]byte{"go.mod": []byte("module goffload\n\ngo 1.26\n")}
	exports := map[string][]string{} // by package
	for folder, tree := range map[string]fs.FS{"runtime": sources, "bundler": bundler.Formats} {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			files[path.Join(folder, name)] = text
			for _, m := range export().FindAllSubmatch(text, -1) {
				exports[path.Dir(name)] = append(exports[path.Dir(name)], string(m[1]))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for abi, packages := range abis {
		var text []byte
		for _, pkg := range packages {
			for _, name := range exports["internal/"+pkg] {
				text = forward(text, name, name)
			}
		}
		files["runtime/loader/"+abi+"_exports.inc"] = text
	}
	addCUDA(files)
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
	compile := []string{cc, "-O2", "-fPIC", "-fcf-protection", "-c"}
	for _, file := range append(Files(), "clients.o") {
		if stem, isObject := strings.CutSuffix(file, ".o"); isObject {
			compile = append(compile, "runtime/loader/"+stem+".c")
		}
	}
	return [][]string{
		{
			goTool, "build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared", "-o", "core.so",
			"-ldflags=-s -w -X runtime.godebugDefault=asyncpreemptoff=1", // else Go would send SIGURG to the program's threads
			"./runtime/core",
		},
		compile,
		{"ar", "rcsD", "cuda.a", Loader, "cuda.o"},
		{"ar", "rcsD", "cuda13.a", Loader, "cuda13.o"},
		{"ar", "rcsD", Clients, Loader, "clients.o"},
	}
}

// NameLinker is C that tells a program which goffload to ask first for a CPU image
// that it lacks. It takes the path from linker.txt.
const NameLinker = `__asm__(".section .rodata\n.weak goffload_linker\n.hidden goffload_linker\ngoffload_linker: .incbin \"linker.txt\"\n.byte 0");`

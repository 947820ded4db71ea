package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"goffload/driver/internal/clang"
)

// A Set is everything that a plan may use. Each part is looked for when first
// asked for, so a build is refused only for what it needs.
type Set struct {
	Libraries
	// Host describes the compile that the arguments ask for.
	Host   func(args []string) Host
	OpenMP func() (*OpenMP, error)
	Go     func() (string, error)
	// Store is the folder for what goffload writes once and keeps: its headers,
	// its runtime and its math wrappers.
	Store func() (string, error)
	// Self is the path of goffload, which a program asks to lower its PTX.
	Self string
}

// Hints are the options that say where to look.
type Hints struct {
	CUDAPath          string
	IgnoreEnvironment bool     // for CUDA
	RuntimeDirs       []string // where the link looks for libraries, which may be in a toolkit
	Ptxas             string
	ROCmPath, ROCmLib string
	Math              string
}

// NewSet returns the tools on this machine.
func NewSet(clang *Clang, hints Hints) *Set {
	rocm := []string{
		cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm") + "/amdgcn/bitcode", clang.ResourceDir + "/lib/amdgcn/bitcode",
		"/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "/usr/lib64/amdgcn/bitcode",
	}
	if hints.ROCmLib != "" || hints.ROCmPath != "" {
		dir, _ := filepath.Abs(cmp.Or(hints.ROCmLib, hints.ROCmPath+"/amdgcn/bitcode")) // fails only without a working folder
		rocm = []string{dir}
	}
	return &Set{
		Libraries: Libraries{
			Clang: clang, Math: hints.Math, ROCm: rocm,
			CUDA: sync.OnceValues(func() (*CUDA, error) {
				toolkit, err := FindCUDA(hints)
				if toolkit != nil {
					toolkit.Ptxas = cmp.Or(hints.Ptxas, toolkit.Ptxas)
				}
				return toolkit, err
			}),
			Libclc: []string{clang.ResourceDir + "/lib/libclc", clang.LibDir() + "/../share/clc", "/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc"},
		},
		Host:   clang.describeHost,
		OpenMP: sync.OnceValues(clang.findOpenMP),
		Go:     findGo,
		Store:  FindStore,
		Self:   findSelf(),
	}
}

// An OpenMP is LLVM's OpenMP library for the host.
type OpenMP struct {
	LibDir string // empty if the linker finds it
	// Header is omp.h, if this clang has none of its own. Debian allows only one
	// version's to be installed, and it serves the others.
	Header []byte
	// Offloading is libomptarget, if it is installed.
	Offloading string
}

func (c *Clang) findOpenMP() (*OpenMP, error) {
	if firstWith("omp.h", c.ResourceDir+"/include", c.LibDir()+"/../include") != "" {
		return &OpenMP{LibDir: firstWith("libomp.so", c.LibDir()), Offloading: findFile("libomptarget.so", c.LibDir(), "/usr/lib64", "/usr/lib")}, nil
	}
	for major := clang.Newest; major >= clang.Oldest; major-- {
		dir := fmt.Sprintf("/usr/lib/llvm-%d/lib", major)
		if header, err := os.ReadFile(fmt.Sprintf("%s/clang/%d/include/omp.h", dir, major)); err == nil {
			return &OpenMP{LibDir: dir, Header: header}, nil
		}
	}
	return nil, fmt.Errorf("OpenMP offloading needs LLVM's libomp, which is not installed (on Debian: apt install libomp-%d-dev)", c.Major)
}

func findGo() (string, error) {
	for _, name := range []string{"go", filepath.Join(cmp.Or(os.Getenv("GOROOT"), "/usr/local/go"), "bin/go")} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", errors.New("goffload builds its runtime the first time it links one, and needs Go for that; put go on PATH")
}

// findSelf prefers goffload to goffload++ beside it, which is the name that a program looks for.
func findSelf() string {
	self, _ := os.Executable() // a program then looks on PATH
	return cmp.Or(findFile("goffload", filepath.Dir(self)), self)
}

// Prebuilt returns the folder of that name which was installed with goffload, if there is one.
func (s *Set) Prebuilt(name string) string {
	if dir := filepath.Join(s.Self, "../../lib/goffload", name); s.Self != "" && exists(dir) {
		return dir
	}
	return ""
}

// FindStore returns goffload's folder, which need not exist yet.
func FindStore() (string, error) {
	if dir := os.Getenv("GOFFLOAD_CACHE"); dir != "" && dir != "off" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("goffload has nowhere to keep its headers and runtime (%w); set GOFFLOAD_CACHE to a folder", err)
	}
	return filepath.Join(dir, "goffload"), nil
}

// Stamp returns text that changes when any of the files does.
func Stamp(paths []string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

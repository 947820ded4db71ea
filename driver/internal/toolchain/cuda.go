package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// BuiltinCUDA is the --cuda-path that asks for goffload's own headers.
const BuiltinCUDA = "builtin"

// A CUDA is an installed toolkit.
type CUDA struct {
	Root      string // has include and nvvm, as clang's --cuda-path needs
	Ptxas     string
	Libdevice string
	LibDir    string
	Major     int
}

// FindCUDA returns the toolkit at path, or with no path any that is installed.
// It returns nil for the built-in headers.
func FindCUDA(path string, useEnvironment bool) (*CUDA, error) {
	if path == BuiltinCUDA {
		return nil, nil
	}
	if path != "" {
		toolkit, err := inspectCUDA(path)
		if err != nil {
			return nil, fmt.Errorf("--cuda-path=%s is not a usable CUDA toolkit: %w; name another, or use --cuda-path=builtin", path, err)
		}
		return toolkit, nil
	}
	var roots []string
	if useEnvironment {
		roots = append(roots, os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME"))
		if ptxas, err := exec.LookPath("ptxas"); err == nil {
			resolved, _ := filepath.EvalSymlinks(ptxas) // LookPath has just seen it
			roots = append(roots, filepath.Join(resolved, "../.."))
		}
	}
	for _, root := range append(roots, "/usr/local/cuda", "/opt/cuda") {
		if toolkit, err := inspectCUDA(root); root != "" && err == nil {
			return toolkit, nil
		}
	}
	return nil, nil
}

var cudaVersion = regexp.MustCompile(`#define\s+CUDA_VERSION\s+(\d+)`)

// inspectCUDA understands NVIDIA's layout and conda's, which keeps the headers
// and libraries under targets and the tools above it.
func inspectCUDA(path string) (*CUDA, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	t := &CUDA{Root: firstWith("include/cuda_runtime.h", path, path+"/targets/x86_64-linux")}
	if t.Root == "" {
		return nil, errors.New("it has no include/cuda_runtime.h")
	}
	if t.Libdevice = t.Root + "/nvvm/libdevice/libdevice.10.bc"; !exists(t.Libdevice) {
		return nil, errors.New("it has no nvvm/libdevice/libdevice.10.bc")
	}
	tools := firstWith("bin/ptxas", t.Root, filepath.Join(t.Root, "../.."))
	if tools == "" {
		return nil, errors.New("it has no bin/ptxas")
	}
	t.Ptxas = tools + "/bin/ptxas"
	t.LibDir = firstWith("libcudart_static.a", t.Root+"/lib64", t.Root+"/lib")

	header, err := os.ReadFile(t.Root + "/include/cuda.h")
	if err != nil {
		return nil, err
	}
	if m := cudaVersion.FindSubmatch(header); m != nil {
		version, _ := strconv.Atoi(string(m[1]))
		t.Major = version / 1000
	}
	if t.Major != 12 && t.Major != 13 {
		return nil, fmt.Errorf("it is version %d, and goffload supports 12 and 13", t.Major)
	}
	return t, nil
}

// firstWith returns the first folder that holds the file, or "".
func firstWith(file string, dirs ...string) string {
	if i := slices.IndexFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, file)) }); i >= 0 {
		return dirs[i]
	}
	return ""
}

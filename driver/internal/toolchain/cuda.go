package toolchain

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"goffload/internal/lazy"
)

// BuiltinCUDA is the --cuda-path that asks for goffload's own headers.
const BuiltinCUDA = "builtin"

// BuiltinVersion is the CUDA that those headers follow.
var BuiltinVersion = Version{12, 9}

// A Version is a release of CUDA.
type Version struct{ Major, Minor int }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// A CUDA is an installed toolkit.
type CUDA struct {
	Version
	Build  int    // the third number of nvcc's version, or zero if no record of the installation has it
	Path   string // the --cuda-path that finds it
	Layout string // who laid it out
	// Root has bin, include and nvvm, as clang needs. It is empty if no folder has
	// them all, and then one has to be made from Links.
	Root string

	Includes, LibDirs []string
	Ptxas, Libdevice  string
	// StaticRuntime and SharedRuntime are NVIDIA's cudart, as far as it is installed.
	StaticRuntime, SharedRuntime string
	DeviceRuntime                string // cudadevrt
}

// VersionOf returns the toolkit's version, or that of the built-in headers for nil.
func VersionOf(t *CUDA) Version {
	if t == nil {
		return BuiltinVersion
	}
	return t.Version
}

// BuildOf returns the toolkit's Build, or zero for nil.
func BuildOf(t *CUDA) int {
	if t == nil {
		return 0
	}
	return t.Build
}

var nvccBuild = lazy.Regexp(`nvcc[^}]*?\d+\.\d+\.(\d+)`)

// findBuild reads the name of conda's or pip's record of nvcc's package, or NVIDIA's list of versions.
func findBuild(base string) int {
	list, _ := os.ReadFile(filepath.Join(base, "version.json")) // only NVIDIA's layout has it
	records := []string{string(list)}
	for _, path := range append(glob(base, "conda-meta/cuda-nvcc-tools-*"), glob(base, "nvidia_cuda_nvcc*.dist-info")...) {
		records = append(records, filepath.Base(path))
	}
	for _, record := range records {
		if m := nvccBuild().FindStringSubmatch(record); m != nil {
			build, _ := strconv.Atoi(m[1])
			return build
		}
	}
	return 0
}

// A cudaLayout has globs for a toolkit's parts, relative to its base.
type cudaLayout struct {
	name string
	// inside are the folders under the base by which users and CMake name it too.
	inside                          []string
	includes, libs, bin, nvvm, root string
}

const condaTarget = "targets/x86_64-linux"

// cudaLayouts are tried in order, and told apart by cuda_runtime.h and libdevice.
var cudaLayouts = []cudaLayout{
	{name: "Debian", inside: []string{"lib/cuda", "lib/nvidia-cuda-toolkit"},
		includes: "include", libs: "lib/x86_64-linux-gnu", bin: "bin", nvvm: "lib/nvidia-cuda-toolkit"},
	{name: "pip", inside: []string{"nvidia", "nvidia/cu13"},
		includes: "nvidia/cu13/include", libs: "nvidia/cu13/lib", bin: "nvidia/cu13/bin", nvvm: "nvidia/cu13/nvvm"},
	{name: "pip", inside: []string{"nvidia", "nvidia/cuda_nvcc", "nvidia/cuda_runtime"},
		includes: "nvidia/cu*[^0-9]/include", libs: "nvidia/*[^0-9]/lib", bin: "nvidia/cuda_nvcc/bin", nvvm: "nvidia/cuda_nvcc/nvvm"},
	{name: "conda", inside: []string{condaTarget},
		includes: condaTarget + "/include", libs: condaTarget + "/lib", bin: "bin", nvvm: condaTarget + "/nvvm", root: condaTarget},
	{name: "NVIDIA", inside: []string{condaTarget}, includes: "include", libs: "lib*", bin: "bin", nvvm: "nvvm", root: "."},
}

// sitePackages is where pip installs, in a virtual environment or a prefix.
const sitePackages = "lib/python3*/*-packages"

var errNoToolkit = errors.New("it has no include/cuda_runtime.h")

// FindCUDA returns the toolkit at path, or with no path the first usable one of
// CUDACandidates. It returns nil for the built-in headers.
func FindCUDA(hints Hints) (*CUDA, error) {
	path := originOf(hints.CUDAPath)
	switch path {
	case BuiltinCUDA:
		return nil, nil
	case "":
		for _, candidate := range CUDACandidates(hints) {
			if candidate == BuiltinCUDA {
				break
			}
			if toolkit, err := InspectCUDA(candidate); err == nil {
				return toolkit, nil
			}
		}
		return nil, nil
	}
	toolkit, err := InspectCUDA(path)
	if err != nil {
		return nil, fmt.Errorf("--cuda-path=%s is not a usable CUDA toolkit: %w; name another, or use --cuda-path=builtin", path, err)
	}
	return toolkit, nil
}

// CUDACandidates returns where a toolkit is looked for, in order.
func CUDACandidates(hints Hints) (paths []string) {
	for _, dir := range hints.RuntimeDirs {
		if len(glob(dir, "libcudart*")) > 0 {
			paths = append(paths, filepath.Join(dir, ".."))
		}
	}
	if !hints.IgnoreEnvironment {
		paths = append(paths, os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME"))
		if ptxas, err := exec.LookPath("ptxas"); err == nil {
			resolved, _ := filepath.EvalSymlinks(ptxas) // LookPath has just seen it
			paths = append(paths, filepath.Join(resolved, "../.."))
		}
		paths = append(paths, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
	}
	paths = append(paths, "/usr/local/cuda", "/opt/cuda", "/usr")
	if home, err := os.UserHomeDir(); err == nil && !hints.IgnoreEnvironment {
		paths = append(paths, home+"/.local")
	}
	for i, path := range paths {
		paths[i] = originOf(path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// IsAbsent reports whether InspectCUDA found nothing at all, and not a toolkit with a fault.
func IsAbsent(err error) bool { return errors.Is(err, errNoToolkit) }

// InspectCUDA returns the toolkit that path names.
func InspectCUDA(path string) (*CUDA, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	failure, packages := errNoToolkit, glob(path, sitePackages)
	for _, layout := range cudaLayouts {
		bases := append([]string{path}, packages...)
		for _, inside := range layout.inside {
			if base, ok := strings.CutSuffix(path, "/"+inside); ok {
				bases = append(bases, base)
			}
		}
		for _, base := range bases {
			t, err := layout.inspect(base)
			if err == nil {
				t.Path = path
				return t, nil
			}
			// Debian's headers lie where NVIDIA's do, so the later layout explains better.
			if !IsAbsent(err) && (IsAbsent(failure) || !exists(base+"/"+cudaLayouts[0].nvvm)) {
				failure = err
			}
		}
	}
	return nil, failure
}

// readVersion stops at the definition, since the header has a megabyte after it.
func readVersion(header string) (Version, error) {
	f, err := os.Open(header)
	if err != nil {
		return Version{}, err
	}
	defer f.Close() //nolint:errcheck // it is only read
	lines := bufio.NewScanner(f)
	for lines.Scan() {
		if !bytes.Contains(lines.Bytes(), []byte("CUDA_VERSION")) {
			continue
		}
		if words := strings.Fields(lines.Text()); len(words) > 2 && words[0] == "#define" && words[1] == "CUDA_VERSION" {
			number, _ := strconv.Atoi(words[2])
			return Version{number / 1000, number % 1000 / 10}, nil
		}
	}
	return Version{}, lines.Err()
}

func (l cudaLayout) inspect(base string) (*CUDA, error) {
	t := &CUDA{
		Layout: l.name, Includes: glob(base, l.includes), LibDirs: glob(base, l.libs),
		Ptxas: filepath.Join(base, l.bin, "ptxas"), Libdevice: filepath.Join(base, l.nvvm, "libdevice/libdevice.10.bc"),
	}
	include := firstWith("cuda_runtime.h", t.Includes...)
	if include == "" {
		return nil, errNoToolkit
	}
	for _, part := range []string{t.Libdevice, t.Ptxas} {
		if !exists(part) {
			return nil, fmt.Errorf("it has no %s", part)
		}
	}
	var err error
	if t.Version, err = readVersion(include + "/cuda.h"); err != nil {
		return nil, err
	}
	if t.Major != 12 && t.Major != 13 {
		return nil, fmt.Errorf("it is version %s, and goffload supports 12 and 13", t.Version)
	}
	t.Build = findBuild(base)
	if l.root != "" {
		t.Root = filepath.Join(base, l.root)
	}
	t.StaticRuntime, t.DeviceRuntime = findFile("libcudart_static.a", t.LibDirs...), findFile("libcudadevrt.a", t.LibDirs...)
	t.SharedRuntime = cmp.Or(findFile(fmt.Sprint("libcudart.so.", t.Major), t.LibDirs...), findFile("libcudart.so", t.LibDirs...))
	return t, nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// glob returns what matches a pattern under a folder, whose own name is no pattern.
func glob(dir, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(globEscaper.Replace(dir), pattern)) // the patterns are well formed
	return paths
}

// firstWith returns the first folder that holds the file, or "".
func firstWith(file string, dirs ...string) string {
	if i := slices.IndexFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, file)) }); i >= 0 {
		return dirs[i]
	}
	return ""
}

// findFile returns the file's path in the first folder that holds it, or "".
func findFile(file string, dirs ...string) string {
	if dir := firstWith(file, dirs...); dir != "" {
		return filepath.Join(dir, file)
	}
	return ""
}

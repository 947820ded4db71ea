package toolchain

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"goffload/driver/internal/clang"
	"goffload/headers"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

// Libraries finds the bitcode that GPU code is linked with.
type Libraries struct {
	Clang *Clang
	CUDA  func() (*CUDA, error)
	// Math is --goffload-math: "libclc" or "none" passes over the better providers.
	Math string
	// ROCm and Libclc are the folders to look in.
	ROCm, Libclc []string
}

// A Math is the device math library for an architecture.
type Math struct {
	Provider  headers.Provider
	Libraries []string // bitcode, each file after those that need it
	Remedy    string   // how to get a function that it lacks
}

// FindMath returns the best provider that is installed for a GPU.
func (l Libraries) FindMath(arch target.Arch) (Math, error) {
	vendor := "ROCm's device libraries for " + arch.Name + " (on Debian: rocm-device-libs)"
	if arch.Family == target.NVPTX {
		vendor = "a CUDA toolkit"
		toolkit, err := l.CUDA()
		if err != nil {
			return Math{}, err
		}
		if toolkit != nil && l.Math == "" {
			return Math{Provider: headers.Libdevice, Libraries: []string{toolkit.Libdevice}}, nil
		}
	} else if rocm := l.rocm(arch, "ocml"); rocm != nil && l.Math == "" {
		return Math{headers.OCML, rocm, "call it on the host"}, nil
	}
	if libclc := l.libclc(arch, "nvptx64--.bc"); libclc != "" && l.Math != "none" {
		return Math{headers.Libclc, []string{libclc}, "install " + vendor + " and rebuild"}, nil
	}
	return Math{Remedy: fmt.Sprintf("install %s or libclc (on Debian: libclc-%d) and rebuild", vendor, clang.Oldest)}, nil
}

// FindOpenCL returns the libraries that define OpenCL C's builtins for a GPU.
func (l Libraries) FindOpenCL(arch target.Arch) ([]string, error) {
	if rocm := l.rocm(arch, "opencl", "ocml", "ockl"); rocm != nil && l.Math == "" {
		return rocm, nil
	}
	libclc := l.libclc(arch, "nvptx64--nvidiacl.bc")
	if libclc == "" {
		return nil, fmt.Errorf("OpenCL for %s needs a library of builtins; install libclc (on Debian: libclc-%d)", arch, clang.Oldest)
	}
	toolkit, err := l.CUDA()
	if arch.Family == target.NVPTX && toolkit != nil { // which libclc 22 calls
		return []string{libclc, toolkit.Libdevice}, nil
	}
	return []string{libclc}, err
}

// FindOpenMP returns OpenMP's device runtime. Its interface changes with clang's
// version, so no other's will do.
func (l Libraries) FindOpenMP(arch target.Arch) (string, error) {
	family := map[target.Family]string{target.NVPTX: "nvptx", target.AMDGCN: "amdgpu"}[arch.Family]
	for _, name := range []string{
		"libomptarget-" + family + "-" + arch.Name + ".bc", "libomptarget-" + family + ".bc",
		arch.Family.Triple() + "/libomptarget-" + family + ".bc",
	} {
		if path := filepath.Join(l.Clang.LibDir(), name); exists(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("clang %d has no OpenMP device runtime for %s in %s; on Debian, clang-19 has one in libomp-19-dev",
		l.Clang.Major, arch, l.Clang.LibDir())
}

// rocm returns the named libraries and the constants that they read, or nil.
func (l Libraries) rocm(arch target.Arch, names ...string) (paths []string) {
	number := strings.TrimPrefix(arch.Name, "gfx")
	isa := "oclc_isa_version_" + number
	dir := firstWith(isa+".bc", l.ROCm...)
	if arch.Family != target.AMDGCN || dir == "" {
		return nil
	}
	wavefront := "oclc_wavefrontsize64_on"
	if len(number) > 3 { // gfx10 and later
		wavefront = "oclc_wavefrontsize64_off"
	}
	for _, name := range slices.Concat(names, []string{
		isa, wavefront, "oclc_abi_version_500", "oclc_daz_opt_off", "oclc_finite_only_off", "oclc_unsafe_math_off", "oclc_correctly_rounded_sqrt_on",
	}) {
		if path := filepath.Join(dir, name+".bc"); exists(path) { // newer versions have fewer constants
			paths = append(paths, path)
		}
	}
	return paths
}

// libclc returns the library for an architecture, if this clang can read it.
func (l Libraries) libclc(arch target.Arch, forNVPTX string) string {
	names := []string{forNVPTX}
	if arch.Family == target.AMDGCN {
		names = []string{"amdgcn-amd-amdhsa.bc", "amdgcn--amdhsa.bc"}
	}
	for _, name := range names {
		if dir := firstWith(name, l.Libclc...); dir != "" && producer(filepath.Join(dir, name)) <= l.Clang.Major {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

var llvmVersion = lazy.Regexp(`([12]\d)\.\d\.\d`)

// producer returns the major version of the LLVM that wrote a bitcode file, or
// zero. It follows the symbols' names, at the end.
func producer(path string) int {
	f, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer f.Close()                  //nolint:errcheck // it is only read
	_, _ = f.Seek(-4096, io.SeekEnd) // a shorter file is read whole
	tail, _ := io.ReadAll(f)
	m := llvmVersion().FindSubmatch(tail)
	if m == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(m[1]))
	return major
}

package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"goffload/internal/target"
	"goffload/macros"
)

// A Goal is where a command stops.
type Goal uint8

// The goals, from the earliest.
const (
	Query Goal = iota // clang answers it and compiles nothing
	Dependencies
	Preprocessed
	Checked
	Assembly
	Object
	Linked
)

// A Request is what a command line asks for.
type Request struct {
	*Command
	Goal   Goal
	Output string
	CXX    bool // as clang++

	Clang       string
	CUDAPath    string // where there is no --cuda-path
	Jobs        int
	JobsGiven   bool
	Launcher    []string
	Runtime     string // "go" or "vendor"; empty if the link is to choose
	HostMacros  macros.Choice
	CheckOpenCL bool
	OpenCLRoot  string // symbols are named after a source's path from there
	LayoutCheck bool
	Math        string // "libclc" or "none"; empty for the best provider

	// GPUs lists those of this machine.
	GPUs func() []target.Arch
	// NativeIsCPU says that "native" was asked for, and found none that would do.
	NativeIsCPU bool
}

// DefaultJobs is one more than the cores, so that the host's pass delays no architecture's chain of jobs as a whole.
// With many more, large passes push each other out of the processor's cache.
func DefaultJobs() int { return runtime.GOMAXPROCS(0) + 1 }

// NewRequest interprets a command line. Nothing in it is checked that only
// matters to an offloading build, since any other is left to clang.
func NewRequest(c *Command, cxx bool) (*Request, error) {
	r := &Request{Command: c, Goal: Linked, Output: c.Last("-o").Value, CXX: cxx, Jobs: DefaultJobs(), LayoutCheck: true, CheckOpenCL: true}
	for name, goal := range map[string]Goal{
		"--version": Query, "-M": Dependencies, "-MM": Dependencies, "-E": Preprocessed,
		"-fsyntax-only": Checked, "-S": Assembly, "-c": Object,
	} {
		if c.Has(name) {
			r.Goal = min(r.Goal, goal)
		}
	}
	if r.Goal == Linked && r.Side() == DeviceOnly {
		r.Goal = Object
	}
	if mode := c.Last("--driver-mode=").Value; mode != "" {
		r.CXX = mode == "g++"
	}
	if threads, _ := strconv.Atoi(c.Last("-t=").Value); threads > 0 { // zero is for all cores
		r.Jobs, r.JobsGiven = threads, true
	}
	r.GPUs = func() []target.Arch { return nil }
	for _, a := range c.All("--goffload-") {
		if err := r.setOwnOption(a.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Words[0], err)
		}
	}
	return r, nil
}

func (r *Request) setOwnOption(setting string) (err error) {
	switch name, value, _ := strings.Cut(setting, "="); name {
	case "clang":
		if r.Clang = value; value == "" {
			return errors.New("expected the name or the path of a clang")
		}
	case "cuda-path":
		r.CUDAPath = value
	case "launcher":
		if r.Launcher, err = shlex.Split(value); err != nil || len(r.Launcher) == 0 {
			return errors.New("expected a command, such as distcc")
		}
	case "jobs":
		r.JobsGiven = true
		if r.Jobs, err = strconv.Atoi(value); err != nil || r.Jobs < 1 {
			return errors.New("expected a number of jobs, 1 or more")
		}
	case "runtime":
		r.Runtime = value
		return oneOf(value, "go", "vendor")
	case "host-macros":
		r.HostMacros = macros.Choice(value)
		return oneOf(value, string(macros.All), string(macros.Portable))
	case "layout-check":
		r.LayoutCheck = value == "on"
		return oneOf(value, "on", "off")
	case "cl-check":
		r.CheckOpenCL = value == "on"
		return oneOf(value, "on", "off")
	case "cl-root":
		if r.OpenCLRoot = value; value == "" {
			return errors.New("expected a folder")
		}
	case "math":
		r.Math = strings.TrimPrefix(value, "auto")
		return oneOf(value, "auto", "libclc", "none")
	default:
		return errors.New("unknown option; goffload help lists those of goffload's own")
	}
	return nil
}

func oneOf(value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return errors.New("expected " + strings.Join(choices, " or "))
}

// Program returns the path of what a link makes.
func (r *Request) Program() string {
	return cmp.Or(r.Output, filepath.Join(r.Last("-odir=").Value, "a.out"))
}

// Hides reports whether the host's symbols are hidden unless they say otherwise.
func (r *Request) Hides() bool {
	hides := false
	for _, a := range r.All("-fvisibility=") {
		if a.To.Has(target.HostPasses) {
			hides = a.Value == "hidden" || a.Value == "internal"
		}
	}
	return hides
}

// Sanitizes reports whether the host's code is built with a sanitizer.
func (r *Request) Sanitizes(name string) (on bool) {
	for _, a := range r.All("-fsanitize", "-fno-sanitize") {
		list, ok := strings.CutPrefix(a.Value, "=")
		if names := strings.Split(list, ","); ok && (slices.Contains(names, name) || slices.Contains(names, "all")) {
			on = a.Name == "-fsanitize"
		}
	}
	return on
}

// Relocatable reports whether CUDA's device code is left for the link to join.
func (r *Request) Relocatable() bool { return r.Last("-fgpu-rdc", "-fno-gpu-rdc").Name == "-fgpu-rdc" }

// AsksForCUDA reports whether the options make this a CUDA command, whatever its inputs.
func (r *Request) AsksForCUDA() bool {
	return r.NVCCOptions || r.Last("--cuda-path=").Value == "builtin"
}

// A Side is which passes a command runs.
type Side uint8

// The sides.
const (
	BothSides Side = iota
	HostOnly
	DeviceOnly
)

// Side returns the passes that the command is limited to.
func (r *Request) Side() Side {
	last := r.Last("--offload-host-only", "--offload-device-only", "--offload-host-device").Name
	return map[string]Side{"--offload-host-only": HostOnly, "--offload-device-only": DeviceOnly}[last]
}

// An Input is a file named on the command line.
type Input struct {
	Path     string
	Type     string // its -x language, if one was given
	Source   bool   // else it goes to the linker as it is
	Language target.Language
	Runtime  target.Language // the one whose runtime library it is, if any
}

var typesByExtension = map[string]string{
	".cu": "cuda", ".cl": "cl", ".clcpp": "clcpp",
	".c": "c", ".cc": "c++", ".cp": "c++", ".cpp": "c++", ".cxx": "c++", ".c++": "c++",
	".C": "c++", ".CC": "c++", ".CPP": "c++", ".CXX": "c++", ".C++": "c++",
	".i": "other", ".ii": "other", ".m": "other", ".mm": "other", ".s": "other", ".S": "other", ".ll": "other", ".bc": "other",
}

// Inputs returns the command's inputs, in order.
func (r *Request) Inputs() []Input {
	family, _ := FamilyOf(r.Last("--target=").Value)
	hasCUDA := slices.ContainsFunc(r.All(""), func(a Arg) bool { return a.inputType() == "cuda" })
	openMP := r.OffloadsOpenMP(hasCUDA)

	var inputs []Input
	for _, a := range r.All("") {
		in := Input{Path: a.Value, Type: a.Type, Source: a.inputType() != "", Runtime: a.Runtime}
		switch t := a.inputType(); {
		case r.NVCCOptions && in.IsDeviceCode():
			in.Source = true
		case family > target.CPU: // compiled straight for a device, with no host
		case t == "cuda":
			in.Language = target.CUDA
		case t == "cl" || t == "clcpp":
			in.Language = target.OpenCL
		case openMP && (t == "c" || t == "c++"):
			in.Language = target.OpenMP
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// IsDeviceCode reports whether the input is PTX or a cubin, which nvcc takes.
func (in Input) IsDeviceCode() bool {
	return in.Type == "" && slices.Contains([]string{".ptx", ".cubin"}, filepath.Ext(in.Path))
}

// IsC reports whether the input is compiled as C by a command that is not clang++.
func (in Input) IsC() bool { return Arg{Value: in.Path, Type: in.Type}.inputType() == "c" }

// IsCFamily reports whether the input is C or C++, and not assembly, IR or preprocessed text.
func (in Input) IsCFamily() bool {
	return in.IsC() || Arg{Value: in.Path, Type: in.Type}.inputType() == "c++"
}

func (a Arg) inputType() string { return cmp.Or(a.Type, typesByExtension[filepath.Ext(a.Value)]) }

// OffloadsOpenMP reports whether the command names a device for OpenMP. Beside a
// CUDA source, as in clang, the GPUs in --offload-arch are for that alone.
func (r *Request) OffloadsOpenMP(hasCUDA bool) bool {
	last := r.Last("-fopenmp", "-fopenmp=", "-fno-openmp")
	if last.Name == "" || last.Name == "-fno-openmp" {
		return false
	}
	names := r.archNames()
	return r.Has("-fopenmp-targets=") || len(names) > 0 && (!hasCUDA || slices.Contains(names, target.CPUDevice.Name))
}

// Optimized reports whether the last -O for a job is above zero.
func (r *Request) Optimized(kind target.Kinds, arch target.Arch) bool {
	optimized := false
	for _, a := range r.All("-O") {
		if a.Reaches(kind, arch) {
			optimized = a.Value != "0"
		}
	}
	return optimized
}

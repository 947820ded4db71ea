package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
	"goffload/runtime"
)

// findRuntimes lists the ways in which the link can get each ABI that it needs.
func (p *planner) findRuntimes(l *linkPlan) error {
	for _, need := range []struct {
		needed bool
		find   func() (steps.ABI, error)
	}{{l.cuda && p.CUDARuntime() != "none", p.vendorCUDA}, {l.openMP, p.vendorOpenMP}} {
		if !need.needed {
			continue
		}
		abi, err := need.find()
		if err == nil {
			err = p.offerOurs(l, &abi)
		}
		if l.runtimes.ABIs = append(l.runtimes.ABIs, abi); err != nil {
			return err
		}
	}
	return p.findCompanions(l)
}

// findCompanions puts goffload's driver API, cuBLAS and the like before NVIDIA's. The program
// then depends on those only if it calls a function that is newer than goffload.
func (p *planner) findCompanions(l *linkPlan) error {
	named := slices.DeleteFunc(slices.Clone(p.Args), func(a cmdline.Arg) bool { return a.Companion() == "" })
	if l.hasCompanions = len(named) > 0 && p.Runtime != "vendor" && !p.Has("-static"); !l.hasCompanions {
		return nil
	}
	r, err := p.installRuntime()
	if err != nil {
		return err
	}
	var dirs []string
	if toolkit, _ := p.Tools.CUDA(); toolkit != nil { // the link reports any error
		dirs = toolkit.LibDirs
	}
	ours, theirs := []string{r.path(runtime.Loader), r.linker}, []string{"-Wl,--push-state,--as-needed"}
	for _, a := range named {
		if ours = append(ours, r.path(runtime.Companion(a.Companion()))); p.CanFind(a, dirs) {
			theirs = append(theirs, a.Words...)
		}
	}
	l.needs, l.runtimes.Companions = append(l.needs, r.needs...), slices.Concat(ours, theirs, []string{"-Wl,--pop-state", "-ldl", "-lpthread"})
	return nil
}

var errStatic = errors.New("-static is not supported, because the runtime loads device code and NVIDIA's driver with dlopen; " +
	"use -static-libstdc++ and -static-libgcc, or link statically only some libraries")

// offerOurs adds goffload's runtime to the vendor's, and leaves what the options allow.
func (p *planner) offerOurs(l *linkPlan, abi *steps.ABI) error {
	if p.Has("-static") {
		abi.Shared = ""
	}
	hasVendor := abi.Static != "" || abi.Shared != ""
	switch {
	case p.Runtime == "vendor" && hasVendor:
		return nil
	case p.Has("-static") && hasVendor && p.Runtime == "":
		p.warn("goffload's runtime cannot be linked with -static; linking NVIDIA's instead, so the program needs a GPU [--goffload-runtime=vendor]")
		return nil
	case p.Has("-static"):
		return errStatic
	case p.Runtime == "vendor":
		return fmt.Errorf("--goffload-runtime=vendor: %s", abi.NoVendor)
	case p.Runtime == "go":
		abi.Static, abi.Shared, abi.NoVendor = "", "", "--goffload-runtime=vendor links the vendor's"
	}
	r, err := p.installRuntime()
	if err != nil {
		return err
	}
	exports, archive := runtime.OpenMP, ""
	if abi.Language == target.CUDA {
		exports, archive = runtime.CUDA(abi.Toolkit)
		abi.Exports = map[int]string{}
		for _, major := range runtime.CUDAVersions {
			object, _ := runtime.CUDA(major)
			abi.Exports[major] = r.path(object)
		}
	}
	l.needs, abi.Ours = append(l.needs, r.needs...), []string{r.path(runtime.Loader), r.path(exports), r.linker, "-ldl", "-lpthread"}
	if abi.Static == "" {
		return nil
	}
	return p.serveOtherLinkers(l, r.linker, r.path(archive), abi.Static)
}

// serveOtherLinkers adds a folder that this link has no use for. CMake sees it here, and hands
// it to a C++ compiler that is to link CUDA objects with -lcudart_static. That name then finds
// goffload's runtime, whose weak symbols give way if the program needs NVIDIA's after all.
func (p *planner) serveOtherLinkers(l *linkPlan, files ...string) error {
	const name = "libcudart_static.a"
	dir, needs, err := p.install("cudart", steps.Install{Files: map[string][]byte{name: linkerScript(files...)}}, nil, name)
	l.args, l.needs = append(l.args, "-L"+dir), append(l.needs, needs...)
	return err
}

// linkerScript returns what a linker takes for a library that consists of those files.
func linkerScript(files ...string) []byte {
	return []byte(`GROUP("` + strings.Join(files, `" "`) + `" -ldl -lpthread)` + "\n")
}

// cudaMajor returns which of the runtime's versions of CUDA the command's headers and libraries follow.
func (p *planner) cudaMajor() int {
	toolkit, _ := p.Tools.CUDA() // the caller reports any error
	versions := runtime.CUDAVersions
	return min(max(toolchain.VersionOf(toolkit).Major, versions[0]), versions[len(versions)-1])
}

func (p *planner) vendorCUDA() (steps.ABI, error) {
	abi := steps.ABI{Language: target.CUDA, Prefer: p.CUDARuntime(), NoVendor: "NVIDIA's runtime needs a CUDA toolkit with libcudart; pass --cuda-path=DIR"}
	toolkit, err := p.Tools.CUDA()
	if abi.Toolkit = p.cudaMajor(); toolkit != nil {
		abi.Static, abi.Shared = toolkit.StaticRuntime, toolkit.SharedRuntime
		if toolkit.DeviceRuntime != "" { // for what nvcc has device-linked
			abi.Beside = []string{toolkit.DeviceRuntime}
		}
	}
	return abi, err
}

func (p *planner) vendorOpenMP() (steps.ABI, error) {
	abi := steps.ABI{Language: target.OpenMP, NoVendor: fmt.Sprintf(
		"LLVM's runtime needs the libomptarget of clang %d, which is not installed; on Debian, clang-19 has one in libomp-19-dev", p.Tools.Clang.Major)}
	library, err := p.Tools.OpenMP()
	if err == nil {
		abi.Shared = library.Offloading
	}
	return abi, err
}

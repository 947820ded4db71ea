package plan

import (
	"fmt"
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/toolchain"
	"goffload/internal/target"
)

// cudaTargets says what CUDA is compiled for.
type cudaTargets struct {
	codes []cmdline.Code // one for each device pass, oldest first
	cpu   bool           // a CPU image is lowered from one of them
	named []string       // the GPUs that the user asked for
}

// cudaTargets returns what the options ask for, as far as the tools can make it.
func (p *planner) cudaTargets() (t cudaTargets, err error) {
	toolkit, err := p.Tools.CUDA()
	if err != nil {
		return t, err
	}
	if t.codes, t.cpu, err = p.Codes(toolchain.VersionOf(toolkit).Archs()); err != nil {
		return t, err
	}
	if len(t.codes) == 0 {
		code := p.PortableCode()
		// A fatbinary by itself is for NVIDIA's driver, and the CPU alone needs no PTX.
		code.PTX = code.PTX && (!t.cpu || p.NativeIsCPU)
		return cudaTargets{codes: []cmdline.Code{code}, cpu: t.cpu || !p.Has("-fatbin", "-dlink=")}, nil
	}
	for i, code := range t.codes {
		wanted := names(code.Cubins)
		if len(wanted) == 0 {
			wanted = []string{code.Arch.Name}
		}
		t.named = append(t.named, wanted...)
		if nearest := p.Tools.Clang.Nearest(code.Arch); nearest != code.Arch {
			p.warn("clang %d does not know %s, so it is built from PTX for %s, and __CUDA_ARCH__ says so",
				p.Tools.Clang.Major, code.Arch, nearest)
			t.codes[i].Arch = nearest
		}
		if toolkit == nil && !code.PTX {
			p.warn("there is no ptxas to assemble for %s, so its PTX is embedded after all; --cuda-path=DIR names a toolkit", code.Arch)
		}
		if toolkit == nil {
			t.codes[i].PTX, t.codes[i].Cubins = true, nil
		}
	}
	t.codes = cmdline.MergeCodes(t.codes)
	return t, nil
}

// forCPU returns which code the CPU device runs.
func (t cudaTargets) forCPU() int {
	var sms []int
	for _, code := range t.codes {
		sm, _ := code.Arch.SM()
		sms = append(sms, sm)
	}
	return cpuimage.Choose(sms)
}

// label names the pass for one of the codes in diagnostics.
func (t cudaTargets) label(i int) string {
	code := t.codes[i]
	switch {
	case i != t.forCPU() || !t.cpu:
		return code.Arch.Name
	case !code.PTX && len(code.Cubins) == 0:
		return target.CPUDevice.Name
	}
	return fmt.Sprint(code.Arch, " and ", target.CPUDevice)
}

// alike are the architectures between which LLVM's optimizer and code generator make no difference. The newer
// ones have only more intrinsics, which the front end refuses for the older. See testsuite/speed/dedupe.test.
var alike = []string{"sm_80", "sm_86", "sm_87", "sm_89"}

// isAlike reports whether one of the codes is alike to another.
func (t cudaTargets) isAlike(i int) bool {
	isListed := func(code cmdline.Code) bool { return slices.Contains(alike, code.Arch.Name) }
	return isListed(t.codes[i]) && (slices.ContainsFunc(t.codes[:i], isListed) || slices.ContainsFunc(t.codes[i+1:], isListed))
}

func (t cudaTargets) namedGPUs() string {
	return strings.Join(slices.Compact(slices.Clone(t.named)), ", ")
}

func names(archs []target.Arch) (list []string) {
	for _, arch := range archs {
		list = append(list, arch.Name)
	}
	return list
}

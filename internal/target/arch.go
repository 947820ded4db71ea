// Package target is the vocabulary that the rest of goffload shares: offload
// languages, device architectures and the compiler passes that pair them.
package target

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"goffload/internal/lazy"
)

// HostTriple is the one host that goffload builds for. It is also the triple
// of the CPU device.
const HostTriple = "x86_64-pc-linux-gnu"

// A Family is a group of architectures that share a back end.
type Family uint8

// The families. The zero value is the host, which is not a device.
const (
	Host Family = iota
	CPU
	NVPTX
	AMDGCN
	SPIRV
)

// Triple returns the LLVM target triple of the family.
func (f Family) Triple() string {
	switch f {
	case NVPTX:
		return "nvptx64-nvidia-cuda"
	case AMDGCN:
		return "amdgcn-amd-amdhsa"
	case SPIRV:
		return "spirv64"
	default:
		return HostTriple
	}
}

// An Arch is a value of --offload-arch. The zero Arch is the host.
type Arch struct {
	Family Family
	Name   string
}

var (
	// CPUDevice is the host's processor used as a device.
	CPUDevice = Arch{CPU, "cpu"}

	// PortablePTX is the architecture of a CUDA build that names no GPU: the
	// oldest that both CUDA 12 and CUDA 13 accept.
	PortablePTX = Arch{NVPTX, "sm_75"}
)

var spellings = []struct {
	pattern func() *regexp.Regexp
	family  Family
}{
	{lazy.Regexp(`^cpu$`), CPU},
	{lazy.Regexp(`^sm_[1-9][0-9][0-9]?[af]?$`), NVPTX},
	{lazy.Regexp(`^gfx[0-9][0-9a-f]+$`), AMDGCN},
	{lazy.Regexp(`^spirv64$`), SPIRV},
}

// ParseArch reads an architecture's name.
func ParseArch(name string) (Arch, error) {
	for _, s := range spellings {
		if s.pattern().MatchString(name) {
			return Arch{s.family, name}, nil
		}
	}
	return Arch{}, fmt.Errorf("unknown offload architecture %q; use cpu, sm_NN, gfxNNN, spirv64 or native", name)
}

func (a Arch) String() string {
	if a.Family == Host {
		return "host"
	}
	return a.Name
}

// IsGPU reports whether a is neither the host nor the CPU device.
func (a Arch) IsGPU() bool { return a.Family > CPU }

// SM splits an NVPTX architecture such as sm_90a into 90 and "a".
func (a Arch) SM() (number int, suffix string) {
	rest := strings.TrimPrefix(a.Name, "sm_")
	digits := strings.TrimRight(rest, "af")
	number, _ = strconv.Atoi(digits) // zero for other families
	return number, rest[len(digits):]
}

// Compare orders NVPTX architectures from the oldest.
func (a Arch) Compare(b Arch) int {
	x, _ := a.SM()
	y, _ := b.SM()
	return cmp.Or(x-y, strings.Compare(a.Name, b.Name))
}

// Serves reports whether code that was compiled for a can go into an image for b.
// A newer NVIDIA GPU runs the PTX of an older one, unless that has a suffix.
func (a Arch) Serves(b Arch) bool {
	_, suffix := a.SM()
	return a == b || a.Family == NVPTX && b.Family == NVPTX && suffix == "" && a.Compare(b) < 0
}

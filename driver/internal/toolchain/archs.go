package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"goffload/internal/lazy"
	"goffload/internal/target"
)

// A generation is one of NVIDIA's architectures, without a suffix.
type generation struct {
	sm          int
	clang       int     // the first that compiles for it, also with the suffix "a"
	first, last Version // the toolkits that assemble for it; zero for no bound
}

var generations = []generation{
	{sm: 50, last: Version{12, 9}}, {sm: 52, last: Version{12, 9}}, {sm: 53, last: Version{12, 9}},
	{sm: 60, last: Version{12, 9}}, {sm: 61, last: Version{12, 9}}, {sm: 62, last: Version{12, 9}},
	{sm: 70, last: Version{12, 9}}, {sm: 72, last: Version{12, 9}},
	{sm: 75}, {sm: 80}, {sm: 86}, {sm: 87},
	{sm: 88, clang: 22, first: Version{13, 0}},
	{sm: 89}, {sm: 90},
	{sm: 100, clang: 20, first: Version{12, 8}},
	{sm: 101, clang: 20, first: Version{12, 8}, last: Version{12, 9}},
	{sm: 103, clang: 22, first: Version{12, 9}},
	{sm: 110, clang: 22, first: Version{13, 0}},
	{sm: 120, clang: 20, first: Version{12, 8}},
	{sm: 121, clang: 22, first: Version{12, 9}},
}

func (g generation) arch() target.Arch {
	return target.Arch{Family: target.NVPTX, Name: fmt.Sprint("sm_", g.sm)}
}

func (v Version) before(other Version) bool {
	return v.Major < other.Major || v.Major == other.Major && v.Minor < other.Minor
}

// Archs returns the architectures that a toolkit of this version assembles for.
func (v Version) Archs() (archs []target.Arch) {
	for _, g := range generations {
		if !v.before(g.first) && (g.last == Version{} || !g.last.before(v)) {
			archs = append(archs, g.arch())
		}
	}
	return archs
}

// Nearest returns the architecture, or if clang does not know that one, the newest
// that it does know and whose PTX serves it. A name that is no architecture, as far as
// goffload can tell, is returned for clang to reject.
func (c *Clang) Nearest(arch target.Arch) target.Arch {
	sm, suffix := arch.SM()
	at := slices.IndexFunc(generations, func(g generation) bool { return g.sm == sm })
	if at < 0 && sm < generations[len(generations)-1].sm || at >= 0 && generations[at].clang <= c.Major && suffix != "f" {
		return arch
	}
	for _, g := range slices.Backward(generations) {
		if g.clang <= c.Major && (g.sm == sm || g.sm < sm && g.last == Version{}) {
			return g.arch()
		}
	}
	return arch
}

var (
	capability = lazy.Regexp(`(?m)^(\d+)\.(\d)\s*$`)
	gfxVersion = lazy.Regexp(`(?m)^gfx_target_version ([1-9]\d*)$`)
)

// FindGPUs returns the architectures of this machine's GPUs. It asks what comes
// with their drivers, since clang's own tools for this are packaged apart.
func FindGPUs() (gpus []target.Arch) {
	out, _ := exec.Command("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").Output() // none without it
	for _, m := range capability().FindAllStringSubmatch(string(out), -1) {
		gpus = append(gpus, target.Arch{Family: target.NVPTX, Name: "sm_" + m[1] + m[2]})
	}
	for _, path := range glob("/sys/class/kfd/kfd/topology/nodes", "*/properties") {
		properties, _ := os.ReadFile(path) // a GPU that is hidden from this process cannot be read
		gpus = append(gpus, amdGPUs(string(properties))...)
	}
	slices.SortFunc(gpus, func(a, b target.Arch) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(gpus)
}

// amdGPUs reads the kernel's description of a node, in which gfx90a is 90010.
func amdGPUs(properties string) (gpus []target.Arch) {
	for _, m := range gfxVersion().FindAllStringSubmatch(properties, -1) {
		v, _ := strconv.Atoi(m[1])
		gpus = append(gpus, target.Arch{Family: target.AMDGCN, Name: fmt.Sprintf("gfx%d%x%x", v/10000, v/100%100, v%100)})
	}
	return gpus
}

package toolchain

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// A Host is how clang compiles a source for the host.
type Host struct {
	CXXDirs   []string // the C++ library's include folders
	CDirs     []string // clang's own, then the C library's
	Processor string
	Features  []string
}

// describeHost asks clang what it would do with the arguments. If it rejects them,
// the answer is empty, and the host pass reports why.
func (c *Clang) describeHost(args []string) Host {
	out, _ := exec.Command(c.Path, append([]string{"-###", "-fsyntax-only"}, args...)...).CombinedOutput()
	_, command, _ := strings.Cut(string(out), ` "-cc1" `)
	words, _ := shlex.Split(command)

	var h Host
	for i := 0; i+1 < len(words); i++ {
		switch value := words[i+1]; words[i] {
		case "-internal-isystem", "-internal-externc-isystem":
			h.CDirs = append(h.CDirs, value)
		case "-target-cpu":
			h.Processor = value
		case "-target-feature":
			h.Features = append(h.Features, value)
		}
	}
	isCXX := func(dir string) bool { return strings.Contains(dir, "/c++/") }
	first := slices.IndexFunc(h.CDirs, func(dir string) bool { return strings.HasPrefix(dir, c.ResourceDir) })
	if first < 0 { // -nobuiltininc
		first = max(0, slices.IndexFunc(h.CDirs, func(dir string) bool { return !isCXX(dir) }))
	}
	h.CXXDirs, h.CDirs = h.CDirs[:first], h.CDirs[first:]
	return h
}

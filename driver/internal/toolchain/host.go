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
	Sysroot   string
	// Identity changes with all of that, and with clang's version and its configuration files.
	Identity string
}

// FrontEnd returns what clang would pass to its front end, or nothing if it rejects the arguments.
func (c *Clang) FrontEnd(args []string) []string {
	words, _ := c.ask(args)
	return words
}

func (c *Clang) ask(args []string) (frontEnd []string, answer string) {
	out, _ := exec.Command(c.Path, append([]string{"-###"}, args...)...).CombinedOutput()
	_, command, _ := strings.Cut(string(out), ` "-cc1" `)
	frontEnd, _ = shlex.Split(command)
	return frontEnd, string(out)
}

// describeHost asks clang what it would do with the arguments. If it rejects them,
// the answer is empty, and the host pass reports why.
func (c *Clang) describeHost(args []string) Host {
	words, answer := c.ask(append([]string{"-fsyntax-only"}, args...))
	h := Host{Identity: answer}
	for i := 0; i+1 < len(words); i++ {
		switch value := words[i+1]; words[i] {
		case "-internal-isystem", "-internal-externc-isystem":
			h.CDirs = append(h.CDirs, value)
		case "-isysroot":
			h.Sysroot = value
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

// Package clang says where a stock clang may be, and how to start it. Package plain uses it, so the limit on that one's imports holds here too.
package clang

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strconv"
)

// The versions that goffload supports.
const (
	Oldest = 19
	Newest = 22
)

// Names returns what to look for, in order: plain clang, which the user chose, and then the oldest, for which Debian has the most libraries.
func Names() []string {
	names := []string{"clang"}
	for major := Oldest; major <= Newest; major++ {
		version := strconv.Itoa(major)
		names = append(names, "clang-"+version, "/usr/lib/llvm-"+version+"/bin/clang")
	}
	return names
}

// ResourceDir returns that of the clang at a path without links, or "" if the files around it do not tell.
// It saves running clang, which takes longer than all else that goffload does for a command with nothing to offload.
func ResourceDir(binary string) string {
	parent := path.Join(binary, "../../lib/clang")
	entries, _ := os.ReadDir(parent) // none if it is missing
	if len(entries) != 1 {
		return ""
	}
	version := entries[0].Name()
	if name := path.Base(binary); name != "clang" && name != "clang-"+version {
		return ""
	}
	return path.Join(parent, version)
}

// Major returns the version of the clang that has this resource folder, and whether goffload supports it.
func Major(resourceDir string) (major int, supported bool) {
	major, _ = strconv.Atoi(path.Base(resourceDir))
	return major, Oldest <= major && major <= Newest
}

// WithHugePages has glibc grow the heap in large steps, which saves a short compile a tenth of its time in page
// faults. An environment that has tunables of its own is left as it is.
func WithHugePages(env []string) []string {
	const name = "GLIBC_TUNABLES="
	if slices.ContainsFunc(env, func(v string) bool { return bytes.HasPrefix([]byte(v), []byte(name)) }) {
		return env
	}
	return append(env, name+"glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000")
}

package job

import (
	"slices"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/pch"
)

// A Clang is the command of a pass. It stays in its parts until it is run, so that
// the cache and the launcher can make others of it.
type Clang struct {
	Program string
	Shared  []string // the flags that any source could share
	Own     []string // the others, and those that say what to make
	Added   []string // by the executors on its way
	Output  string   // if it writes one
	Depfile Depfile
	Type    string // for -x, if the source's name does not tell
	Source  string
}

// A Depfile is one for a pass to write, if it has an option.
type Depfile struct {
	Option        string // such as -MD
	Path          string
	AllowsMissing bool // as for -MG
}

// OmitsSystem reports whether the system's headers are left out of it.
func (d Depfile) OmitsSystem() bool { return d.Option == "-MMD" || d.Option == "-MM" }

// Argv returns the command's words.
func (c Clang) Argv() []string {
	argv := slices.Concat([]string{c.Program}, c.Shared, c.Own, c.Added)
	if c.Output != "" {
		argv = append(argv, "-o", c.Output)
	}
	if d := c.Depfile; d.Option != "" {
		argv = append(argv, d.Option)
		if d.AllowsMissing {
			argv = append(argv, "-MG")
		}
		argv = append(argv, "-MF", d.Path, "-MT", depfile.Target)
	}
	if c.Type != "" {
		argv = append(argv, "-x", c.Type)
	}
	return append(argv, c.Source)
}

// A Parse tells the cache and the launcher about a pass that reads the user's source.
type Parse struct {
	Type      string   // the source's language, as -x names it
	Forced    []string // the names given to -include
	UserDirs  []string // and to -I
	QuoteDirs []string // and to -iquote
	Sysroot   string
	Paths     cmdline.PathUses

	// Inodes are in the names of OpenMP's kernels, so a copy of a file is not as good as the file.
	Inodes bool
	// Precompile says that the options allow a precompiled header. Headers decides which ones may be in it.
	Precompile bool
	// HidesPaths says that nothing in its output tells a header's relative path from the absolute one
	// that a precompiled header has.
	HidesPaths bool
	Headers    pch.Pass
	Prelude    bool // the shared flags have clang read a great deal before the source
}

// Dialect marks a pass over CUDA, which is to accept what nvcc does.
type Dialect struct {
	Device      bool
	NVCC        bool // the command is read as nvcc's
	Relocatable bool
	Quiet       bool // as for -w
	SystemDirs  []string
}

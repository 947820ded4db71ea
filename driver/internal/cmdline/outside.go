package cmdline

import (
	"os"
	"slices"
	"strings"

	"goffload/internal/lazy"
)

// outside lists, by how they begin, the options with which a job writes files of its own,
// reads some that no argument names, prints what differs from run to run, or may do any of that.
var outside = strings.Fields(`
	-v --verbose -H --trace-includes -Xclang -Xpreprocessor -Xassembler -Wp, -Wa, -mllvm -fplugin -fpass-plugin
	-include-pch --include -imacros --imacros -ivfsoverlay -vfsoverlay --vfsoverlay -fmodule -fcxx-modules -fprebuilt-module -F -iframework
	-fprofile-use -fprofile-instr-use -fprofile-sample-use -fauto-profile -fdebug-macro -gembed-source -grecord- -frecord-
	-serialize-diagnostics --serialize-diagnostics -foptimization-record- -fthin-link-bitcode -gen-cdb-fragment-path
	-ftime-report -fproc-stat-report -print-stats -dependency- -module-dependency-dir -fdiagnostics-format -fdiagnostics-show-note-include-stack`)

var plainForwarded = lazy.Regexp(`^(-Wp(,-[DU]\w+(=\d+)?)+|-Wa,--noexecstack)$`)

// ReachesOutside reports whether the command's jobs may do more than their arguments,
// inputs and outputs show, so that each has to be run here and now.
func (c *Command) ReachesOutside() bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool {
		if a.Name == "-include" { // clang prefers one that the user has precompiled
			_, errPCH := os.Stat(a.Value + ".pch")
			_, errGCH := os.Stat(a.Value + ".gch")
			return errPCH == nil || errGCH == nil || len(a.Words) == 1
		}
		// goffload's own options for LLVM and ptxas are plain ones, and so are what distributions pass to the preprocessor and the assembler.
		isPlain := a.To == Ptxas || a.Name == "-Xcodegen" || len(a.Words) == 1 && plainForwarded().MatchString(a.Words[0])
		return a.besideOutput || a.Name != "" && !isPlain && a.BeginsWith(outside)
	})
}

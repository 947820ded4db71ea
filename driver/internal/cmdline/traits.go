package cmdline

import (
	"os"
	"slices"
	"strings"

	"goffload/internal/lazy"
)

// Traits are what an option means for how jobs can be divided and cached. One that has none is kept in one piece.
type Traits uint8

// The traits.
const (
	// SurvivesBitcode says that clang gives the same object in two runs, with bitcode between them, as in one.
	// Sanitizers and fast math do not. With -g, any edit would change the bitcode.
	SurvivesBitcode Traits = 1 << iota
	// ShapesOnlyIR says that it has done all its work on a device pass once that has written its IR.
	ShapesOnlyIR
	// ChoosesLibrary says that it decides which C++ library is used.
	ChoosesLibrary
	// outside says that a job may write files of its own, read some that no argument names,
	// or print what differs from run to run.
	outside
	// besideOutput says that the host pass writes a file which is named after its output.
	besideOutput
)

// traits lists options by how they begin. An option has those of every row that it fits.
var traits = []struct {
	Traits
	prefixes string
}{
	{SurvivesBitcode, `-D -U -I -isystem -iquote -idirafter -include -std= -stdlib= -pthread -W -w -pedantic
		-O1 -O2 -O3 -Os -Oz -fPIC -fpic -fPIE -fpie -fvisibility -fopenmp -fexceptions -fno-exceptions -fno-rtti
		-fno-strict-aliasing -fwrapv -ffunction-sections -fdata-sections -fno-omit-frame-pointer -fstack-protector
		-fstack-clash-protection -fcf-protection --gcc-install-dir= -fgpu-flush- -fgpu-approx- -ffile-prefix-map=
		-fcolor-diagnostics -fdiagnostics-color -m64 -march= -mtune= -msse -mavx -mfma`},
	{ShapesOnlyIR, `-g -lineinfo -ffast-math -fno-fast-math -ffinite-math- -fno-finite-math- -fmath-errno -fno-math-errno
		-ffp-contract= -fno-gpu-flush- -fno-gpu-approx- -fapprox-func -freciprocal-math -fmacro-prefix-map=
		-fdebug-prefix-map= -fdebug-compilation-dir= -ftemplate- -fconstexpr- -fpermissive -fmessage-length=
		-ferror-limit= -frtti -fsized-deallocation -fno-common -fno-plt`},
	{ChoosesLibrary, `--gcc- --sysroot -stdlib`},
	{outside, `-v --verbose -H --trace-includes -Xclang -Xpreprocessor -Xassembler -Wp, -Wa, -mllvm -fplugin -fpass-plugin
		-include-pch --include -imacros --imacros -ivfsoverlay -vfsoverlay --vfsoverlay -fmodule -fcxx-modules
		-fprebuilt-module -F -iframework -fprofile-use -fprofile-instr-use -fprofile-sample-use -fauto-profile
		-fdebug-macro -gembed-source -grecord- -frecord- -serialize-diagnostics --serialize-diagnostics
		-foptimization-record- -fthin-link-bitcode -gen-cdb-fragment-path -ftime-report -fproc-stat-report -print-stats
		-dependency- -module-dependency-dir -fdiagnostics-format -fdiagnostics-show-note-include-stack`},
	{outside | besideOutput, `--coverage -coverage -ftest-coverage -fprofile-arcs -fstack-usage -gsplit-dwarf
		-fsave-optimization-record -save-stats`},
}

// Is reports whether the option has any of the traits.
func (a Arg) Is(wanted Traits) bool {
	for _, row := range traits {
		if a.Name == "" || len(a.Words) == 0 || row.Traits&wanted == 0 {
			continue
		}
		for prefix := range strings.FieldsSeq(row.prefixes) {
			if strings.HasPrefix(a.Words[0], prefix) {
				return true
			}
		}
	}
	return false
}

// WritesBesideOutput reports whether the host pass names other files after its
// output, which therefore cannot be a temporary.
func (c *Command) WritesBesideOutput() bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Is(besideOutput) })
}

var plainForwarded = lazy.Regexp(`^(-Wp(,-[DU]\w+(=\d+)?)+|-Wa,--noexecstack)$`)

// ReachesOutside reports whether the command's jobs may do more than their arguments,
// inputs and outputs show, so that each has to be run here and now.
func (c *Command) ReachesOutside() bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool {
		switch {
		case a.Name == "-include": // clang prefers one that the user has precompiled
			_, errPCH := os.Stat(a.Value + ".pch")
			_, errGCH := os.Stat(a.Value + ".gch")
			return errPCH == nil || errGCH == nil || len(a.Words) == 1
		case a.To == Ptxas, a.Name == "-Xcodegen", !a.Is(outside):
			return false
		}
		// What distributions pass to the preprocessor and the assembler is harmless.
		return len(a.Words) > 1 || !plainForwarded().MatchString(a.Words[0])
	})
}

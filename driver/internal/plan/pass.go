package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/dialect"
	"goffload/driver/internal/job"
	"goffload/driver/internal/layout"
	"goffload/driver/internal/steps"
	"goffload/driver/internal/toolchain"
	"goffload/headers"
	"goffload/internal/target"
	"goffload/macros"
)

// A pass is a run of clang over a source, short of what it is to produce.
type pass struct {
	source *source
	arch   target.Arch
	label  string   // names it in diagnostics, if the architecture's name does not
	flags  []string // goffload's own, which the user's may override
	last   []string // those which they may not
	own    []string // those which another source could not share
	needs  []string // files from other jobs
	file   string   // to be read instead of the source

	dialect   *job.Dialect // for CUDA
	libraries []string     // the folders of the toolkit's headers

	isAlike bool     // LLVM does not tell its architecture from another pass's
	layouts string   // a file for the dump of them that it prints
	runtime []string // OpenMP's device runtime, if its code is to be linked with that
}

func (c pass) kind() target.Kinds {
	return target.Pass{Language: c.source.Language, Arch: c.arch}.Kind()
}
func (c pass) target() string { return cmp.Or(c.label, c.arch.String()) }

func (c pass) temp(extension string) string { return c.source.temp("." + c.arch.String() + extension) }

// with returns the pass with more of goffload's last flags.
func (c pass) with(flags ...string) pass {
	c.last = slices.Concat(c.last, flags)
	return c
}

// toUnoptimizedText has a pass write IR for another job to optimize.
var toUnoptimizedText = []string{"-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"}

// runPass adds a pass that writes output, or nothing if that is empty.
func (p *planner) runPass(c pass, output string, action ...string) {
	c = p.libgomp.apply(c)
	s := c.source
	users := p.For(p.takes(c), c.arch)
	if p.NVCC && s.IsC() && !p.CXX { // nvcc keeps its dialect of C++ from C
		users = slices.DeleteFunc(users, isCXXDialect)
	}
	// Code that has met only GCC may overflow where just clang exploits that. A sanitizer should still report it.
	if p.NVCC && c.kind().Has(target.HostPasses) && !slices.ContainsFunc(users, checksOverflow) {
		users = append([]string{"-fwrapv"}, users...)
	}
	if c.dialect != nil {
		users = dialect.Options(users, p.Tools.Clang.Major, p.NVCC)
	}
	flags := slices.Concat(p.clangFlags(), p.mode(p.CXX), c.flags, macros.Flags(c.kind(), p.HostMacros), users, c.last)
	if p.headers.dir != "" && s.Language != target.OpenCL {
		flags = append(flags, "-idirafter", p.headers.path(headers.Public))
		c.needs = slices.Concat(c.needs, p.headers.files)
		if len(cmdline.PathUsesOf(users).FileMaps()) > 0 { // the user cannot know this folder
			flags = append(flags, "-ffile-prefix-map="+p.headers.dir+"=goffload")
		}
	}
	command := job.Clang{
		Program: p.Tools.Clang.Path, Shared: flags, Own: slices.Concat(c.own, action),
		Output: output, Type: s.Type, Source: cmp.Or(c.file, s.Path),
	}
	if command.Source == "-" {
		command.Source = p.Stdin
		command.Shared = slices.Insert(flags, len(p.clangFlags()), "-iquote", ".")
	}
	outputs := fileOutputs(output)
	if path := c.temp(".d"); p.depfileOption() != "" && c.file == "" && !slices.Contains(s.depfiles, path) {
		allowsMissing := p.Goal == cmdline.Dependencies && p.Has("-MG")
		command.Depfile = job.Depfile{Option: p.depfileOption(), Path: path, AllowsMissing: allowsMissing}
		s.depfiles, outputs = append(s.depfiles, path), append(outputs, path)
	}
	j := p.add(s, job.Job{
		Name: "device pass", Target: c.target(), Clang: command, Dialect: c.dialect,
		Inputs: slices.Compact(append([]string{command.Source}, c.needs...)), Outputs: outputs,
	})
	if c.kind().Has(target.HostPasses) {
		j.Name = "compile"
	}
	if c.layouts != "" {
		j.Outputs, j.Stdout, j.Keeps = append(j.Outputs, c.layouts), c.layouts, layout.Matters
	}
	p.describeParse(j, c)
}

func checksOverflow(word string) bool {
	return word == "-ftrapv" || strings.HasPrefix(word, "-fsanitize=")
}

// takes returns the destinations whose options a pass gets.
func (p *planner) takes(c pass) target.Kinds {
	switch kind := c.kind(); {
	case kind == target.CUDADevice && macros.InstructionSets(kind, p.HostMacros):
		return kind | cmdline.HostProcessor
	case kind.Has(target.HostPasses) && p.optimizesAtLink():
		return kind | cmdline.LTO
	default:
		return kind
	}
}

func (*planner) mode(cxx bool) []string {
	if cxx {
		return []string{"--driver-mode=g++"}
	}
	return nil
}

// depfileOption returns the one that the passes get, if any.
func (p *planner) depfileOption() string {
	if p.Goal == cmdline.Dependencies {
		return p.Last("-M", "-MM").Name
	}
	return p.Last("-MD", "-MMD").Name
}

// bundles reports whether the request is for the host's code with the device's in it.
func (p *planner) bundles() bool { return p.Goal >= cmdline.Assembly && p.Side() == cmdline.BothSides }

// action returns the flags that make clang stop at the request's goal.
func (p *planner) action() []string {
	flags := []string{map[cmdline.Goal]string{
		cmdline.Dependencies: "-E", cmdline.Preprocessed: "-E", cmdline.Checked: "-fsyntax-only",
		cmdline.Assembly: "-S", cmdline.Object: "-c", cmdline.Linked: "-c",
	}[p.Goal]}
	if p.Has("-emit-llvm") {
		flags = append(flags, "-emit-llvm")
	}
	return flags
}

// finalPasses runs passes whose own output is what the user asked for. The text
// of several is joined, as clang does for -E.
func (p *planner) finalPasses(s *source, passes ...pass) {
	var parts []string
	for _, c := range passes {
		output := s.output
		switch {
		case p.Goal == cmdline.Checked || p.Goal == cmdline.Dependencies:
			output = ""
		case len(passes) > 1:
			output = c.temp(".i")
			parts = append(parts, output)
		}
		p.runPass(c, output, p.action()...)
	}
	if len(parts) > 0 {
		p.step(s, "join", steps.Concatenate{End: p.toolStamp(passes)}, parts, s.output)
	}
}

// toolStamp returns line markers that keep a compiler cache from serving an object that
// other tools made. Such a cache goes by this text, and sees neither the variables that
// choose the tools nor their files. See testsuite/driver/ccache.test.
func (p *planner) toolStamp(passes []pass) string {
	if slices.ContainsFunc(p.Args, func(a cmdline.Arg) bool { return a.Name == "-P" || a.Name == "-dM" }) {
		return ""
	}
	files := []string{p.Tools.Self, p.Tools.Clang.Path}
	for _, c := range passes {
		if math, err := p.Tools.FindMath(c.arch); c.arch.IsGPU() && err == nil {
			files = append(files, math.Libraries...)
		}
	}
	if toolkit, _ := p.Tools.CUDA(); toolkit != nil { // an error has been seen if it matters
		files = append(files, toolkit.Ptxas)
	}
	return fmt.Sprintf("# 1 %s\n# 1 \"<goffload %s>\"\n", strconv.Quote(p.headers.path(uncachedFile)), steps.Digest(nil, files, toolchain.Stamp(files), p.ExtraFlags))
}

// onSide returns the passes that --offload-host-only or --offload-device-only leave.
func (p *planner) onSide(host pass, devices []pass) []pass {
	switch p.Side() {
	case cmdline.HostOnly:
		return []pass{host}
	case cmdline.DeviceOnly:
		return devices
	}
	return append(slices.Clip(devices), host)
}

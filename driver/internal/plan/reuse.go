package plan

import (
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/driver/internal/pch"
	"goffload/internal/target"
)

// repeatable lets the cache answer for a job, unless some option reaches outside it.
func (p *planner) repeatable(j *job.Job, s *source) *job.Job {
	j.Repeatable = !p.reachesOutside
	isNative := func(word string) bool { return strings.HasSuffix(word, "=native") }
	if j.Repeatable && (j.Parse != nil || slices.ContainsFunc(j.Argv, isNative)) {
		j.Context = p.hostOf(s).Identity
	}
	return j
}

// classify puts a job in one class with those for alike architectures that have the same arguments.
func (p *planner) classify(j *job.Job, c pass) {
	if c.isAlike && j.Repeatable {
		name := strings.NewReplacer(c.arch.Name, "", p.Scratch, "").Replace(strings.Join(j.Argv, "\x00"))
		j.Class = &job.Class{Name: name, Arch: c.arch.Name}
	}
}

// describeParse tells the cache and the launcher about a pass.
func (p *planner) describeParse(j *job.Job, c pass) {
	s, flags := c.source, j.Clang.Shared
	if c.file != "" || s.Path == "-" || s.Language != target.CUDA && !s.IsCFamily() || p.reachesOutside {
		return
	}
	j.Parse = &job.Parse{
		Type: p.typeOf(s), Sysroot: p.hostOf(s).Sysroot, Paths: cmdline.PathUsesOf(flags),
		Inodes: s.Language == target.OpenMP, Prelude: s.Language == target.CUDA,
	}
	if s.Language == target.CUDA && p.Relocatable() && !p.renamesModule(s) {
		j.Parse.Paths.DigestsSource = true
	}
	for i, word := range flags[:len(flags)-1] {
		if word == "-include" {
			j.Parse.Forced = append(j.Parse.Forced, flags[i+1])
		}
	}
	for _, a := range p.All("-I") {
		j.Parse.UserDirs = append(j.Parse.UserDirs, a.Value)
	}
	for _, a := range p.All("-iquote") {
		j.Parse.QuoteDirs = append(j.Parse.QuoteDirs, a.Value)
	}
	j.Parse.UserDirs = append(j.Parse.UserDirs, p.IncludePath...)

	// Both are for the passes that do a compile's work, and not for -E or -save-temps.
	compiles := p.bundles() && !slices.Contains(j.Clang.Own, "-E") && len(j.Outputs) > 0 && strings.HasPrefix(j.Outputs[0], p.Scratch)
	onHost := c.kind().Has(target.HostPasses)
	// OpenMP's device passes read the host's IR, which is only here. Relocatable CUDA's host
	// pass makes a symbol from a digest of the file's name, which would be the server's.
	j.Travels = compiles && p.Launcher != nil && s.Language == target.CUDA && (!onHost || !p.staysIR() && !p.Relocatable() && !p.usesLibgomp())
	// C's headers are quicker to parse than to load. IR would keep places in the source by other numbers.
	j.Parse.Precompile = compiles && !j.Travels && p.typeOf(s) != "c" && (!onHost || !p.staysIR()) && !p.describesHeaders(c)
	// A device pass's lines have the same paths either way, once they are cleaned.
	j.Parse.HidesPaths = s.Language == target.CUDA && j.Parse.Paths.Maps == nil && !slices.ContainsFunc(flags, func(word string) bool {
		return strings.HasPrefix(word, "-fsanitize=") || onHost && strings.HasPrefix(word, "-g") && word != "-g0"
	})
	j.Parse.Headers = p.precompiling(c)
	p.repeatable(j, s)
}

// precompiling tells package pch about a pass.
func (p *planner) precompiling(c pass) pch.Pass {
	host := p.hostOf(c.source)
	isOther := func(dir string) bool { return !isToolkitInclude(dir) }
	system := slices.Concat(host.CDirs, c.libraries, slices.DeleteFunc(p.userIncludes(), isOther))
	for i, flag := range c.flags {
		if flag == "-idirafter" { // as for omp.h
			system = append(system, c.flags[i+1])
		}
	}
	return pch.Pass{
		CUDA: c.source.Language == target.CUDA, Device: !c.kind().Has(target.HostPasses), Relocatable: p.Relocatable(), OwnDir: p.headers.dir,
		LibraryDirs: append(slices.Clip(host.CXXDirs), p.Tools.Clang.ResourceDir), SystemDirs: system,
	}
}

// describesHeaders reports whether a pass's debug information has what its headers merely
// declare, such as their using-declarations. Clang leaves those out of a precompiled one.
func (p *planner) describesHeaders(c pass) bool {
	if c.kind() == target.CUDADevice {
		return p.debug(c) == bundler.FullDebug
	}
	describes := false
	for _, a := range p.All("-g") {
		if a.Reaches(c.kind(), c.arch) && (a.Value == "0" || debugLevel().MatchString(a.Value)) {
			describes = !slices.Contains([]string{"0", "1", "mlt", "line-tables-only"}, a.Value)
		}
	}
	return describes
}

// typeOf returns the -x for a source in CUDA, C or C++.
func (p *planner) typeOf(s *source) string {
	switch {
	case s.Language == target.CUDA:
		return "cuda"
	case s.IsC() && (!p.CXX || s.Type != "") || s.linked:
		return "c"
	}
	return "c++"
}

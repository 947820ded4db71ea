package plan

import (
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/job"
	"goffload/driver/internal/pch"
	"goffload/internal/lazy"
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

// onlyLinks lets the cache run a job's linker without clang, unless clang is to look in the user's folders for its parts.
func (p *planner) onlyLinks(j *job.Job) *job.Job {
	j.OnlyLinks = !p.reachesOutside && p.Tools.Clang.IsBare() && !slices.ContainsFunc(j.Argv, searchOption().MatchString)
	return j
}

// markKin groups a job with those of the pass's kin that have the same arguments.
func (p *planner) markKin(j *job.Job, c pass) {
	if c.hasKin && j.Repeatable {
		j.Kin = &job.Kin{Group: strings.NewReplacer(c.arch.Name, "", p.Scratch, "").Replace(strings.Join(j.Argv, "\x00")), Arch: c.arch.Name}
	}
}

var searchOption = lazy.Regexp(`^(-B|--prefix|--config|--gcc-|--sysroot|-resource-dir)`)

// describeParse tells the cache and the launcher about a pass. The first of its arguments
// are those which any source could share, and own are the rest but for its files.
func (p *planner) describeParse(j *job.Job, c pass, shared int, own []string) {
	s := c.source
	if c.file != "" || s.Path == "-" || s.Language != target.CUDA && !s.IsCFamily() || p.reachesOutside {
		return
	}
	j.Parse = &job.Parse{
		Argv: append(slices.Clip(j.Argv[:shared]), "-x", p.typeOf(s)), Own: own,
		Sysroot: p.hostOf(s).Sysroot, Inodes: s.Language == target.OpenMP, Prelude: s.Language == target.CUDA,
	}
	for i, word := range j.Argv[:shared-1] {
		if word == "-include" {
			j.Parse.Forced = append(j.Parse.Forced, j.Argv[i+1])
		}
	}
	for _, a := range p.All("-I") {
		j.Parse.UserDirs = append(j.Parse.UserDirs, a.Value)
	}
	for _, a := range p.All("-iquote") {
		j.Parse.QuoteDirs = append(j.Parse.QuoteDirs, a.Value)
	}
	j.Parse.UserDirs = append(j.Parse.UserDirs, p.IncludePath...)
	if slices.Contains(j.Outputs, c.temp(".d")) {
		j.Parse.Depfile, j.Parse.OmitsSystem = c.temp(".d"), p.depfileFlags()[0] == "-MMD"
	}

	// Both are for the passes that do a compile's work, and not for -E or -save-temps.
	compiles := p.bundles() && !slices.Contains(own, "-E") && len(j.Outputs) > 0 && strings.HasPrefix(j.Outputs[0], p.Scratch)
	onHost := c.kind().Has(target.HostPasses)
	// OpenMP's device passes read the host's IR, which is only here. Relocatable CUDA's host
	// pass makes a symbol from a digest of the file's name, which would be the server's.
	j.Parse.Travels = compiles && p.Launcher != nil && s.Language == target.CUDA && (!onHost || !p.staysIR() && !p.Relocatable() && !p.usesLibgomp())
	// C's headers are quicker to parse than to load. IR would keep places in the source by other numbers.
	j.Parse.Precompile = compiles && !j.Parse.Travels && p.typeOf(s) != "c" && (!onHost || !p.staysIR()) && !p.describesHeaders(c)
	// A device pass's lines have the same paths either way, once they are cleaned.
	j.Parse.HidesPaths = s.Language == target.CUDA && !slices.ContainsFunc(j.Argv, func(word string) bool {
		return strings.Contains(word, "-prefix-map=") || strings.HasPrefix(word, "-fsanitize=") || onHost && strings.HasPrefix(word, "-g") && word != "-g0"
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

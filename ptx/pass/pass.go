// Package pass takes a kernel from what one thread does to the versions that the emitter writes.
//
// Each pass is a function from IR to IR, and this file has their order. Every kernel gets a version with
// one lane, which runs on any processor and for any launch. Most also get versions in vectors; see widen.go.
package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// A Pipeline compiles the kernels of one module, which share their device functions and helpers.
type Pipeline struct {
	// Targets are those to make vectors for, the best first. With none, a kernel gets one version, and little is inlined.
	Targets []*Target
	// Addressed are the functions that a call through a pointer may reach.
	Addressed func() []*ir.Func
	// ChecksBounds and ChecksAll are for goffload check. The second follows each thread by itself.
	ChecksBounds, ChecksAll bool
	// Quick leaves out the versions for unusual blocks, and the fast paths that make code long.
	Quick bool
	// After, if set, sees each function after each pass.
	After func(pass string, f *ir.Func)

	prepared map[*ir.Func]bool // false while it is under way
	finished map[*ir.Func]*ir.Func
	helpers  helpers
}

type pass struct {
	name string
	run  func(*ir.Func)
}

func (p *Pipeline) run(f *ir.Func, passes ...pass) {
	for _, pass := range passes {
		if pass.run(f); p.After != nil {
			p.After(pass.name, f)
		}
	}
}

var simplifying = pass{"simplify", simplify}

// prepare runs the passes that all versions share, and first on what the function calls.
func (p *Pipeline) prepare(f *ir.Func) {
	if p.prepared == nil {
		p.prepared, p.finished, p.helpers.byName = map[*ir.Func]bool{}, map[*ir.Func]*ir.Func{}, map[string]*ir.Func{}
	}
	if _, begun := p.prepared[f]; begun {
		return
	}
	p.prepared[f] = false
	p.run(f, pass{"translate", func(*ir.Func) {}}, simplifying, pass{"inline", p.inline}, simplifying,
		pass{"promote", p.promote}, simplifying, pass{"flatten", flatten}, simplifying, pass{"retype", retype}, pass{"spaces", inferShared}, pass{"narrow", narrow}, simplifying)
	p.prepared[f] = true
}

// check adds what goffload check needs.
func (p *Pipeline) check(f *ir.Func) {
	switch {
	case p.ChecksAll:
		p.run(f, pass{"volatile", weakenVolatileData}, pass{"undefined", trackUndefined}, pass{"check", checkAll}, simplifying)
	case p.ChecksBounds:
		p.run(f, pass{"check", checkBounds}, simplifying)
	}
}

// lowerOneLane is for threads that run one by one.
func (p *Pipeline) lowerOneLane(f *ir.Func) {
	p.run(f, pass{"threads", func(f *ir.Func) { placeThreads(f, &Version{Lanes: 1}) }}, pass{"rejoin", addRejoins},
		pass{"atomics", lowerAtomics}, pass{"waits", lowerWaits}, pass{"shared", lowerShared}, pass{"calls", p.bindCalls}, simplifying)
}

// lowerVectors returns false if the kernel's branches are too tangled.
func (p *Pipeline) lowerVectors(f *ir.Func, v *Version) (ok bool) {
	var g *analysis.Group
	p.run(f, pass{"threads", func(f *ir.Func) { placeThreads(f, v) }}, simplifying,
		pass{"interleave", func(f *ir.Func) { interleave(f, v.Lanes) }}, pass{"narrow", narrow}, simplifying,
		pass{"yield", addYields}, pass{"prefetch", addPrefetches})
	v.Yields = f.Has(func(v *ir.Value) bool { return v.Op == ir.Yield })
	p.run(f, pass{"broadcasts", protectBroadcasts}, pass{"loops", prepareBlocks}, pass{"calls", p.bindCalls},
		pass{"steps", func(f *ir.Func) {
			if g = analysis.Analyze(f, v.Lanes); g != nil && separateSteps(f, g) {
				g = analysis.Analyze(f, v.Lanes)
			}
		}})
	if g == nil {
		return false
	}
	v.Code, v.Waits = widen(f, g, v, &p.helpers), f.Has((*ir.Value).Waits)
	p.run(v.Code, pass{"widen", func(*ir.Func) {}}, pass{"shared", lowerShared}, simplifying, pass{"hoist", hoist})
	return true
}

// Function returns the finished code of a device function.
func (p *Pipeline) Function(f *ir.Func) *ir.Func {
	if f.IsFinished {
		return f
	}
	if p.prepare(f); p.finished[f] == nil {
		p.finished[f] = f.Clone()
		p.check(p.finished[f])
		p.run(p.finished[f], pass{"unused", markUnused}, pass{"polls", addPolls}, pass{"stack", checkStack})
		p.lowerOneLane(p.finished[f])
	}
	return p.finished[f]
}

func (p *Pipeline) bindCalls(f *ir.Func) {
	for v := range f.Values {
		if v.Op == ir.Call && v.Callee != nil {
			v.Callee = p.Function(v.Callee)
		}
	}
}

// A Kernel is a finished one.
type Kernel struct {
	Versions []Version
	Callees  []*ir.Func // all the device functions that it may run
	Recurses bool       // or calls through a pointer, so that its stack has no bound
	Polls    bool       // so it may wait for another block
	// OneLane says why it has no version in vectors, if it has none.
	OneLane string
}

// huge is a kernel's size, in values. The time that clang's register allocator takes grows with the square of it.
const huge = 50_000

// Kernel takes over a kernel's function.
func (p *Pipeline) Kernel(f *ir.Func) (k Kernel) {
	p.prepare(f)
	delete(p.prepared, f)
	p.run(f, pass{"exits", removeExits})
	p.check(f)
	p.run(f, pass{"unused", markUnused}, pass{"polls", addPolls}, pass{"flush", flushInHardware})
	k.Callees, k.Recurses = p.callees(f)
	calleeWaits := slices.ContainsFunc(k.Callees, func(f *ir.Func) bool { return f.Has((*ir.Value).Waits) })
	k.Polls = calleeWaits || f.Has(func(v *ir.Value) bool { return v.Op == ir.Poll })
	loops := analysis.FindLoops(f)
	switch {
	case len(p.Targets) == 0:
		k.OneLane = "it is built without optimization, for a debugger or with a sanitizer"
	case f.Size() > huge:
		k.OneLane, f.IsHuge = "it is so long that vectors would take minutes to compile", true
	case p.ChecksAll:
		k.OneLane = "it is checked"
	case calleeWaits:
		k.OneLane = "it may wait for other threads in a function that is recursive, huge or called through a pointer"
	case loops.Irreducible:
		k.OneLane = "it has a loop with several ways in"
	case LocalSize(f) > 16<<10:
		k.OneLane = "a thread has more than 16 KiB of local memory"
	default:
		for _, v := range vectorVersions(f, p.Targets) {
			v.IsQuick = p.Quick
			if !p.lowerVectors(f.Clone(), &v) {
				k.OneLane, k.Versions = "its threads can be in too many places at once", nil
				break
			}
			k.Versions = append(k.Versions, v)
			if p.Quick {
				break
			}
		}
	}
	p.lowerOneLane(f)
	plain := Version{Code: f, Lanes: 1, Waits: calleeWaits || f.Has((*ir.Value).Waits)}
	if fast := plain; len(p.Targets) > 0 && (k.OneLane != "" || len(loops.All) > 0 && !plain.Waits && !p.Quick) {
		if fast.Target = p.Targets[len(p.Targets)-1]; k.OneLane == "" {
			fast.Needs = TinyRows
		}
		k.Versions = slices.Insert(k.Versions, 0, fast)
	}
	k.Versions = append(k.Versions, plain)
	return k
}

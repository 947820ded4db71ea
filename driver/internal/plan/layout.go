package plan

import (
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/layout"
	"goffload/driver/internal/steps"
	"goffload/internal/target"
	"goffload/macros"
)

// refusesLayouts reports whether a difference is an error in any case: for OpenMP on a GPU, goffload's
// own choice of macros may be the cause, and so another compiler would give the right result.
func (p *planner) refusesLayouts(s *source) bool {
	return s.Language == target.OpenMP && p.HostMacros != macros.All
}

func (p *planner) checksLayouts(s *source) bool {
	// The dump goes to standard output, as would one that the user asked for.
	dumps := slices.ContainsFunc(p.All("-Xclang"), func(a cmdline.Arg) bool { return strings.Contains(a.Value, "dump") })
	return p.LayoutCheck && p.bundles() && (!p.Has("-w") || p.refusesLayouts(s)) && !dumps
}

// dumping returns a pass that also records its layouts.
func (p *planner) dumping(c pass) pass {
	if p.checksLayouts(c.source) {
		c = c.with(layout.Flags...)
		c.layouts = c.temp(".layouts")
	}
	return c
}

// compareLayouts returns the files that the job which writes the object waits for.
func (p *planner) compareLayouts(host pass, devices []pass) (gates []string) {
	if !p.checksLayouts(host.source) {
		return nil
	}
	werror := false
	for _, a := range p.All("-W") {
		werror = a.Value == "error" || werror && a.Value != "no-error"
	}
	for _, c := range devices {
		inputs := []string{host.temp(".layouts"), c.temp(".layouts")}
		if c.kind() == target.CUDADevice {
			inputs = append(inputs, c.temp(".ll"))
		}
		gates = append(gates, c.temp(".checked"))
		step := steps.CompareLayouts{Source: c.source.Path, GPU: c.arch.IsGPU(), Werror: werror || c.arch.IsGPU() && p.refusesLayouts(c.source)}
		p.repeatable(p.step(c.source, "compare layouts", step, inputs, c.temp(".checked")), c.source).Target = c.target()
	}
	return gates
}

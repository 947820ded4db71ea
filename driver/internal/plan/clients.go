package plan

import (
	"goffload/runtime"
)

// addClients links the ABIs of MLIR and Polly. They come last, in an archive, so that
// a library which the user names for them wins.
func (p *planner) addClients(l *linkPlan) error {
	if p.Has("-static") {
		return errStatic
	}
	r, err := p.installRuntime()
	if err != nil {
		return err
	}
	for _, prefix := range runtime.ClientPrefixes { // for a JIT's dlsym
		l.args = append(l.args, "-Wl,--export-dynamic-symbol="+prefix+"*")
	}
	l.args = append(l.args, r.path(runtime.Clients), r.linker, "-ldl", "-lpthread")
	l.needs = append(l.needs, r.needs...)
	return nil
}

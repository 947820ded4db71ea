package cpu

import (
	"math"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A resource lasts for as long as the program, a graph or a launch has a reference to it. One that has a handle is a user object.
type resource struct {
	named
	references int
	destroy    func() // is called with state held
}

// holdings counts the references of one graph.
type holdings map[*resource]int

func (r *resource) release(count int) {
	if r.references -= count; r.references == 0 {
		delete(objects, r.handle)
		r.destroy()
	}
}

func (h holdings) retainAll() {
	for r, count := range h {
		r.references += count
	}
}

func (h holdings) releaseAll() {
	for r, count := range h {
		r.release(count)
	}
	clear(h)
}

// hold returns a new resource of the graph's.
func (g *graph) hold(destroy func()) *resource {
	r := &resource{references: 1, destroy: destroy}
	g.holds[r] = 1
	return r
}

func isCount(n uint32) bool { return n > 0 && n <= math.MaxInt32 }

func resourceCalls() abi.Calls {
	return abi.Calls{
		"cuUserObjectCreate": func(out *uintptr, data, destructor uintptr, count, flags uint32) error {
			const destructorIsNotAwaited = 1
			if destructor == 0 || !isCount(count) || flags != destructorIsNotAwaited {
				return cu.InvalidValue
			}
			r := &resource{references: int(count), destroy: func() { go libc.Call(destructor, data) }}
			return locked(func() error { return give(out, r.register(r)) })
		},
		"cuUserObjectRetain": func(r *resource, count uint32) error {
			return set(&r.references, r.references+int(count), isCount(count))
		},
		"cuUserObjectRelease": func(r *resource, count uint32) error {
			if !isCount(count) || int(count) > r.references {
				return cu.InvalidValue
			}
			r.release(int(count))
			return nil
		},
		"cuGraphRetainUserObject": func(g *graph, r *resource, count, flags uint32) error {
			const moves = 1
			if !isCount(count) || flags > moves {
				return cu.InvalidValue
			}
			if g.holds[r] += int(count); flags != moves {
				r.references += int(count)
			}
			return nil
		},
		"cuGraphReleaseUserObject": func(g *graph, r *resource, count uint32) error {
			if !isCount(count) || int(count) > g.holds[r] {
				return cu.InvalidValue
			}
			if g.holds[r] -= int(count); g.holds[r] == 0 {
				delete(g.holds, r)
			}
			r.release(int(count))
			return nil
		},
		"cuGraphConditionalHandleCreate": createCondition,
	}
}

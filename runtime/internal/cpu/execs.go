package cpu

import (
	"cmp"
	"maps"
	"slices"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// An exec is a copy of a graph. A launch gives a stream its nodes, one after another.
type exec struct {
	named
	graph  *graph
	copies map[*node]*node // of the nodes that it was made from
	flags  uint64
	plan   []operation // nil once it is out of date
	last   mark        // launches of one exec do not overlap
}

// The flags of an exec.
const (
	freesOnLaunch  = 1
	launchesItself = 4
	execFlags      = 15
)

// instantiation is a CUDA_GRAPH_INSTANTIATE_PARAMS.
type instantiation struct {
	flags   uint64
	_, node uintptr
	result  int32
}

// updateResult is a CUgraphExecUpdateResultInfo.
type updateResult struct {
	code    int32
	node, _ uintptr
}

func execCalls() abi.Calls {
	return abi.Calls{
		"cuGraphInstantiateWithFlags": instantiate,
		"cuGraphInstantiate cuGraphInstantiate_v2": func(out *uintptr, g *graph, node cu.Optional[uintptr], log cu.Optional[byte], _ uint64) error {
			node.Set(0)
			log.Set(0)
			return instantiate(out, g, 0)
		},
		"cuGraphInstantiateWithParams": func(out *uintptr, g *graph, p *instantiation) error {
			err := instantiate(out, g, p.flags)
			p.node, p.result = 0, cu.Flag(err != nil)
			return err
		},
		"cuGraphExecGetFlags": func(x *exec, out *uint64) error { return give(out, x.flags) },
		"cuGraphExecDestroy": func(x *exec) error {
			x.graph.dispose()
			return x.unregister()
		},
		"cuGraphLaunch": (*exec).launch,
		"cuGraphUpload": func(x *exec, _ *queue) error { return x.makePlan() },

		"cuGraphExecUpdate_v2": (*exec).update,
		"cuGraphExecUpdate": func(x *exec, g *graph, node cu.Optional[uintptr], code cu.Optional[int32]) error {
			var result updateResult
			err := x.update(g, &result)
			node.Set(result.node)
			code.Set(result.code)
			return err
		},
		"cuGraphNodeGetEnabled": func(x *exec, original *node, out *int32) error {
			return x.withSwitch(original, func(n *node) { *out = cu.Flag(!n.disabled) })
		},
		"cuGraphNodeSetEnabled": func(x *exec, original *node, on uint32) error {
			return x.withSwitch(original, func(n *node) { n.disabled, x.plan = on == 0, nil })
		},
	}
}

func instantiate(out *uintptr, g *graph, flags uint64) error {
	switch {
	case flags&^execFlags != 0:
		return cu.InvalidValue
	case flags&launchesItself != 0:
		return cu.Missing("graphs that device code launches")
	}
	x := &exec{graph: g.clone(false), flags: flags, copies: map[*node]*node{}}
	if err := x.makePlan(); err != nil {
		x.graph.dispose()
		return err
	}
	for inner := range x.graph.all {
		for _, n := range inner.nodes {
			x.copies[n.original] = n
		}
	}
	return give(out, x.register(x))
}

func (x *exec) makePlan() (err error) {
	if x.plan == nil {
		x.plan, err = x.graph.plan()
	}
	return err
}

func (g *graph) plan() (plan []operation, err error) {
	order, ok := g.sorted()
	if !ok {
		return nil, cu.InvalidValue
	}
	for _, n := range order {
		steps, err := n.plan()
		if err != nil {
			return nil, err
		}
		plan = append(plan, steps...)
	}
	return plan, nil
}

func (n *node) plan() ([]operation, error) {
	if n.disabled {
		return nil, nil
	}
	switch o := n.operation.(type) {
	case childGraph:
		return o.plan()
	case *conditional:
		return o.plan()
	}
	return []operation{n.operation}, nil
}

func (x *exec) launch(q *queue) error {
	if err := cmp.Or(q.refuseCapture(), x.makePlan()); err != nil {
		return err
	}
	if x.flags&freesOnLaunch == 0 && slices.ContainsFunc(x.plan, func(o operation) bool {
		a, allocates := o.(*graphAllocation)
		return allocates && a.live
	}) {
		return cu.InvalidValue
	}
	q.follow(x.last)
	held := holdings{}
	for g := range x.graph.all {
		maps.Copy(held, g.holds)
		for _, c := range g.conditions {
			if c.resets {
				q.push(chore(func() { *libc.At[uint32](c.address) = c.initial }))
			}
		}
	}
	if check.On() {
		x.enqueueApart(q)
	} else {
		for _, o := range x.plan {
			o.enqueue(q)
		}
	}
	if len(held) > 0 {
		held.retainAll()
		q.push(chore(func() { _ = locked(func() error { held.releaseAll(); return nil }) }))
	}
	x.last = q.end()
	return q.throttle()
}

func (x *exec) withSwitch(original *node, use func(*node)) error {
	n := x.copies[original]
	if n == nil || n.kind() > cu.FillType {
		return cu.InvalidValue
	}
	use(n)
	return nil
}

func (x *exec) update(g *graph, result *updateResult) error {
	if *result = x.graph.compare(g); result.code != 0 {
		return cu.UpdateFailed
	}
	x.graph.take(g)
	x.plan = nil
	return nil
}

func (x *exec) updateChild(original *node, g *graph) error {
	n := x.copies[original]
	if n == nil || n.kind() != cu.ChildType || n.graphs()[0].compare(g).code != 0 {
		return cu.InvalidValue
	}
	n.graphs()[0].take(g)
	x.plan = nil
	return nil
}

// compare pairs the nodes of two graphs by the order in which they were added.
func (g *graph) compare(other *graph) updateResult {
	const topologyChanged, typeChanged = 2, 3
	if len(g.nodes) != len(other.nodes) {
		return updateResult{code: topologyChanged}
	}
	partners := make(map[*node]*node, len(g.nodes))
	for i, n := range g.nodes {
		partners[n] = other.nodes[i]
	}
	for _, n := range g.nodes {
		partner := partners[n]
		switch {
		case !slices.EqualFunc(n.after, partner.after, func(a, b edge) bool { return partners[a.from] == b.from }), len(n.graphs()) != len(partner.graphs()):
			return updateResult{code: topologyChanged, node: partner.handle}
		case n.kind() != partner.kind():
			return updateResult{code: typeChanged, node: partner.handle}
		}
		for i, inner := range n.graphs() {
			if result := inner.compare(partner.graphs()[i]); result.code != 0 {
				return result
			}
		}
	}
	return updateResult{}
}

// take gives a graph the operations of one that compares as equal.
func (g *graph) take(other *graph) {
	other.holds.retainAll()
	g.holds.releaseAll()
	g.holds, g.conditions = maps.Clone(other.holds), slices.Clone(other.conditions)
	for i, n := range g.nodes {
		o := other.nodes[i].operation
		if nested, ok := o.(nesting); ok {
			for j, inner := range n.graphs() {
				inner.take(nested.graphs()[j])
			}
			o = nested.with(n.graphs())
		}
		n.operation = o
	}
}

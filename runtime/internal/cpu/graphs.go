package cpu

import (
	"cmp"
	"maps"
	"slices"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A graph has a handle unless it is an executable one's.
type graph struct {
	named
	nodes      []*node // in the order in which they were added
	holds      holdings
	conditions []*condition
	parent     *node // of a graph that is part of another
}

type node struct {
	named
	graph *graph
	operation
	after    []edge
	original *node // that it is a copy of
	disabled bool
	lent     loan
	order    order
}

// An edge's data may let a node start early, which it never does here.
type edge struct {
	from *node
	data uint64
}

// A nesting operation has graphs of its own.
type nesting interface {
	graphs() []*graph
	with([]*graph) operation
}

func (n *node) graphs() []*graph {
	if o, ok := n.operation.(nesting); ok {
		return o.graphs()
	}
	return nil
}

func newGraph() *graph {
	g := &graph{holds: holdings{}}
	g.register(g)
	return g
}

func (g *graph) add(o operation, after []edge) *node {
	n := &node{graph: g, after: after}
	if n.become(o); g.handle != 0 {
		n.register(n)
	}
	g.nodes = append(g.nodes, n)
	return n
}

// become gives a node an operation, with any graphs of that.
func (n *node) become(o operation) {
	for _, old := range n.graphs() {
		old.dispose()
	}
	n.operation = o
	for _, g := range n.graphs() {
		g.parent = n
	}
}

func (n *node) dispose() {
	n.become(nil)
	delete(objects, n.handle)
}

func (g *graph) dispose() {
	for _, n := range g.nodes {
		n.dispose()
	}
	g.holds.releaseAll()
	delete(objects, g.handle)
}

// clone gives the copy and its nodes handles if it is to be visible.
func (g *graph) clone(visible bool) *graph {
	c := &graph{holds: maps.Clone(g.holds), conditions: slices.Clone(g.conditions)}
	if c.holds.retainAll(); visible {
		c.register(c)
	}
	copies := map[*node]*node{}
	for _, n := range g.nodes {
		copies[n] = c.add(cloneOperation(n.operation, visible), slices.Clone(n.after))
		copies[n].original = n
	}
	for _, n := range c.nodes {
		for i := range n.after {
			n.after[i].from = copies[n.after[i].from]
		}
	}
	return c
}

func cloneOperation(o operation, visible bool) operation {
	nested, ok := o.(nesting)
	if !ok {
		return o
	}
	var copies []*graph
	for _, g := range nested.graphs() {
		copies = append(copies, g.clone(visible))
	}
	return nested.with(copies)
}

// all yields the graph and those within it.
func (g *graph) all(yield func(*graph) bool) { g.walk(yield) }

func (g *graph) walk(yield func(*graph) bool) bool {
	return yield(g) && !slices.ContainsFunc(g.nodes, func(n *node) bool {
		return slices.ContainsFunc(n.graphs(), func(inner *graph) bool { return !inner.walk(yield) })
	})
}

// refuseCopy is for the graphs that CUDA allows only once.
func (g *graph) refuseCopy() error {
	if slices.ContainsFunc(g.nodes, func(n *node) bool { return n.kind() >= cu.AllocType && n.kind() != cu.BatchType }) {
		return cu.NotSupported
	}
	return nil
}

// sorted returns the nodes in an order in which they can run, or false if there is a cycle.
func (g *graph) sorted() (order []*node, ok bool) {
	const entered, left = 1, 2
	marks := make(map[*node]int, len(g.nodes))
	var visit func(edge) bool // reports a cycle
	visit = func(e edge) bool {
		if marks[e.from] != 0 {
			return marks[e.from] == entered
		}
		marks[e.from] = entered
		hasCycle := slices.ContainsFunc(e.from.after, visit)
		marks[e.from], order = left, append(order, e.from)
		return hasCycle
	}
	ok = !slices.ContainsFunc(g.nodes, func(n *node) bool { return visit(edge{from: n}) })
	return order, ok
}

// edgesFrom reads a list of the graph's nodes, and any of their data.
func (g *graph) edgesFrom(nodes, data uintptr, count uint64) (edges []edge, err error) {
	if count > 0 && nodes == 0 {
		return nil, cu.InvalidValue
	}
	for i, handle := range libc.Slice[uintptr](nodes, int(count)) {
		n, err := findValue[*node](handle)
		if err != nil || n.graph != g {
			return nil, cu.InvalidValue
		}
		if edges = append(edges, edge{from: n}); data != 0 {
			edges[i].data = libc.Slice[uint64](data, i+1)[i]
		}
	}
	return edges, nil
}

func graphCalls() abi.Calls {
	return abi.Calls{
		"cuGraphCreate": func(out *uintptr, flags uint32) error {
			return locked(func() error {
				if flags != 0 {
					return cu.InvalidValue
				}
				return give(out, newGraph().handle)
			})
		},
		"cuGraphDestroy": func(g *graph) error {
			if g.parent != nil || slices.ContainsFunc(captures, func(c *capture) bool { return c.graph == g }) {
				return cu.InvalidValue
			}
			g.dispose()
			return nil
		},
		"cuGraphClone": func(out *uintptr, g *graph) error {
			if err := g.refuseCopy(); err != nil {
				return err
			}
			return give(out, g.clone(true).handle)
		},
		"cuGraphNodeFindInClone": func(out *uintptr, original *node, clone *graph) error {
			n := clone.copyOf(original)
			return set(out, cmp.Or(n, original).handle, n != nil)
		},
		"cuGraphDestroyNode":   (*node).destroy,
		"cuGraphNodeGetType":   func(n *node, out *cu.NodeType) error { return give(out, n.kind()) },
		"cuGraphDebugDotPrint": (*graph).writeDot,

		"cuGraphAddDependencies":       func(g *graph, from, to uintptr, count uint64) error { return g.connect(from, to, 0, count) },
		"cuGraphAddDependencies_v2":    (*graph).connect,
		"cuGraphRemoveDependencies":    func(g *graph, from, to uintptr, count uint64) error { return g.disconnect(from, to, 0, count) },
		"cuGraphRemoveDependencies_v2": (*graph).disconnect,

		"cuGraphGetNodes": func(g *graph, out uintptr, count *uint64) error {
			return giveEdges(g.those(func(*node) bool { return true }), out, 0, count)
		},
		"cuGraphGetRootNodes": func(g *graph, out uintptr, count *uint64) error { return giveEdges(g.those(isRoot), out, 0, count) },
		"cuGraphGetEdges":     func(g *graph, from, to uintptr, count *uint64) error { return g.giveAllEdges(from, to, 0, count) },
		"cuGraphGetEdges_v2":  (*graph).giveAllEdges,

		"cuGraphNodeGetDependencies":    func(n *node, out uintptr, count *uint64) error { return giveEdges(n.after, out, 0, count) },
		"cuGraphNodeGetDependencies_v2": func(n *node, out, data uintptr, count *uint64) error { return giveEdges(n.after, out, data, count) },
		"cuGraphNodeGetDependentNodes":  func(n *node, out uintptr, count *uint64) error { return giveEdges(n.dependents(), out, 0, count) },
		"cuGraphNodeGetDependentNodes_v2": func(n *node, out, data uintptr, count *uint64) error {
			return giveEdges(n.dependents(), out, data, count)
		},
	}
}

func isRoot(n *node) bool { return len(n.after) == 0 }

func (g *graph) copyOf(original *node) *node {
	for inner := range g.all {
		if i := slices.IndexFunc(inner.nodes, func(n *node) bool { return n.original == original }); i >= 0 {
			return inner.nodes[i]
		}
	}
	return nil
}

func (n *node) edgeFrom(other *node) int {
	return slices.IndexFunc(n.after, func(e edge) bool { return e.from == other })
}

func (n *node) destroy() error {
	g := n.graph
	if slices.ContainsFunc(g.nodes, func(n *node) bool { return n.kind() == cu.AllocType || n.kind() == cu.FreeType }) {
		return cu.NotSupported
	}
	g.nodes = slices.DeleteFunc(g.nodes, func(other *node) bool { return other == n })
	for _, other := range g.nodes {
		other.after = slices.DeleteFunc(other.after, func(e edge) bool { return e.from == n })
	}
	n.dispose()
	return nil
}

func (g *graph) eachPair(from, to, data uintptr, count uint64, do func(edge, *node) error) error {
	sources, errFrom := g.edgesFrom(from, data, count)
	targets, errTo := g.edgesFrom(to, 0, count)
	err := cmp.Or(errFrom, errTo)
	for i := 0; err == nil && i < len(sources); i++ {
		err = do(sources[i], targets[i].from)
	}
	return err
}

func (g *graph) connect(from, to, data uintptr, count uint64) error {
	return g.eachPair(from, to, data, count, func(e edge, n *node) error {
		return set(&n.after, append(slices.Clip(n.after), e), e.from != n && n.edgeFrom(e.from) < 0)
	})
}

func (g *graph) disconnect(from, to, data uintptr, count uint64) error {
	return g.eachPair(from, to, data, count, func(e edge, n *node) error {
		i := slices.Index(n.after, e)
		if i >= 0 {
			n.after = slices.Delete(n.after, i, i+1)
		}
		return require(i >= 0)
	})
}

func (g *graph) those(holds func(*node) bool) (edges []edge) {
	for _, n := range g.nodes {
		if holds(n) {
			edges = append(edges, edge{from: n})
		}
	}
	return edges
}

func (n *node) dependents() (edges []edge) {
	for _, other := range n.graph.nodes {
		if i := other.edgeFrom(n); i >= 0 {
			edges = append(edges, edge{other, other.after[i].data})
		}
	}
	return edges
}

// giveEdges only counts them if there is no array for their nodes.
func giveEdges(edges []edge, nodes, data uintptr, count *uint64) error {
	if nodes == 0 {
		return set(count, uint64(len(edges)), data == 0)
	}
	handles, values := libc.Slice[uintptr](nodes, int(*count)), libc.Slice[uint64](data, int(*count))
	clear(handles)
	edges = edges[:min(len(edges), len(handles))]
	for i, e := range edges {
		if handles[i] = e.from.handle; values != nil {
			values[i] = e.data
		} else if e.data != 0 {
			return cu.LossyQuery
		}
	}
	return give(count, uint64(len(edges)))
}

func (g *graph) giveAllEdges(from, to, data uintptr, count *uint64) error {
	var sources, targets []edge
	for _, n := range g.nodes {
		sources, targets = append(sources, n.after...), append(targets, slices.Repeat([]edge{{from: n}}, len(n.after))...)
	}
	return cmp.Or(require((from == 0) == (to == 0)), giveEdges(targets, to, 0, new(*count)), giveEdges(sources, from, data, count))
}

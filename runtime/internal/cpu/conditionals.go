package cpu

import (
	"slices"

	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A condition is a word that kernels set. Its address is its handle.
type condition struct {
	address uintptr
	initial uint32
	resets  bool // at each launch
	isUsed  bool
}

func createCondition(out *uintptr, g *graph, _ uintptr, initial, flags uint32) error {
	if flags > 1 {
		return cu.InvalidValue
	}
	c := &condition{address: libc.Alloc(4, 8), initial: initial, resets: flags == 1}
	if c.address == 0 {
		return cu.OutOfMemory
	}
	*libc.At[uint32](c.address), g.conditions = 0, append(g.conditions, c)
	g.hold(func() { libc.Free(c.address) })
	return give(out, c.address)
}

// The forms of a conditional node.
const (
	ifForm = iota
	whileForm
	switchForm
)

type conditional struct {
	condition uintptr
	form      uint32
	bodies    []*graph
	handles   loan
	steps     [][]work // of each body, in a plan
}

func (g *graph) newConditional(p *cu.ConditionalNode) (operation, error) {
	const maxBodies = 1 << 16
	var found *condition
	for outer := g; outer != nil && found == nil; outer = outer.enclosing() {
		if i := slices.IndexFunc(outer.conditions, func(c *condition) bool { return c.address == p.Handle }); i >= 0 {
			found = outer.conditions[i]
		}
	}
	if found == nil || found.isUsed || p.Count == 0 || p.Count > map[uint32]uint32{ifForm: 2, whileForm: 1, switchForm: maxBodies}[p.Kind] {
		return nil, cu.InvalidValue
	}
	c := &conditional{condition: p.Handle, form: p.Kind}
	var handles []uintptr
	for range p.Count {
		c.bodies = append(c.bodies, newGraph())
		handles = append(handles, lastHandle)
	}
	found.isUsed, p.Bodies = true, lend(&c.handles, handles, 8)
	return c, nil
}

func (g *graph) enclosing() *graph {
	if g.parent == nil {
		return nil
	}
	return g.parent.graph
}

func (*conditional) kind() cu.NodeType  { return cu.ConditionalType }
func (c *conditional) enqueue(q *queue) { q.push(c) }
func (c *conditional) graphs() []*graph { return c.bodies }
func (c *conditional) with(graphs []*graph) operation {
	return &conditional{condition: c.condition, form: c.form, bodies: graphs}
}

// plan refuses a body with nodes that a GPU cannot run by itself.
func (c *conditional) plan() ([]operation, error) {
	planned := &conditional{condition: c.condition, form: c.form, steps: make([][]work, len(c.bodies))}
	for i, body := range c.bodies {
		plan, err := body.plan()
		if err != nil {
			return nil, err
		}
		for _, o := range plan {
			if w, ok := o.(work); ok {
				planned.steps[i] = append(planned.steps[i], w)
			} else if o.kind() != cu.EmptyType {
				return nil, cu.InvalidValue
			}
		}
	}
	return []operation{planned}, nil
}

func (c *conditional) run(in *context, t *check.Turn) {
	for in.failure() == nil {
		body := *libc.At[uint32](c.condition)
		if c.form != switchForm {
			body = uint32(cu.Flag(body == 0))
		}
		if int(body) >= len(c.steps) {
			return
		}
		for _, w := range c.steps[body] {
			w.run(in, t)
		}
		if c.form != whileForm {
			return
		}
	}
}

package cpu

import (
	"cmp"
	"maps"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A maker turns the parameters of one type of node into its operation.
type maker[P any] func(P) (operation, error)

func (m maker[P]) add(out *uintptr, g *graph, after uintptr, count uint64, parameters P) error {
	return g.addNode(out, after, 0, count, func() (operation, error) { return m(parameters) })
}

func (m maker[P]) set(n *node, parameters P) error {
	o, err := m(parameters)
	if err != nil {
		return err
	}
	return n.replace(o)
}

func (m maker[P]) setInExec(x *exec, original *node, parameters P) error {
	n := x.copies[original]
	if n == nil {
		return cu.InvalidValue
	}
	x.plan = nil
	return m.set(n, parameters)
}

// getter returns the function that describes nodes with one type of operation.
func getter[O operation, P any](describe func(*node, O) P) any {
	return func(n *node, out *P) error {
		o, ok := n.operation.(O)
		if !ok {
			return cu.InvalidValue
		}
		return give(out, describe(n, o))
	}
}

func (g *graph) addNode(out *uintptr, after, data uintptr, count uint64, newOperation func() (operation, error)) error {
	edges, err := g.edgesFrom(after, data, count)
	if err != nil {
		return err
	}
	o, err := newOperation()
	if err != nil {
		return err
	}
	return give(out, g.add(o, edges).handle)
}

// replace keeps the attributes of a kernel.
func (n *node) replace(o operation) error {
	if o.kind() != n.kind() {
		(&node{operation: o}).become(nil)
		return cu.InvalidValue
	}
	if old, ok := n.operation.(*launch); ok {
		return n.relaunch(*o.(*launch), old.attributes)
	}
	n.become(o)
	return nil
}

func (n *node) relaunch(l launch, attributes attributeSet) error {
	l.attributes = attributes
	if err := cmp.Or(l.setAttributes(nil), l.check()); err != nil {
		return err
	}
	n.become(&l)
	return nil
}

func nodeCalls() abi.Calls {
	call, kernel := maker[*cu.KernelCall](newCall), maker[*cu.KernelNode](newKernelNode)
	copies, fills, host := maker[*cu.Copy](newTransfer), maker[*cu.Fill](newFill), maker[*cu.HostNode](newHostCall)
	child, values, generic := maker[*graph](newChild), maker[*valueNode](newValueOperations), maker[*cu.Node](newSettable)
	record := maker[*event](func(e *event) (operation, error) { return recordEvent{e}, nil })
	wait := maker[*event](func(e *event) (operation, error) { return waitEvent{e}, nil })
	return abi.Calls{
		"cuGraphAddKernelNode": call.add, "cuGraphKernelNodeSetParams": call.set, "cuGraphExecKernelNodeSetParams": call.setInExec,
		"cuGraphAddKernelNode_v2": kernel.add, "cuGraphKernelNodeSetParams_v2": kernel.set, "cuGraphExecKernelNodeSetParams_v2": kernel.setInExec,
		"cuGraphKernelNodeGetParams": (*node).describeCall,
		"cuGraphKernelNodeGetParams_v2": func(n *node, out *cu.KernelNode) error {
			out.Kernel, out.Context = 0, 0
			return n.describeCall(&out.KernelCall)
		},
		"cuGraphKernelNodeGetAttribute": func(n *node, id uint32, out *cu.AttributeValue) error {
			return n.withLaunch(func(l *launch) error { return l.attributes.get(id, out) })
		},
		"cuGraphKernelNodeSetAttribute": func(n *node, id uint32, value *cu.AttributeValue) error {
			return n.withLaunch(func(l *launch) error {
				attributes := maps.Clone(l.attributes)
				err := attributes.set(id, value)
				return cmp.Or(err, n.relaunch(*l, attributes))
			})
		},
		"cuGraphKernelNodeCopyAttributes": func(to, from *node) error {
			return to.withLaunch(func(l *launch) error {
				return from.withLaunch(func(other *launch) error { return to.relaunch(*l, other.attributes) })
			})
		},

		"cuGraphAddMemcpyNode":           addInContext(copies),
		"cuGraphMemcpyNodeSetParams":     copies.set,
		"cuGraphExecMemcpyNodeSetParams": setInContext(copies),
		"cuGraphMemcpyNodeGetParams":     getter(func(_ *node, t *transfer) cu.Copy { return t.described }),
		"cuGraphAddMemsetNode":           addInContext(fills),
		"cuGraphMemsetNodeSetParams":     fills.set,
		"cuGraphExecMemsetNodeSetParams": setInContext(fills),
		"cuGraphMemsetNodeGetParams":     getter(func(_ *node, f fill) cu.Fill { return cu.Fill(f) }),

		"cuGraphAddHostNode": host.add, "cuGraphHostNodeSetParams": host.set, "cuGraphExecHostNodeSetParams": host.setInExec,
		"cuGraphHostNodeGetParams": getter(func(_ *node, h hostCall) cu.HostNode { return cu.HostNode(h) }),

		"cuGraphAddChildGraphNode": child.add, "cuGraphExecChildGraphNodeSetParams": (*exec).updateChild,
		"cuGraphChildGraphNodeGetGraph": getter(func(_ *node, c childGraph) uintptr { return c.handle }),

		"cuGraphAddEventRecordNode": record.add, "cuGraphEventRecordNodeSetEvent": record.set, "cuGraphExecEventRecordNodeSetEvent": record.setInExec,
		"cuGraphAddEventWaitNode": wait.add, "cuGraphEventWaitNodeSetEvent": wait.set, "cuGraphExecEventWaitNodeSetEvent": wait.setInExec,
		"cuGraphEventRecordNodeGetEvent": getter(func(_ *node, r recordEvent) uintptr { return r.handle }),
		"cuGraphEventWaitNodeGetEvent":   getter(func(_ *node, w waitEvent) uintptr { return w.handle }),

		"cuGraphAddBatchMemOpNode": values.add, "cuGraphBatchMemOpNodeSetParams": values.set, "cuGraphExecBatchMemOpNodeSetParams": values.setInExec,
		"cuGraphBatchMemOpNodeGetParams": getter(func(n *node, all valueOperations) valueNode {
			return valueNode{context: anyContext().handle, count: uint32(len(all)), operations: lend(&n.lent, all, int(unsafe.Sizeof(all[0])))}
		}),

		"cuGraphAddEmptyNode": func(out *uintptr, g *graph, after uintptr, count uint64) error {
			return g.addNode(out, after, 0, count, func() (operation, error) { return empty{}, nil })
		},
		"cuGraphAddNode": func(out *uintptr, g *graph, after uintptr, count uint64, n *cu.Node) error {
			return addGeneric(out, g, after, 0, count, n)
		},
		"cuGraphAddNode_v2": addGeneric, "cuGraphNodeSetParams": generic.set, "cuGraphExecNodeSetParams": generic.setInExec,
	}
}

// Memory is the same in every context, so these two ignore the one that they are given.

func addInContext[P any](m maker[P]) any {
	return func(out *uintptr, g *graph, after uintptr, count uint64, p P, _ uintptr) error {
		return m.add(out, g, after, count, p)
	}
}

func setInContext[P any](m maker[P]) any {
	return func(x *exec, n *node, p P, _ uintptr) error { return m.setInExec(x, n, p) }
}

func addGeneric(out *uintptr, g *graph, after, data uintptr, count uint64, n *cu.Node) error {
	return g.addNode(out, after, data, count, func() (operation, error) {
		switch n.Type {
		case cu.AllocType:
			return g.newAllocationNode(cu.Parameters[cu.AllocNode](n))
		case cu.FreeType:
			return newGraphFree(*cu.Parameters[uintptr](n))
		case cu.ConditionalType:
			return g.newConditional(cu.Parameters[cu.ConditionalNode](n))
		}
		return newSettable(n)
	})
}

// newSettable is for the types whose parameters can change.
func newSettable(n *cu.Node) (operation, error) {
	handle := *cu.Parameters[uintptr](n)
	switch n.Type {
	case cu.KernelType:
		return newKernelNode(cu.Parameters[cu.KernelNode](n))
	case cu.CopyType:
		return newTransfer(&cu.Parameters[cu.CopyNode](n).Copy)
	case cu.FillType:
		return newFill(cu.Parameters[cu.Fill](n))
	case cu.HostType:
		return newHostCall(cu.Parameters[cu.HostNode](n))
	case cu.BatchType:
		return newValueOperations(cu.Parameters[valueNode](n))
	case cu.EmptyType:
		return empty{}, nil
	case cu.WaitType:
		e, err := find[*event](handle)
		return waitEvent{e}, err
	case cu.RecordType:
		e, err := find[*event](handle)
		return recordEvent{e}, err
	case cu.ChildType:
		g, err := findValue[*graph](handle)
		if moves := cu.Parameters[[3]uint32](n)[2] != 0; err != nil || moves {
			return childGraph{g}, cmp.Or(err, require(err == nil && g.parent == nil))
		}
		return newChild(g)
	}
	return nil, cu.InvalidValue
}

func newKernelNode(p *cu.KernelNode) (operation, error) {
	call := p.KernelCall
	call.Function = cmp.Or(call.Function, p.Kernel)
	return newCall(&call)
}

func newCall(p *cu.KernelCall) (operation, error) {
	k, err := findKernel(p.Function)
	if err != nil || k.native != 0 {
		return nil, cu.InvalidHandle
	}
	l := &launch{kernel: k, grid: p.Grid, block: p.Block, shared: p.Shared}
	return l, cmp.Or(l.setAttributes(nil), l.check(), l.pack(p.Pointers, p.Extra))
}

func (n *node) withLaunch(use func(*launch) error) error {
	switch o := n.operation.(type) {
	case *launch:
		return use(o)
	case libraryWork: // as the runtime says of a library's kernel
		return cu.InvalidFunction
	}
	return cu.InvalidValue
}

// describeCall lends the arguments, after a pointer to each.
func (n *node) describeCall(out *cu.KernelCall) error {
	return n.withLaunch(func(l *launch) error {
		parameters, size := l.kernel.parameters(), int(l.kernel.info.params_size)
		table := 16 * (len(parameters)/2 + 1)
		pointers := n.lent.reserve(table + size)
		arguments := pointers + uintptr(table)
		copy(libc.Slice[byte](arguments, size), unsafe.Slice((*byte)(unsafe.Pointer(&l.arguments[0])), size))
		for i, p := range parameters {
			libc.Slice[uintptr](pointers, i+1)[i] = arguments + uintptr(p.offset)
		}
		return give(out, cu.KernelCall{Function: l.kernel.handle, Grid: l.grid, Block: l.block, Shared: l.shared, Pointers: pointers})
	})
}

type empty struct{}

func (empty) kind() cu.NodeType { return cu.EmptyType }
func (empty) enqueue(*queue)    {}

// A childGraph's nodes take its place in a plan.
type childGraph struct{ *graph }

func newChild(g *graph) (operation, error) {
	if err := g.refuseCopy(); err != nil {
		return nil, err
	}
	return childGraph{g.clone(true)}, nil
}

func (childGraph) kind() cu.NodeType              { return cu.ChildType }
func (childGraph) enqueue(*queue)                 {}
func (c childGraph) graphs() []*graph             { return []*graph{c.graph} }
func (childGraph) with(graphs []*graph) operation { return childGraph{graphs[0]} }

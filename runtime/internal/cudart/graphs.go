package cudart

import (
	"cmp"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
)

// The nodes that name a kernel, a variable or a direction. The others are relays.

// A copyTarget does something with the driver's description of a copy.
type copyTarget func(described *cu.Copy, context uintptr) error

func addCopy(out *uintptr, graph, after uintptr, count uint64) copyTarget {
	return func(c *cu.Copy, context uintptr) error {
		return cu.API.GraphAddCopy(out, graph, after, count, c, context)
	}
}

func setCopy(node uintptr) copyTarget {
	return func(c *cu.Copy, _ uintptr) error { return cu.API.GraphSetCopy(node, c) }
}

func setCopyIn(exec, node uintptr) copyTarget {
	return func(c *cu.Copy, context uintptr) error { return cu.API.ExecSetCopy(exec, node, c, context) }
}

func graphCalls() abi.Calls {
	return abi.Join(symbolNodeCalls("ToSymbol", toSymbol), symbolNodeCalls("FromSymbol", fromSymbol), abi.Calls{
		"cudaGraphAddKernelNode": func(c *context, out *uintptr, graph, after uintptr, count uint64, k *cu.KernelCall) error {
			return c.withCall(k, func(n *cu.KernelNode) error { return cu.API.GraphAddKernel(out, graph, after, count, n) })
		},
		"cudaGraphKernelNodeSetParams": func(c *context, node uintptr, k *cu.KernelCall) error {
			return c.withCall(k, func(n *cu.KernelNode) error { return cu.API.GraphSetKernel(node, n) })
		},
		"cudaGraphExecKernelNodeSetParams": func(c *context, exec, node uintptr, k *cu.KernelCall) error {
			return c.withCall(k, func(n *cu.KernelNode) error { return cu.API.ExecSetKernel(exec, node, n) })
		},
		"cudaGraphKernelNodeGetParams": readCall,

		"cudaGraphAddMemcpyNode": func(c *context, out *uintptr, graph, after uintptr, count uint64, b *boxCopy) error {
			return c.withBox(b, addCopy(out, graph, after, count))
		},
		"cudaGraphMemcpyNodeSetParams":     func(c *context, node uintptr, b *boxCopy) error { return c.withBox(b, setCopy(node)) },
		"cudaGraphExecMemcpyNodeSetParams": func(c *context, exec, node uintptr, b *boxCopy) error { return c.withBox(b, setCopyIn(exec, node)) },
		"cudaGraphMemcpyNodeGetParams":     readCopy,
		"cudaGraphAddMemcpyNode1D": func(c *context, out *uintptr, graph, after uintptr, count uint64, to, from uintptr, size uint64, d device.Direction) error {
			return c.withBox(row(to, from, size, d), addCopy(out, graph, after, count))
		},
		"cudaGraphMemcpyNodeSetParams1D": func(c *context, node, to, from uintptr, size uint64, d device.Direction) error {
			return c.withBox(row(to, from, size, d), setCopy(node))
		},
		"cudaGraphExecMemcpyNodeSetParams1D": func(c *context, exec, node, to, from uintptr, size uint64, d device.Direction) error {
			return c.withBox(row(to, from, size, d), setCopyIn(exec, node))
		},

		"cudaGraphAddNode": func(c *context, out *uintptr, graph, after uintptr, count uint64, n *cu.Node) error {
			return c.addNode(out, graph, after, 0, count, n)
		},
		"cudaGraphAddNode_v2": (*context).addNode,
		"cudaGraphNodeSetParams": func(c *context, node uintptr, n *cu.Node) error {
			return c.withNode(n, func(n *cu.Node) error { return cu.API.GraphSetNode(node, n) })
		},
		"cudaGraphExecNodeSetParams": func(c *context, exec, node uintptr, n *cu.Node) error {
			return c.withNode(n, func(n *cu.Node) error { return cu.API.ExecSetNode(exec, node, n) })
		},
		"cudaGraphConditionalHandleCreate": func(c *context, out *uintptr, graph uintptr, initial, flags uint32) error {
			return cu.API.GraphAddCondition(out, graph, c.handle(), initial, flags)
		},
	})
}

func symbolNodeCalls(suffix string, ends symbolEnds) abi.Calls {
	with := func(c *context, to, from uintptr, size, offset uint64, d device.Direction, target copyTarget) error {
		to, from, err := ends(c, to, from, size, offset, d)
		if err != nil {
			return err
		}
		return c.withBox(row(to, from, size, d), target)
	}
	return abi.Calls{
		"cudaGraphAddMemcpyNode" + suffix: func(c *context, out *uintptr, graph, after uintptr, count uint64, to, from uintptr, size, offset uint64, d device.Direction) error {
			return with(c, to, from, size, offset, d, addCopy(out, graph, after, count))
		},
		"cudaGraphMemcpyNodeSetParams" + suffix: func(c *context, node, to, from uintptr, size, offset uint64, d device.Direction) error {
			return with(c, to, from, size, offset, d, setCopy(node))
		},
		"cudaGraphExecMemcpyNodeSetParams" + suffix: func(c *context, exec, node, to, from uintptr, size, offset uint64, d device.Direction) error {
			return with(c, to, from, size, offset, d, setCopyIn(exec, node))
		},
	}
}

// handle returns the driver's, of a context that is current.
func (c *context) handle() uintptr {
	handle, _ := c.Context() // it has been started
	return handle
}

func (c *context) withCall(k *cu.KernelCall, use func(*cu.KernelNode) error) error {
	if err := c.checkShape(k.Grid, k.Block); err != nil {
		return err
	}
	return c.withFunction(k.Function, func(function uintptr) error {
		n := cu.KernelNode{KernelCall: *k}
		n.Function = function
		return use(&n)
	})
}

func readCall(_ *context, node uintptr, out *cu.KernelCall) error {
	var n cu.KernelNode
	err := cu.API.GraphGetKernel(node, &n)
	if stub, known := stubs.Load(n.Function); known {
		n.Function = stub.(uintptr)
	}
	return giveUnless(out, n.KernelCall, err)
}

func row(to, from uintptr, size uint64, d device.Direction) *boxCopy {
	return &boxCopy{boxEnd{memory: pitched{from, size, size, 1}}, boxEnd{memory: pitched{to, size, size, 1}}, cu.Extent{Width: size, Height: 1, Depth: 1}, d}
}

func (c *context) withBox(b *boxCopy, target copyTarget) error {
	described, err := b.inBytes()
	if err = cmp.Or(err, c.direct(&described, b.direction)); err != nil {
		return err
	}
	return target(&described, c.handle())
}

func readCopy(_ *context, node uintptr, out *boxCopy) error {
	var described cu.Copy
	if err := cu.API.GraphGetCopy(node, &described); err != nil {
		return err
	}
	*out = boxCopy{size: described.Size, direction: device.Inferred}
	if described.To.Type != cu.Unified && described.From.Type != cu.Unified {
		out.direction = device.Direction(cu.Flag(described.To.Type != cu.InHost) + 2*cu.Flag(described.From.Type != cu.InHost))
	}
	for from, to := range map[*cu.End]*boxEnd{&described.From: &out.from, &described.To: &out.to} {
		*to = boxEnd{x: from.X, y: from.Y, z: from.Z, memory: pitched{from.Address(), from.Pitch, from.Pitch, from.Height}}
		if from.Type == cu.InArray {
			a, err := describeArray(from.Array)
			if err != nil {
				return err
			}
			to.array, to.memory, to.x, out.size.Width = from.Array, pitched{}, from.X/elementSize(a), described.Size.Width/elementSize(a)
		}
	}
	return nil
}

// withNode gives the driver a copy of a node's parameters, and passes on those that it has set.
func (c *context) withNode(given *cu.Node, use func(*cu.Node) error) error {
	n := &cu.Node{Type: given.Type}
	switch n.Type {
	case cu.KernelType:
		return c.withCall(cu.Parameters[cu.KernelCall](given), func(k *cu.KernelNode) error {
			*cu.Parameters[cu.KernelNode](n) = *k
			return use(n)
		})
	case cu.CopyType:
		return c.withBox(&cu.Parameters[struct {
			_ [4]int32
			b boxCopy
		}](given).b, func(described *cu.Copy, context uintptr) error {
			*cu.Parameters[cu.CopyNode](n) = cu.CopyNode{Context: context, Copy: *described}
			return use(n)
		})
	case cu.FillType:
		*cu.Parameters[cu.FillNode](n) = cu.FillNode{Fill: *cu.Parameters[cu.Fill](given), Context: c.handle()}
		return use(n)
	case cu.ConditionalType:
		own, theirs := cu.Parameters[cu.ConditionalNode](n), cu.Parameters[cu.ConditionalNode](given)
		*own = cu.ConditionalNode{Handle: theirs.Handle, Kind: theirs.Kind, Count: theirs.Count, Context: c.handle()}
		err := use(n)
		return giveUnless(&theirs.Bodies, own.Bodies, err)
	}
	return use(given)
}

func (c *context) addNode(out *uintptr, graph, after, edges uintptr, count uint64, given *cu.Node) error {
	return c.withNode(given, func(n *cu.Node) error { return cu.API.GraphAddNode(out, graph, after, edges, count, n) })
}

package cpu

import (
	"cmp"
	"syscall"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

// A graphAllocation has its addresses for as long as its graph, and pages from its node's launch until it is freed.
type graphAllocation struct {
	*allocation
	resource  *resource
	described cu.AllocNode
	live      bool
}

type graphFree struct{ *graphAllocation }

func graphMemoryCalls() abi.Calls {
	const usedHighest, reservedHighest = 1, 3 // each follows what it is now
	return abi.Calls{
		"cuGraphAddMemAllocNode": func(out *uintptr, g *graph, after uintptr, count uint64, p *cu.AllocNode) error {
			return maker[*cu.AllocNode](g.newAllocationNode).add(out, g, after, count, p)
		},
		"cuGraphAddMemFreeNode":        maker[uintptr](newGraphFree).add,
		"cuGraphMemAllocNodeGetParams": getter(func(_ *node, a *graphAllocation) cu.AllocNode { return a.described }),
		"cuGraphMemFreeNodeGetParams":  getter(func(_ *node, f graphFree) uintptr { return f.Start }),
		"cuDeviceGetGraphMemAttribute": func(d *device, a uint32, out *uint64) error {
			return set(out, []uint64{d.graphMemory.now, d.graphMemory.highest}[a%2], a <= reservedHighest)
		},
		"cuDeviceSetGraphMemAttribute": func(d *device, a uint32, value *uint64) error {
			if a != usedHighest && a != reservedHighest {
				return cu.InvalidValue
			}
			return d.graphMemory.resetHighest(*value)
		},
		"cuDeviceGraphMemTrim": func(*device) error { return nil }, // the system gets pages back as they are freed
	}
}

func (g *graph) newAllocationNode(p *cu.AllocNode) (operation, error) {
	d, err := deviceAt(p.Properties.Location)
	if err != nil || p.Size == 0 || p.Properties.Type != pinnedType || p.Properties.HandleTypes != 0 {
		return nil, cmp.Or[error](err, cu.InvalidValue)
	}
	a, err := newGraphAllocation(g, d, p.Size)
	if err == nil {
		p.Address = a.Start
	}
	return a, err
}

func newGraphAllocation(g *graph, d *device, size uint64) (*graphAllocation, error) {
	if size > totalMemory() {
		return nil, cu.OutOfMemory
	}
	r, err := mmap(0, size, syscall.PROT_READ|syscall.PROT_WRITE, anonymous, -1)
	if err != nil {
		return nil, err
	}
	a := &graphAllocation{described: cu.AllocNode{Size: size, Address: r.Start}}
	a.described.Properties = cu.PoolProperties{Type: pinnedType, Location: cu.Location{Type: cu.OnDevice, ID: d.ordinal}}
	a.allocation = (&allocation{kind: ofGraph, device: d, owner: a}).place(r)
	a.resource = g.hold(func() {
		a.remove()
		_ = onPages(syscall.SYS_MUNMAP, r, 0) // a whole mapping always goes
	})
	return a, nil
}

func (*graphAllocation) kind() cu.NodeType { return cu.AllocType }

func (a *graphAllocation) enqueue(*queue) {
	if !a.live {
		a.live = true
		a.resource.references++
		a.device.graphMemory.add(int64(a.Size()))
	}
}

// free returns what is left to do in the order of a stream.
func (a *graphAllocation) free() (chore, error) {
	if !a.live {
		return nil, cu.InvalidValue
	}
	a.live = false
	a.device.graphMemory.add(-int64(a.Size()))
	return func() {
		state.Lock()
		defer state.Unlock()
		if !a.live { // else a later launch, on any stream, has it again
			_ = onPages(syscall.SYS_MADVISE, a.Range, syscall.MADV_DONTNEED) // it is only advice
		}
		a.resource.release(1)
	}, nil
}

func newGraphFree(address uintptr) (operation, error) {
	a, ok := holder(address).owner.(*graphAllocation)
	return graphFree{a}, require(ok && a.Start == address)
}

func (graphFree) kind() cu.NodeType { return cu.FreeType }

func (f graphFree) enqueue(q *queue) {
	if giveBack, err := f.free(); err == nil {
		q.push(giveBack)
	}
}

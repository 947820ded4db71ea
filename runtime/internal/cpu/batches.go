package cpu

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

// The copies of a batch may be made in any order, so they are made one by one.

// batchEnd is a CUmemcpy3DOperand. Its sizes are in elements.
type batchEnd struct {
	kind    uint32
	handle  uintptr // or an address
	x, y, z uint64  // or the length of a row and the height of a slice
}

const batchArray = 2

// batchBox is a CUDA_MEMCPY3D_BATCH_OP.
type batchBox struct {
	from, to batchEnd
	size     cu.Extent
	order, _ uint32
}

// copyAttributes is a CUmemcpyAttributes.
type copyAttributes struct {
	order uint32
	_     [5]uint32
}

// duringCall is the order of a copy whose source may change once the call has returned.
const duringCall = 2

func batchCalls() abi.Calls {
	return abi.Calls{
		"cuMemcpyBatchAsync_v2": copyBatch,
		"cuMemcpyBatchAsync": func(to, from *uintptr, sizes *uint64, count uint64, a *copyAttributes, firsts *uint64, kinds uint64, _ uintptr, s cu.Stream) error {
			return copyBatch(to, from, sizes, count, a, firsts, kinds, s)
		},
		"cuMemcpy3DBatchAsync_v2": copyBoxes,
		"cuMemcpy3DBatchAsync": func(count uint64, boxes *batchBox, _ uintptr, flags uint64, s cu.Stream) error {
			return copyBoxes(count, boxes, flags, s)
		},
	}
}

func endBatch(err error, waits bool, s cu.Stream) error {
	if err != nil || !waits {
		return err
	}
	return withQueue(s, (*queue).synchronize)
}

func copyBatch(to, from *uintptr, sizes *uint64, count uint64, a *copyAttributes, _ *uint64, kinds uint64, s cu.Stream) error {
	err, waits := require(s > cu.LegacyStream && kinds > 0 && kinds <= count), false
	for i := uint64(0); err == nil && i < count; i++ {
		waits = waits || i < kinds && unsafe.Slice(a, kinds)[i].order == duringCall
		err = between(cu.Unified, cu.Unified)(unsafe.Slice(to, count)[i], unsafe.Slice(from, count)[i], unsafe.Slice(sizes, count)[i], s)
	}
	return endBatch(err, waits, s)
}

func copyBoxes(count uint64, boxes *batchBox, flags uint64, s cu.Stream) error {
	err, waits := require(s > cu.LegacyStream && flags == 0), false
	for i := uint64(0); err == nil && i < count; i++ {
		b := &unsafe.Slice(boxes, count)[i]
		element := max(b.to.elementSize(), b.from.elementSize())
		c := cu.Copy{To: b.to.end(b.size, element), From: b.from.end(b.size, element), Size: b.size}
		c.Size.Width *= element
		err, waits = copy3D(&c, s), waits || b.order == duringCall
	}
	return endBatch(err, waits, s)
}

func (e *batchEnd) elementSize() uint64 {
	state.Lock()
	defer state.Unlock()
	if a, err := find[*array](e.handle); err == nil && e.kind == batchArray {
		return a.elementSize()
	}
	return 1
}

func (e *batchEnd) end(size cu.Extent, element uint64) cu.End {
	if e.kind == batchArray {
		return cu.End{Type: cu.InArray, Array: e.handle, X: e.x * element, Y: e.y, Z: e.z}
	}
	return cu.Linear(cu.Unified, e.handle, cmp.Or(e.x, size.Width)*element, cmp.Or(e.y, size.Height))
}

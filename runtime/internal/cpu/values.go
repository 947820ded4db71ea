package cpu

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A valueOperation is a CUstreamBatchMemOpParams: a stream writes a word, or waits for one.
type valueOperation struct {
	kind    uint32
	address uintptr
	value   uint64
	flags   uint32
	_       [2]uint64
}

const (
	wait32 = iota + 1
	write32
	flushWrites
	wait64
	write64
	memoryBarrier
)

// valueNode is a CUDA_BATCH_MEM_OP_NODE_PARAMS.
type valueNode struct {
	context    uintptr
	count      uint32
	operations uintptr
	flags      uint32
}

type valueOperations []valueOperation

func valueCalls() abi.Calls {
	return abi.Calls{
		"cuStreamWaitValue32_v2":  oneValue[uint32](wait32),
		"cuStreamWaitValue64_v2":  oneValue[uint64](wait64),
		"cuStreamWriteValue32_v2": oneValue[uint32](write32),
		"cuStreamWriteValue64_v2": oneValue[uint64](write64),
		"cuStreamBatchMemOp_v2": func(q *queue, count uint32, operations uintptr, flags uint32) error {
			o, err := newValueOperations(&valueNode{count: count, operations: operations, flags: flags})
			if err != nil {
				return err
			}
			return q.submit(o)
		},
	}
}

func oneValue[T uint32 | uint64](kind uint32) any {
	return func(q *queue, address uintptr, value T, flags uint32) error {
		o := valueOperation{kind: kind, address: address, value: uint64(value), flags: flags}
		if err := o.check(); err != nil {
			return err
		}
		return q.submit(valueOperations{o})
	}
}

func newValueOperations(p *valueNode) (operation, error) {
	const limit = 256
	if p.count >= limit || p.flags != 0 || p.count > 0 && p.operations == 0 {
		return nil, cu.InvalidValue
	}
	all := valueOperations(slices.Clone(libc.Slice[valueOperation](p.operations, int(p.count))))
	var err error
	for _, o := range all {
		err = cmp.Or(err, o.check())
	}
	return all, err
}

func (o valueOperation) check() error {
	size, ok := map[uint32]uint64{wait32: 4, write32: 4, wait64: 8, write64: 8, flushWrites: 0, memoryBarrier: 0}[o.kind]
	if size == 0 {
		return require(ok)
	}
	_, err := access(o.address, size, true)
	return cmp.Or(err, require(uint64(o.address)%size == 0))
}

func (valueOperations) kind() cu.NodeType { return cu.BatchType }
func (all valueOperations) enqueue(q *queue) {
	q.order.unknown = q.order.unknown || slices.ContainsFunc(all, func(o valueOperation) bool { return o.kind == wait32 || o.kind == wait64 })
	q.push(all)
}

func (all valueOperations) run(c *context, _ *check.Turn) {
	defer check.Visit()()
	for _, o := range all {
		check.Trust(o.address)
		switch {
		case c.failure() != nil:
		case o.kind == write32:
			atomic.StoreUint32(libc.At[uint32](o.address), uint32(o.value))
		case o.kind == write64:
			atomic.StoreUint64(libc.At[uint64](o.address), o.value)
		case o.kind == wait32 || o.kind == wait64:
			for pause := time.Microsecond; !o.holds() && c.failure() == nil; pause = min(2*pause, time.Millisecond) {
				time.Sleep(pause)
			}
		}
	}
}

// holds compares 32 bits at the top of 64, where they wrap around alike.
func (o valueOperation) holds() bool {
	const atLeast, equal, and = 0, 1, 2 // or else nor
	var word, value, all uint64
	if o.kind == wait32 {
		word, value, all = uint64(atomic.LoadUint32(libc.At[uint32](o.address)))<<32, o.value<<32, 1<<64-1<<32
	} else {
		word, value, all = atomic.LoadUint64(libc.At[uint64](o.address)), o.value, 1<<64-1
	}
	switch o.flags & 3 {
	case atLeast:
		return int64(word-value) >= 0
	case equal:
		return word == value
	case and:
		return word&value != 0
	}
	return word|value != all
}

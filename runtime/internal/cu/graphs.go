package cu

import "unsafe"

// A NodeType is a CUgraphNodeType.
type NodeType int32

// The types of node.
const (
	KernelType NodeType = iota
	CopyType
	FillType
	HostType
	ChildType
	EmptyType
	WaitType
	RecordType
	_ // for external semaphores
	_
	AllocType
	FreeType
	BatchType
	ConditionalType
)

// A Node is a CUgraphNodeParams. The runtime API's has the same size and types.
type Node struct {
	Type       NodeType
	_          [3]int32
	parameters [29]uint64
	_          uint64
}

// Parameters returns those of a node, which has the type that they belong to.
func Parameters[T any](n *Node) *T { return (*T)(unsafe.Pointer(&n.parameters)) }

// A KernelNode is a CUDA_KERNEL_NODE_PARAMS.
type KernelNode struct {
	KernelCall
	Kernel, Context uintptr
}

// A KernelCall is a cudaKernelNodeParams.
type KernelCall struct {
	Function        uintptr
	Grid, Block     Dim
	Shared          uint32
	Pointers, Extra uintptr
}

// A CopyNode is a CUDA_MEMCPY_NODE_PARAMS.
type CopyNode struct {
	_       [2]int32
	Context uintptr
	Copy    Copy
}

// A FillNode is a CUDA_MEMSET_NODE_PARAMS_v2.
type FillNode struct {
	Fill
	Context uintptr
}

// A HostNode is a CUDA_HOST_NODE_PARAMS.
type HostNode struct{ Function, Data uintptr }

// An AllocNode is a CUDA_MEM_ALLOC_NODE_PARAMS.
type AllocNode struct {
	Properties        PoolProperties
	Accesses          uintptr
	AccessCount, Size uint64
	Address           uintptr
}

// A ConditionalNode is a CUDA_CONDITIONAL_NODE_PARAMS.
type ConditionalNode struct {
	Handle          uintptr
	Kind, Count     uint32
	Bodies, Context uintptr
}

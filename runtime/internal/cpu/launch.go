package cpu

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A launch is one of a lowered kernel, with a copy of its arguments.
type launch struct {
	kernel               *kernel
	grid, block, cluster cu.Dim
	shared               uint32
	arguments            [][2]uint64 // aligned as any parameter can ask
	attributes           attributeSet

	cooperative bool
	resident    bool // the device holds all its blocks
	runsOnce    bool // and is then used again
}

var launches = sync.Pool{New: func() any { return new(launch) }}

func launchCalls() abi.Calls {
	return abi.Calls{
		"cuLaunchKernel": func(function uintptr, gx, gy, gz, bx, by, bz, shared uint32, s cu.Stream, pointers, extra uintptr) error {
			return launchWith(&cu.LaunchConfig{Grid: cu.Dim{gx, gy, gz}, Block: cu.Dim{bx, by, bz}, Shared: shared, Stream: s}, function, pointers, extra)
		},
		"cuLaunchCooperativeKernel": func(function uintptr, gx, gy, gz, bx, by, bz, shared uint32, s cu.Stream, pointers uintptr) error {
			c := cu.LaunchConfig{Grid: cu.Dim{gx, gy, gz}, Block: cu.Dim{bx, by, bz}, Shared: shared, Stream: s}
			return launchWith(c.Cooperating(), function, pointers, 0)
		},
		"cuLaunchKernelEx": func(c *cu.LaunchConfig, function, pointers, extra uintptr, usual cu.Stream) error {
			if c.Stream == 0 && usual == cu.BlockingPerThread {
				c = new(*c)
				c.Stream = cu.PerThreadStream
			}
			return launchWith(c, function, pointers, extra)
		},
	}
}

// launchWith returns nil for a kernel that starts and then fails. As on a GPU, the calls that follow return its error.
func launchWith(c *cu.LaunchConfig, function, pointers, extra uintptr) error {
	var native uintptr
	err := withQueue(c.Stream, func(q *queue) error {
		k, err := findKernel(function)
		if err != nil || k.module.context != q.context {
			return cmp.Or[error](err, cu.InvalidHandle)
		}
		if native = k.native; native != 0 {
			return nil
		}
		l := launches.Get().(*launch)
		*l = launch{kernel: k, grid: c.Grid, block: c.Block, shared: c.Shared, arguments: l.arguments, runsOnce: q.capture == nil}
		if err := cmp.Or(l.setAttributes(c.AttributeList()), l.check(), l.pack(pointers, extra)); err != nil {
			return err
		}
		if err := q.submit(l); err != nil {
			return err
		}
		return q.recordEvents(c.AttributeList())
	})
	if err != nil || native == 0 {
		return err
	}
	buffer := bufferAmong(extra)
	words := unsafe.Slice((*uintptr)(unsafe.Pointer(unsafe.SliceData(buffer))), len(buffer)/8)
	if len(words) > libc.MaxArguments {
		return cu.InvalidValue.Explain("it takes %d arguments, and the limit is %d", len(words), libc.MaxArguments)
	}
	defer check.Visit()()
	libc.Call(native, words...)
	return nil
}

// recordEvents does so when the kernel has ended, which is the latest that they allow.
func (q *queue) recordEvents(attributes []cu.LaunchAttribute) error {
	for _, a := range attributes {
		if a.ID == cu.ProgrammaticEvent || a.ID == cu.CompletionEvent {
			e, err := find[*event](*(*uintptr)(unsafe.Pointer(&a.Value)))
			if err != nil {
				return err
			}
			if err := e.record(q, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *launch) setAttributes(attributes []cu.LaunchAttribute) (err error) {
	for _, a := range attributes {
		if a.ID == cu.DeviceUpdatable && a.Value[0] != 0 {
			return cu.Missing("nodes that device code updates")
		}
		if a.ID != 0 {
			err = cmp.Or(err, l.attributes.set(a.ID, &a.Value))
		}
	}
	if l.cluster = l.kernel.cluster; l.attributes != nil {
		l.cooperative = l.attributes[cu.Cooperative][0] != 0
		if asked := l.attributes[cu.ClusterDimensions]; asked[0] != 0 {
			l.cluster = cu.Dim(asked[:3])
		}
	}
	return err
}

func (l *launch) check() error {
	k, threads := l.kernel, l.block.Count()
	required := *(*cu.Dim)(unsafe.Pointer(&k.info.required_block))
	switch {
	case k.info.refusal != nil:
		return check.Fail(k.name, cu.NotSupported.Explain("it cannot run on the CPU device, which does not support %s; run it on a GPU",
			textAt((*byte)(unsafe.Pointer(k.info.refusal)))))
	case k.info.static_shared > maxShared:
		return cu.InvalidValue.Explain("it has %d bytes of static shared memory, and CUDA allows %d; make them dynamic", k.info.static_shared, maxShared)
	case exceeds(l.grid, cu.MaxGridX) || exceeds(l.block, cu.MaxBlockX) || threads > maxThreads:
		return cu.InvalidValue.Explain("no GPU takes a grid of %v with blocks of %v; divide the work otherwise", l.grid, l.block)
	case threads > k.maxThreads(), threads == 0, l.grid.Count() == 0, required[0] != 0 && l.block != required, int64(l.shared) > int64(k.maxDynamicShared):
		return cu.InvalidValue
	}
	if l.resident = l.grid.Count() <= l.capacity(); l.cooperative && !l.resident {
		return cu.GridTooLarge.Explain("a cooperative launch can have %d such blocks on this CPU; ask cudaOccupancyMaxActiveBlocksPerMultiprocessor", l.capacity())
	}
	return l.checkCluster()
}

func (l *launch) checkCluster() error {
	k, size := l.kernel, l.cluster
	switch {
	case size == cu.Dim{} && !k.needsCluster:
		return nil
	case size.Count() > 1 && (arch.sm < firstWithClusters || k.module.info == nil):
		return cu.InvalidClusterSize.Explain("clusters need code for sm_90; rebuild with --offload-arch=sm_90")
	case size.Count() == 0, size.Count() > k.maxCluster(), k.cluster[0] != 0 && size != k.cluster,
		l.grid[0]%size[0] != 0, l.grid[1]%size[1] != 0, l.grid[2]%size[2] != 0:
		return cu.InvalidClusterSize
	}
	return nil
}

// exceeds compares sizes with the three attributes that limit them.
func exceeds(sizes cu.Dim, first cu.Attribute) bool {
	limits := attributes[first:]
	return sizes[0] > uint32(limits[0]) || sizes[1] > uint32(limits[1]) || sizes[2] > uint32(limits[2])
}

// bufferAmong returns the arguments that a launch's extra options hold.
func bufferAmong(extra uintptr) []byte {
	var values [cu.ExtraBufferSize + 1]uintptr
	for ; extra != 0; extra += 16 {
		key := *libc.At[uintptr](extra)
		if key == cu.ExtraEnd || key > cu.ExtraBufferSize {
			break
		}
		values[key] = *libc.At[uintptr](extra + 8)
	}
	if values[cu.ExtraBufferSize] == 0 {
		return nil
	}
	return libc.Slice[byte](values[cu.ExtraBuffer], *libc.At[int](values[cu.ExtraBufferSize]))
}

// space returns the kernel's parameter space.
func (l *launch) space() []byte {
	size := int(l.kernel.info.params_size)
	l.arguments = slices.Grow(l.arguments[:0], 1+size/16)[:1+size/16]
	return unsafe.Slice((*byte)(unsafe.Pointer(&l.arguments[0])), size)
}

func (l *launch) pack(pointers, extra uintptr) error {
	space := l.space()
	if pointers == 0 {
		return require(copy(space, bufferAmong(extra)) == len(space))
	}
	for i, p := range l.kernel.parameters() {
		if copy(space[p.offset:][:p.size], libc.Slice[byte](libc.Slice[uintptr](pointers, i+1)[i], int(p.size))) < int(p.size) {
			return cu.InvalidValue
		}
	}
	return require(extra == 0)
}

func (*launch) kind() cu.NodeType  { return cu.KernelType }
func (l *launch) enqueue(q *queue) { q.push(l) }

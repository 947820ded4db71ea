package cpu

import (
	"cmp"
	"sync"
	"syscall"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/ranges"
)

// A box is memory whose rows are pitch bytes apart, in slices of height rows.
type box struct {
	address       uintptr
	pitch, height uint64
}

func (b box) at(row, slice uint64) uintptr { return b.address + uintptr((slice*b.height+row)*b.pitch) }

// span returns the bytes from its start to the end of its last row.
func (b box) span(size cu.Extent) uint64 {
	return uint64(b.at(size.Height-1, size.Depth-1)-b.address) + size.Width
}

// eachRow makes one row of those that adjoin.
func eachRow(to, from box, size cu.Extent, visit func(to, from uintptr, size uint64)) {
	if to.pitch == from.pitch && size.Width == to.pitch {
		size.Width, size.Height = size.Width*size.Height, min(size.Height, 1)
	}
	for slice := range size.Depth {
		for row := range size.Height {
			visit(to.at(row, slice), from.at(row, slice), size.Width)
		}
	}
}

func copyBox(to, from box, size cu.Extent, t *check.Turn) {
	if t != nil {
		t.Move("a copy", rowsOf(to, from, size), func() { copyBox(to, from, size, nil) })
	} else {
		eachRow(to, from, size, copyBytes)
	}
}

// copyBytes has another core fault in the second half of a large destination. For new memory, faults take longer than the copy.
// The copy itself stays on this thread, where sanitizers expect it.
func copyBytes(to, from uintptr, size uint64) {
	const large, page, populateWrite = 16 << 20, 4096, 23 // MADV_POPULATE_WRITE
	if size >= large {
		var helper sync.WaitGroup
		defer helper.Wait()
		half := ranges.Range{Start: (to + uintptr(size/2)) &^ (page - 1), End: to + uintptr(size)}
		helper.Go(func() { _ = onPages(syscall.SYS_MADVISE, half, populateWrite) }) // it is only advice
	}
	libc.Copy(to, from, size)
}

var arrayMemory = &allocation{kind: global}

// resolve returns the first byte of one end of a copy that is not empty, and what holds that.
func resolve(e *cu.End, size cu.Extent) (b box, a *allocation, err error) {
	const tooFar = 1 << 60
	if e.Type < cu.InHost || e.Type > cu.Unified || max(e.X, e.Y, e.Z, size.Width, size.Height, size.Depth) > tooFar || e.Level != 0 {
		return b, nil, cu.InvalidValue
	}
	b = box{e.Address(), e.Pitch, e.Height}
	right, bottom, back := e.X+size.Width, e.Y+size.Height, e.Z+size.Depth
	if e.Type == cu.InArray {
		held, err := find[*array](e.Array)
		if err != nil {
			return b, nil, err
		}
		if b, a = held.box, arrayMemory; right > b.pitch || bottom > b.height || back > held.slices() {
			return b, nil, cu.InvalidValue
		}
	}
	if (bottom > 1 || back > 1) && size.Width > b.pitch || back > 1 && size.Height > b.height ||
		cu.Product(b.pitch, max(b.height, bottom), back) > tooFar || b.address == 0 {
		return b, nil, cu.InvalidValue
	}
	if b.address = b.at(e.Y, e.Z) + uintptr(e.X); a == nil {
		if a, err = access(b.address, b.span(size), e.Type == cu.InDevice); check.On() && (err != nil || a.kind == pageable) {
			err = cmp.Or(require(!check.RefusesRange(ranges.Of(b.address, b.span(size)))), err)
		}
	}
	return b, a, err
}

// A transfer is a copy.
type transfer struct {
	described      cu.Copy
	to, from       box
	target, source *allocation
}

func (t *transfer) resolve() error {
	if t.described.Size.Volume() == 0 {
		return nil
	}
	var errTo, errFrom error
	t.to, t.target, errTo = resolve(&t.described.To, t.described.Size)
	t.from, t.source, errFrom = resolve(&t.described.From, t.described.Size)
	return cmp.Or(errTo, errFrom)
}

func newTransfer(c *cu.Copy) (operation, error) {
	t := &transfer{described: *c}
	return t, t.resolve()
}

func (*transfer) kind() cu.NodeType  { return cu.CopyType }
func (t *transfer) enqueue(q *queue) { q.push(t) }
func (t *transfer) run(c *context, turn *check.Turn) {
	if c.failure() == nil && t.target != nil {
		copyBox(t.to, t.from, t.described.Size, turn)
	}
}

// small is the size of a transfer that is done sooner than it is handed to another thread.
const small = 64 << 10

// admit reports whether the caller is to do a copy or a fill by itself, and if so waits for its turn. The host waits where it would
// for a GPU: for a blocking call that names any memory but the device's own, and for any copy to pageable memory
// or within the host's. It may reuse a pageable source at once, so only a small one, which is staged, is left for later.
func (q *queue) admit(s cu.Stream, to, from *allocation, size uint64) (now bool, err error) {
	captured, err := q.captures()
	switch {
	case err != nil:
		return false, err
	case captured && s.IsBlocking():
		return false, q.refuseCapture()
	case captured:
		return false, nil
	case s.IsBlocking() && (!to.onDevice() || !from.onDevice()), to.kind == pageable, to.onHost() && (from.onHost() || from.kind == pageable),
		!check.On() && (from.kind == pageable && size > small || size <= small && q.idle()):
		return true, q.settle()
	}
	return false, nil
}

func copy3D(c *cu.Copy, s cu.Stream) error {
	t, now := transfer{described: *c}, false
	var turn *check.Turn
	err := withQueue(s, func(q *queue) (err error) {
		if err = t.resolve(); err != nil || t.target == nil {
			return err
		}
		if now, err = q.admit(s, t.target, t.source, c.Size.Volume()); err != nil {
			return err
		} else if now {
			turn = q.takeHostsTurn()
			return nil
		}
		later := new(t)
		if t.source.kind != pageable || q.capture != nil {
			return q.submit(later)
		}
		later.from = box{libc.Alloc(c.Size.Volume(), alignment), c.Size.Width, c.Size.Height}
		if later.from.address == 0 {
			return cu.OutOfMemory
		}
		copyBox(later.from, t.from, c.Size, nil)
		q.push(later)
		q.push(chore(func() { libc.Free(later.from.address) }))
		return q.throttle()
	})
	if err == nil && now {
		copyBox(t.to, t.from, c.Size, turn)
	}
	return err
}

func copyRow(to, from cu.End, size uint64, s cu.Stream) error {
	return copy3D(&cu.Copy{To: to, From: from, Size: cu.Extent{Width: size, Height: 1, Depth: 1}}, s)
}

func linear(t cu.MemoryType, address uintptr) cu.End { return cu.Linear(t, address, 0, 0) }
func inArray(handle uintptr, x uint64) cu.End        { return cu.End{Type: cu.InArray, Array: handle, X: x} }

func between(to, from cu.MemoryType) func(uintptr, uintptr, uint64, cu.Stream) error {
	return func(a, b uintptr, size uint64, s cu.Stream) error {
		return copyRow(linear(to, a), linear(from, b), size, s)
	}
}

func toArray(from cu.MemoryType) any {
	return func(a uintptr, x uint64, b uintptr, size uint64, s cu.Stream) error {
		return copyRow(inArray(a, x), linear(from, b), size, s)
	}
}

func fromArray(to cu.MemoryType) any {
	return func(a, b uintptr, x, size uint64, s cu.Stream) error {
		return copyRow(linear(to, a), inArray(b, x), size, s)
	}
}

// flatEnd is either half of a CUDA_MEMCPY2D.
type flatEnd struct {
	x, y                uint64
	memoryType          cu.MemoryType
	host, device, array uintptr
	pitch               uint64
}

func (e *flatEnd) end() cu.End {
	return cu.End{X: e.x, Y: e.y, Type: e.memoryType, Host: e.host, Device: e.device, Array: e.array, Pitch: e.pitch}
}

func copyCalls() abi.Calls {
	return abi.Calls{
		"cuMemcpy cuMemcpyAsync":               between(cu.Unified, cu.Unified),
		"cuMemcpyHtoD_v2 cuMemcpyHtoDAsync_v2": between(cu.InDevice, cu.InHost),
		"cuMemcpyDtoH_v2 cuMemcpyDtoHAsync_v2": between(cu.InHost, cu.InDevice),
		"cuMemcpyDtoD_v2 cuMemcpyDtoDAsync_v2": between(cu.InDevice, cu.InDevice),
		"cuMemcpyHtoA_v2 cuMemcpyHtoAAsync_v2": toArray(cu.InHost),
		"cuMemcpyAtoH_v2 cuMemcpyAtoHAsync_v2": fromArray(cu.InHost),
		"cuMemcpyDtoA_v2":                      toArray(cu.InDevice),
		"cuMemcpyAtoD_v2":                      fromArray(cu.InDevice),
		"cuMemcpyAtoA_v2": func(to uintptr, toX uint64, from uintptr, fromX, size uint64, s cu.Stream) error {
			return copyRow(inArray(to, toX), inArray(from, fromX), size, s)
		},
		"cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2 cuMemcpy2DAsync_v2": func(c *struct {
			from, to      flatEnd
			width, height uint64
		}, s cu.Stream,
		) error {
			return copy3D(&cu.Copy{From: c.from.end(), To: c.to.end(), Size: cu.Extent{Width: c.width, Height: c.height, Depth: 1}}, s)
		},
		"cuMemcpy3D_v2 cuMemcpy3DAsync_v2":   copy3D,
		"cuMemcpy3DPeer cuMemcpy3DPeerAsync": copyPeers,
		"cuMemcpyPeer cuMemcpyPeerAsync": func(to, toContext, from, fromContext uintptr, size uint64, s cu.Stream) error {
			c := cu.Copy{To: linear(cu.InDevice, to), From: linear(cu.InDevice, from), Size: cu.Extent{Width: size, Height: 1, Depth: 1}}
			c.To.Context, c.From.Context = toContext, fromContext
			return copyPeers(&c, s)
		},
	}
}

// copyPeers orders a blocking copy with the work of both contexts.
func copyPeers(c *cu.Copy, s cu.Stream) error {
	for _, handle := range []uintptr{c.To.Context, c.From.Context} {
		if handle == 0 && !s.IsBlocking() { // the stream has a context
			continue
		}
		err := locked(func() error {
			peer, err := findContext(handle)
			if err != nil || !s.IsBlocking() {
				return err
			}
			return peer.drain()
		})
		if err != nil {
			return err
		}
	}
	if err := copy3D(c, s); err != nil || !s.IsBlocking() {
		return err
	}
	return withQueue(s, (*queue).settle)
}

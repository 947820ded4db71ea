package cudart

import (
	"cmp"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/platform"
)

// boxCopy is a cudaMemcpy3DParms. With an array at either end, its width and that array's x count elements.
type boxCopy struct {
	from, to  boxEnd
	size      cu.Extent
	direction device.Direction
}

type boxEnd struct {
	array   uintptr
	x, y, z uint64
	memory  pitched
}

// peerCopy is a cudaMemcpy3DPeerParms.
type peerCopy struct {
	from        boxEnd
	fromOrdinal int32
	to          boxEnd
	toOrdinal   int32
	size        cu.Extent
}

func copyCalls() abi.Calls {
	return abi.Calls{
		"cudaMemcpy cudaMemcpyAsync": (*context).copy,
		"cudaMemcpy2D cudaMemcpy2DAsync": func(c *context, to uintptr, toPitch uint64, from uintptr, fromPitch, width, height uint64, d device.Direction, s cu.Stream) error {
			return c.copyRows(inMemory(to, toPitch), inMemory(from, fromPitch), width, height, d, s)
		},
		"cudaMemcpy2DToArray cudaMemcpy2DToArrayAsync": func(c *context, to uintptr, x, y uint64, from uintptr, pitch, width, height uint64, d device.Direction, s cu.Stream) error {
			return c.copyRows(inArray(to, x, y), inMemory(from, pitch), width, height, d, s)
		},
		"cudaMemcpy2DFromArray cudaMemcpy2DFromArrayAsync": func(c *context, to uintptr, pitch uint64, from uintptr, x, y, width, height uint64, d device.Direction, s cu.Stream) error {
			return c.copyRows(inMemory(to, pitch), inArray(from, x, y), width, height, d, s)
		},
		"cudaMemcpy2DArrayToArray": func(c *context, to uintptr, toX, toY uint64, from uintptr, x, y, width, height uint64, d device.Direction, s cu.Stream) error {
			return c.copyRows(inArray(to, toX, toY), inArray(from, x, y), width, height, d, s)
		},
		"cudaMemcpyToArray cudaMemcpyToArrayAsync": func(c *context, to uintptr, x, y uint64, from uintptr, size uint64, d device.Direction, s cu.Stream) error {
			return c.copyRun(inArray(to, x, y), inMemory(from, 0), size, d, s)
		},
		"cudaMemcpyFromArray cudaMemcpyFromArrayAsync": func(c *context, to, from uintptr, x, y, size uint64, d device.Direction, s cu.Stream) error {
			return c.copyRun(inMemory(to, 0), inArray(from, x, y), size, d, s)
		},
		"cudaMemcpyArrayToArray": func(c *context, to uintptr, toX, toY uint64, from uintptr, x, y, size uint64, d device.Direction, s cu.Stream) error {
			return c.copyRun(inArray(to, toX, toY), inArray(from, x, y), size, d, s)
		},
		"cudaMemcpy3D cudaMemcpy3DAsync": (*context).copyBox,
		"cudaMemcpyPeer cudaMemcpyPeerAsync": func(c *context, to uintptr, toOrdinal int32, from uintptr, fromOrdinal int32, size uint64, s cu.Stream) error {
			return c.amongPeers(toOrdinal, fromOrdinal, s, func() error { return c.copy(to, from, size, device.DeviceToDevice, s) })
		},
		"cudaMemcpy3DPeer cudaMemcpy3DPeerAsync": func(c *context, p *peerCopy, s cu.Stream) error {
			return c.amongPeers(p.toOrdinal, p.fromOrdinal, s, func() error { return c.copyBox(&boxCopy{p.from, p.to, p.size, device.DeviceToDevice}, s) })
		},
	}
}

func checkDirection(d device.Direction) error {
	if d < device.HostToHost || d > device.Inferred {
		return cu.InvalidDirection
	}
	return nil
}

// begins reports whether a copy has anything to do.
func begins(size uint64, d device.Direction) (bool, error) {
	if err := checkDirection(d); err != nil {
		return false, err
	}
	if size > 0 && libc.Tracing() {
		libc.Report("copy %d bytes, %s", size, d)
	}
	return size > 0, nil
}

func (c *context) copy(to, from uintptr, size uint64, d device.Direction, s cu.Stream) error {
	if ok, err := begins(size, d); !ok {
		return err
	}
	return c.CopyInContext(to, from, size, d, s)
}

// inMemory leaves the type to the copy's direction.
func inMemory(address uintptr, pitch uint64) cu.End { return cu.Linear(cu.Unified, address, pitch, 0) }

func inArray(array uintptr, x, y uint64) cu.End {
	return cu.End{Type: cu.InArray, Array: array, X: x, Y: y}
}

// direct gives the ends of a copy their types, and checks that rows and slices do not run into one another.
func (c *context) direct(described *cu.Copy, d device.Direction) error {
	if err := checkDirection(d); err != nil || described.Size.Volume() == 0 {
		return err
	}
	to, from := c.Ends(d)
	return cmp.Or(directEnd(&described.To, to, d&1 == 0 && d != device.Inferred, described.Size), directEnd(&described.From, from, d < device.DeviceToHost, described.Size))
}

func directEnd(e *cu.End, t cu.MemoryType, onHost bool, size cu.Extent) error {
	switch {
	case e.Type == cu.InArray && onHost:
		return cu.InvalidDirection
	case e.Type == cu.InArray:
		return nil
	}
	if err := fits(e.Pitch, e.Height, size); err != nil {
		return err
	}
	if e.Type, e.Height = t, max(e.Height, e.Y+size.Height); t == cu.InHost {
		e.Host, e.Device = e.Device, 0
	}
	return nil
}

func fits(pitch, height uint64, size cu.Extent) error {
	const tooFar = 1 << 62
	switch {
	case size.Width > pitch:
		return cu.InvalidPitch
	case size.Depth > 1 && size.Height > height, cu.Product(pitch, max(height, size.Height), size.Depth) > tooFar:
		return cu.InvalidValue
	}
	return nil
}

func (c *context) submit(described cu.Copy, d device.Direction, s cu.Stream) error {
	if ok, err := begins(described.Size.Volume(), d); !ok {
		return err
	}
	if err := c.direct(&described, d); err != nil {
		return err
	}
	return cu.API.Memcpy3D(&described, s)
}

func (c *context) copyRows(to, from cu.End, width, height uint64, d device.Direction, s cu.Stream) error {
	return c.submit(cu.Copy{To: to, From: from, Size: cu.Extent{Width: width, Height: height, Depth: 1}}, d, s)
}

// copyRun takes an array for its rows one after another. It copies as many whole rows at once as it can.
func (c *context) copyRun(to, from cu.End, size uint64, d device.Direction, s cu.Stream) error {
	var rows [2]uint64 // their sizes
	for i, e := range []cu.End{to, from} {
		if e.Type == cu.InArray {
			a, err := describeArray(e.Array)
			if rows[i] = a.Size.Width * elementSize(a); err != nil || e.X >= rows[i] {
				return cmp.Or[error](err, cu.InvalidValue)
			}
		}
	}
	for size > 0 {
		width, height := size, uint64(1)
		for i, e := range []cu.End{to, from} {
			if rows[i] != 0 {
				width = min(width, rows[i]-e.X)
			}
		}
		if cmp.Or(rows[0], width) == width && cmp.Or(rows[1], width) == width {
			height = size / width
		}
		to.Pitch, from.Pitch = width, width
		if err := c.copyRows(to, from, width, height, d, s); err != nil {
			return err
		}
		for i, e := range []*cu.End{&to, &from} {
			if rows[i] == 0 {
				e.Device += uintptr(width * height)
			} else {
				e.X, e.Y = (e.X+width*height)%rows[i], e.Y+(e.X+width*height)/rows[i]
			}
		}
		size -= width * height
	}
	return checkDirection(d)
}

// inBytes returns the copy as the driver describes it, but for its direction.
func (b *boxCopy) inBytes() (described cu.Copy, err error) {
	described.Size = b.size
	for from, to := range map[*boxEnd]*cu.End{&b.from: &described.From, &b.to: &described.To} {
		*to = inMemory(from.memory.address, from.memory.pitch)
		to.X, to.Y, to.Z, to.Height = from.x, from.y, from.z, from.memory.height
		if from.array != 0 {
			a, err := describeArray(from.array)
			if err != nil || from.memory.address != 0 {
				return described, cmp.Or[error](err, cu.InvalidValue)
			}
			*to = inArray(from.array, cu.Product(from.x, elementSize(a)), from.y)
			to.Z, described.Size.Width = from.z, cu.Product(b.size.Width, elementSize(a))
		}
	}
	return described, nil
}

func (c *context) copyBox(b *boxCopy, s cu.Stream) error {
	described, err := b.inBytes()
	if err != nil {
		return err
	}
	return c.submit(described, b.direction, s)
}

// amongPeers orders a blocking copy with the work of both devices. Otherwise the addresses tell them.
func (*context) amongPeers(to, from int32, s cu.Stream, copyThem func() error) error {
	for _, ordinal := range []int32{to, from} {
		d, err := platform.Device(ordinal)
		if err == nil && s.IsBlocking() {
			err = d.Finish()
		}
		if err != nil {
			return err
		}
	}
	if err := copyThem(); err != nil || !s.IsBlocking() {
		return err
	}
	return cu.API.StreamSynchronize(map[cu.Stream]cu.Stream{cu.Blocking: cu.LegacyStream, cu.BlockingPerThread: cu.PerThreadStream}[s])
}

package cpu

import (
	"cmp"
	"math/bits"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// An array has its rows one after another, and then its slices, layers or faces.
type array struct {
	inContext
	cu.Array
	box
	isLevel bool // of a mipmap, with which it goes
}

type mipmap struct {
	inContext
	levels []*array
}

func (a *array) elementSize() uint64 { return a.Format.Size() * uint64(a.Channels) }
func (a *array) slices() uint64      { return max(a.Size.Depth, 1) }

// flatArray is a CUDA_ARRAY_DESCRIPTOR.
type flatArray struct {
	width, height uint64
	format        cu.Format
	channels      uint32
}

func arrayCalls() abi.Calls {
	return abi.Calls{
		"cuArray3DCreate_v2": createArray,
		"cuArrayCreate_v2": func(c *context, out *uintptr, d *flatArray) error {
			return createArray(c, out, &cu.Array{Size: cu.Extent{Width: d.width, Height: d.height}, Format: d.format, Channels: d.channels})
		},
		"cuArray3DGetDescriptor_v2": func(out *cu.Array, a *array) error { return give(out, a.Array) },
		"cuArrayGetDescriptor_v2": func(out *flatArray, a *array) error {
			return set(out, flatArray{a.Size.Width, a.Size.Height, a.Format, a.Channels}, a.Size.Depth == 0)
		},
		"cuArrayDestroy": func(a *array) error {
			if a.isLevel {
				return cu.InvalidValue
			}
			return a.destroy()
		},
		"cuMipmappedArrayCreate": createMipmap,
		"cuMipmappedArrayGetLevel": func(out *uintptr, m *mipmap, level uint32) error {
			return set(out, m.levels[min(int(level), len(m.levels)-1)].handle, int(level) < len(m.levels))
		},
		"cuMipmappedArrayDestroy": (*mipmap).destroy,
	}
}

func checkFormat(f cu.Format, channels uint32) error {
	if f.Size() == 0 && f > cu.Float {
		return cu.Missing("textures that are compressed or have planes")
	}
	return require(f.Size() != 0 && (channels == 1 || channels == 2 || channels == 4))
}

func checkArray(d *cu.Array) error {
	if d.Flags&^(cu.Layered|cu.ForSurface|cu.Cubemap|cu.ForGather) != 0 {
		return cu.Missing("arrays that are sparse, or for graphics")
	}
	size, limit := d.Size, cu.Extent{Width: 1 << 17, Height: 1 << 16}
	switch {
	case d.Flags&cu.Cubemap != 0 && (size.Width != size.Height || size.Depth%6 != 0 || d.Flags&cu.Layered == 0 && size.Depth != 6),
		d.Flags&cu.Layered != 0 && size.Depth == 0, d.Flags&cu.Layered == 0 && size.Depth > 0 && size.Height == 0,
		d.Flags&cu.ForGather != 0 && (size.Height == 0 || size.Depth > 0):
		return cu.InvalidValue
	case d.Flags&(cu.Layered|cu.Cubemap) != 0:
		limit = cu.Extent{Width: 1 << 15, Height: 1 << 15, Depth: 2048}
	case size.Depth > 0:
		limit = cu.Extent{Width: 1 << 14, Height: 1 << 14, Depth: 1 << 15}
	}
	return cmp.Or(checkFormat(d.Format, d.Channels), require(size.Width > 0 && size.Width <= limit.Width && size.Height <= limit.Height && size.Depth <= limit.Depth))
}

func newArray(c *context, d cu.Array) (*array, error) {
	if err := cmp.Or(checkArray(&d), refuseUnsafe()); err != nil {
		return nil, err
	}
	a := &array{inContext: inContext{context: c}, Array: d}
	a.pitch, a.height = d.Size.Width*a.elementSize(), max(d.Size.Height, 1)
	if size := a.pitch * a.height * a.slices(); size <= totalMemory() {
		a.address = libc.Alloc(size, alignment)
	}
	if a.address == 0 {
		return nil, cu.OutOfMemory
	}
	a.register(a)
	return a, nil
}

func createArray(c *context, out *uintptr, d *cu.Array) error {
	a, err := newArray(c, *d)
	if err != nil {
		return err
	}
	return give(out, a.handle)
}

func (a *array) destroy() error {
	if err := a.context.drainWith(); err != nil || objects[a.handle] == nil {
		return err
	}
	libc.Free(a.address)
	return a.unregister()
}

func createMipmap(c *context, out *uintptr, d *cu.Array, levels uint32) error {
	m, level := &mipmap{inContext: inContext{context: c}}, *d
	sides := []*uint64{&level.Size.Width, &level.Size.Height}
	longest := max(d.Size.Width, d.Size.Height, 1)
	if d.Flags&(cu.Layered|cu.Cubemap) == 0 {
		sides, longest = append(sides, &level.Size.Depth), max(longest, d.Size.Depth)
	}
	for range min(max(int(levels), 1), bits.Len64(longest)) {
		a, err := newArray(c, level)
		if err != nil {
			return cmp.Or(err, m.destroy())
		}
		a.isLevel, m.levels = true, append(m.levels, a)
		for _, side := range sides {
			*side = max(*side/2, min(*side, 1))
		}
	}
	return give(out, m.register(m))
}

func (m *mipmap) destroy() (err error) {
	for _, a := range m.levels {
		err = cmp.Or(err, a.destroy())
	}
	return cmp.Or(err, m.unregister())
}

package cpu

// #cgo LDFLAGS: -lm
// #include "sampler.h"
import "C"

import (
	"cmp"
	"math"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

const (
	maxLinearTexels       = 1 << 28
	texturePitchAlignment = 32
)

// A texture may be a surface. Its handle is the address of its sampler.
type texture struct {
	inContext
	resource cu.Resource
	sampling cu.Sampling
	view     *cu.View
}

type sampler = C.struct_goffload_sampler

func textureCalls() abi.Calls {
	return abi.Calls{
		"cuTexObjectCreate": createTexture,
		"cuSurfObjectCreate": func(c *context, out *uintptr, r *cu.Resource) error {
			if r.Type != cu.ArrayResource {
				return cu.InvalidValue
			}
			return createTexture(c, out, r, &cu.Sampling{Flags: cu.ReadAsInteger}, cu.Optional[cu.View]{})
		},
		"cuTexObjectDestroy cuSurfObjectDestroy":                 (*texture).destroy,
		"cuTexObjectGetResourceDesc cuSurfObjectGetResourceDesc": func(out *cu.Resource, t *texture) error { return give(out, t.resource) },
		"cuTexObjectGetTextureDesc":                              func(out *cu.Sampling, t *texture) error { return give(out, t.sampling) },
		"cuTexObjectGetResourceViewDesc": func(out *cu.View, t *texture) error {
			return set(out, *cmp.Or(t.view, &cu.View{}), t.view != nil)
		},
	}
}

// levelsOf describes the memory of any resource as arrays.
func levelsOf(r *cu.Resource) ([]*array, error) {
	switch r.Type {
	case cu.ArrayResource:
		a, err := find[*array](r.Handle)
		return []*array{a}, err
	case cu.MipmapResource:
		m, err := find[*mipmap](r.Handle)
		return cmp.Or(m, &mipmap{}).levels, err
	}
	if err := cmp.Or(require(r.Type <= cu.PitchedResource && r.Handle%alignment == 0), checkFormat(r.Format, r.Channels)); err != nil {
		return nil, err
	}
	a := &array{Array: cu.Array{Format: r.Format, Channels: r.Channels}, box: box{r.Handle, r.Pitch, r.Height}}
	a.Size = cu.Extent{Width: r.Width, Height: r.Height}
	fits := r.Width > 0 && r.Width <= 1<<17 && r.Height > 0 && r.Height <= 65000 && r.Pitch%texturePitchAlignment == 0 && r.Pitch >= r.Width*a.elementSize()
	if r.Type == cu.LinearResource {
		a.Size = cu.Extent{Width: r.Width / a.elementSize()}
		fits = a.Size.Width <= maxLinearTexels
	}
	return []*array{a}, require(fits && holder(r.Handle).kind != pageable)
}

// viewOf returns some of the levels and layers, perhaps in another format of the same size.
func viewOf(levels []*array, v *cu.View) (seen []*array, err error) {
	formats := []cu.Format{cu.Unsigned8, cu.Signed8, cu.Unsigned16, cu.Signed16, cu.Unsigned32, cu.Signed32, cu.Half, cu.Float}
	if int(v.Format) > 3*len(formats) {
		return nil, cu.Missing("textures that are compressed")
	}
	if v.FirstLevel > v.LastLevel || int(v.LastLevel) >= len(levels) || v.FirstLayer > v.LastLayer || v.Size.Width != levels[0].Size.Width {
		return nil, cu.InvalidValue
	}
	for _, level := range levels[v.FirstLevel : v.LastLevel+1] {
		a := new(*level)
		if v.Format > 0 {
			a.Format, a.Channels = formats[(v.Format-1)/3], 1<<((v.Format-1)%3)
		}
		if a.Flags&cu.Layered != 0 {
			a.address, a.Size.Depth = a.at(0, uint64(v.FirstLayer)), uint64(v.LastLayer-v.FirstLayer)+1
		}
		seen, err = append(seen, a), cmp.Or(err, require(a.elementSize() == level.elementSize() && uint64(v.LastLayer) < level.slices()))
	}
	return seen, err
}

func createTexture(c *context, out *uintptr, r *cu.Resource, how *cu.Sampling, view cu.Optional[cu.View]) error {
	t := &texture{inContext: inContext{context: c}, resource: *r, sampling: *how}
	levels, err := levelsOf(r)
	if view.Pointer != nil && err == nil {
		t.view = new(*view.Pointer)
		levels, err = viewOf(levels, t.view)
	}
	if err != nil {
		return err
	}
	s, err := t.sampler(levels)
	if err != nil {
		return err
	}
	if t.handle = libc.Alloc(uint64(unsafe.Sizeof(s)), 64); t.handle == 0 {
		return cu.OutOfMemory
	}
	*libc.At[sampler](t.handle), objects[t.handle] = s, t
	C.goffload_start_sampler(libc.At[sampler](t.handle))
	return give(out, t.handle)
}

func (t *texture) sampler(levels []*array) (s sampler, err error) {
	const wrap, clamp, mirror, border, linearFilter = 0, 1, 2, 3, 1
	how, isBuffer := &t.sampling, t.resource.Type == cu.LinearResource
	format, isNormalized := levels[0].Format.Plain()
	normalizes := format.IsInteger() && format.Size() < 4 && (isNormalized || how.Flags&cu.ReadAsInteger == 0)
	givesFloats := normalizes || !format.IsInteger()
	s = sampler{
		channel: C.GOFFLOAD_FLOAT, channel_size: C.goffload_u32(format.Size()), channels: C.goffload_u32(levels[0].Channels),
		is_buffer: C.bool(isBuffer), normalizes_values: C.bool(normalizes), is_srgb: C.bool(how.Flags&cu.SRGB != 0 && format == cu.Unsigned8),
		normalized_coordinates: C.bool(!isBuffer && (how.Flags&cu.NormalizedCoordinates != 0 || t.resource.Type == cu.MipmapResource)),
		interpolates:           C.bool(!isBuffer && givesFloats && how.Filter == linearFilter),
		blends_levels:          C.bool(givesFloats && how.MipmapFilter == linearFilter),
		bias:                   C.float(how.Bias), least_level: C.float(how.MinLevel), greatest_level: C.float(how.MaxLevel),
		level_count: C.goffload_u32(len(levels)),
	}
	if format < cu.Signed8 {
		s.channel = C.GOFFLOAD_UNSIGNED
	} else if format.IsInteger() {
		s.channel = C.GOFFLOAD_SIGNED
	}
	for i, mode := range how.Modes {
		if s.modes[i] = C.goffload_u32(mode); !s.normalized_coordinates && (mode == wrap || mode == mirror) {
			s.modes[i] = clamp
		}
	}
	for i, value := range how.Border {
		if !isBuffer {
			s.border[i] = C.goffload_u32(math.Float32bits(value))
		}
	}
	for i, a := range levels {
		s.levels[i] = C.struct_goffload_texels{
			first: libc.At[C.uchar](a.address), pitch: C.goffload_u64(a.pitch),
			size: [3]C.goffload_u32{C.goffload_u32(a.Size.Width), C.goffload_u32(max(a.Size.Height, 1)), C.goffload_u32(a.slices())},
		}
	}
	if how.Flags&cu.SeamlessCubemap != 0 && bool(s.interpolates) {
		return s, cu.Missing("filtering across the faces of a cubemap")
	}
	return s, require(max(how.Modes[0], how.Modes[1], how.Modes[2]) <= border && max(how.Filter, how.MipmapFilter) <= linearFilter)
}

// destroy keeps the sampler for the kernels that have been launched.
func (t *texture) destroy() error {
	_ = t.unregister() // it never fails
	var marks []mark
	for _, q := range t.context.busy {
		marks = append(marks, q.end())
	}
	if marks == nil {
		libc.Free(t.handle)
	} else {
		t.context.cleanUp.push(chore(func() { libc.Free(t.handle) }), marks...)
	}
	return nil
}

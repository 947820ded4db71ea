package cudart

import (
	"cmp"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

// resource is as much of cudaResourceDesc as CUDA 12 has.
type resource struct {
	kind                 uint32
	handle               uintptr // or an address
	channels             channels
	width, height, pitch uint64 // linear memory has only its size in bytes, as width
}

// sampling is a cudaTextureDesc.
type sampling struct {
	modes                            [3]uint32
	filter, readsNormalized, sRGB    uint32
	border                           [4]float32
	normalizedCoordinates            uint32
	anisotropy, mipmapFilter         uint32
	bias, minLevel, maxLevel         float32
	exactTrilinear, seamlessCubemaps uint32
}

func textureCalls() abi.Calls {
	return abi.Calls{
		"cudaCreateTextureObject": createTexture,
		"cudaCreateSurfaceObject": func(_ *context, out *uintptr, r *resource) error {
			described, _, err := r.forDriver()
			if err != nil {
				return err
			}
			return cu.API.SurfaceCreate(out, &described)
		},
		"cudaDestroyTextureObject":         func(_ *context, texture uintptr) error { return release(texture, cu.API.TextureDestroy) },
		"cudaDestroySurfaceObject":         func(_ *context, surface uintptr) error { return release(surface, cu.API.SurfaceDestroy) },
		"cudaGetTextureObjectResourceDesc": func(_ *context, out *resource, t uintptr) error { return out.read(t, cu.API.TextureGetResource) },
		"cudaGetSurfaceObjectResourceDesc": func(_ *context, out *resource, s uintptr) error { return out.read(s, cu.API.SurfaceGetResource) },
		"cudaGetTextureObjectTextureDesc":  (*context).readSampling,
		"cudaGetTextureObjectResourceViewDesc": func(_ *context, out *cu.ViewFields, texture uintptr) error {
			var view cu.View
			err := cu.API.TextureGetView(&view, texture)
			return giveUnless(out, view.ViewFields, err)
		},
	}
}

// forDriver also returns the format of its texels.
func (r *resource) forDriver() (described cu.Resource, format cu.Format, err error) {
	described = cu.Resource{Type: r.kind, Handle: r.handle}
	switch array := r.handle; r.kind {
	case cu.MipmapResource:
		err = cu.API.MipmapGetLevel(&array, r.handle, 0)
		fallthrough
	case cu.ArrayResource:
		a, errArray := describeArray(array)
		return described, a.Format, cmp.Or(err, errArray)
	case cu.PitchedResource:
		described.Height, described.Pitch = r.height, r.pitch
		fallthrough
	case cu.LinearResource:
		described.Width = r.width
		described.Format, described.Channels, err = r.channels.format()
		return described, described.Format, err
	}
	return described, 0, cu.InvalidValue
}

func (r *resource) read(handle uintptr, get func(*cu.Resource, uintptr) error) error {
	var d cu.Resource
	err := get(&d, handle)
	if *r = (resource{kind: d.Type, handle: d.Handle}); d.Type >= cu.LinearResource {
		r.channels, r.width, r.height, r.pitch = channelsOf(d.Format, d.Channels), d.Width, d.Height, d.Pitch
	}
	return err
}

// flags pairs the fields that are truths with the driver's flags.
func (s *sampling) flags() map[uint32]*uint32 {
	return map[uint32]*uint32{
		cu.NormalizedCoordinates: &s.normalizedCoordinates, cu.SRGB: &s.sRGB, cu.ExactTrilinear: &s.exactTrilinear, cu.SeamlessCubemap: &s.seamlessCubemaps,
	}
}

func createTexture(_ *context, out *uintptr, r *resource, s *sampling, fields cu.Optional[cu.ViewFields]) error {
	described, format, err := r.forDriver()
	how := cu.Sampling{
		Modes: s.modes, Filter: s.filter, Anisotropy: s.anisotropy, MipmapFilter: s.mipmapFilter,
		Bias: s.bias, MinLevel: s.minLevel, MaxLevel: s.maxLevel, Border: s.border,
	}
	switch {
	case err != nil:
		return err
	case s.readsNormalized != 0 && format.Size() == 4 && format.IsInteger():
		return cu.InvalidNormalization
	case s.readsNormalized == 0 && format.IsInteger() && s.filter != 0 && r.kind != cu.LinearResource:
		return cu.InvalidFilter
	case s.readsNormalized == 0 && format.IsInteger():
		how.Flags = cu.ReadAsInteger
	}
	for flag, field := range s.flags() {
		how.Flags |= flag * uint32(cu.Flag(*field != 0))
	}
	var view cu.Optional[cu.View]
	if fields.Pointer != nil {
		view.Pointer = &cu.View{ViewFields: *fields.Pointer}
	}
	return cu.API.TextureCreate(out, &described, &how, view)
}

func (*context) readSampling(out *sampling, texture uintptr) error {
	var how cu.Sampling
	var r resource
	if err := cmp.Or(cu.API.TextureGetSampling(&how, texture), r.read(texture, cu.API.TextureGetResource)); err != nil {
		return err
	}
	_, format, err := r.forDriver()
	*out = sampling{
		modes: how.Modes, filter: how.Filter, anisotropy: how.Anisotropy, mipmapFilter: how.MipmapFilter,
		bias: how.Bias, minLevel: how.MinLevel, maxLevel: how.MaxLevel, border: how.Border,
		readsNormalized: uint32(cu.Flag(format.IsInteger() && how.Flags&cu.ReadAsInteger == 0)),
	}
	for flag, field := range out.flags() {
		*field = uint32(cu.Flag(how.Flags&flag != 0))
	}
	return err
}

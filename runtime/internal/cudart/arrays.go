package cudart

import (
	"slices"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
)

// channels is a cudaChannelFormatDesc.
type channels struct {
	bits [4]int32
	kind int32
}

// plainFormats has the driver's for channels of 8, 16 and 32 bits, by their kind.
var plainFormats = [][3]cu.Format{{cu.Signed8, cu.Signed16, cu.Signed32}, {cu.Unsigned8, cu.Unsigned16, cu.Unsigned32}, {0, cu.Half, cu.Float}}

// The other kinds have one format each.
const (
	firstSpecialKind = 4
	nv12             = 0xb0
	firstCompressed  = 0x91
	unorm1010102     = 0x50
)

var specialFormats = func() []cu.Format {
	all := []cu.Format{nv12}
	for i := range cu.Format(12) {
		all = append(all, cu.FirstNormalized+i)
	}
	for i := range cu.Format(14) {
		all = append(all, firstCompressed+i)
	}
	return append(all, unorm1010102)
}()

func (c *channels) format() (f cu.Format, count uint32, err error) {
	for count < 4 && c.bits[count] != 0 {
		count++
	}
	if i := int(c.kind) - firstSpecialKind; i >= 0 && i < len(specialFormats) {
		return specialFormats[i], count, nil
	}
	size := slices.Index([]int32{8, 16, 32}, c.bits[0])
	if size >= 0 && c.kind >= 0 && int(c.kind) < len(plainFormats) {
		f = plainFormats[c.kind][size]
	}
	if f == 0 || count == 3 || *c != channelsOf(f, count) {
		return 0, 0, cu.InvalidChannels
	}
	return f, count, nil
}

func channelsOf(f cu.Format, count uint32) (c channels) {
	if c.kind = int32(slices.Index(specialFormats, f)) + firstSpecialKind; c.kind < firstSpecialKind {
		c.kind = int32(slices.IndexFunc(plainFormats, func(formats [3]cu.Format) bool { return slices.Contains(formats[:], f) }))
	}
	for i := range min(count, 4) {
		c.bits[i] = 8 * int32(max(f.Size(), 1))
	}
	return c
}

func describeArray(array uintptr) (a cu.Array, err error) {
	err = cu.API.ArrayDescribe(&a, array)
	return a, err
}

func elementSize(a cu.Array) uint64 { return max(a.Format.Size()*uint64(a.Channels), 1) }

func arrayCalls() abi.Calls {
	return abi.Calls{
		// A structure is returned where a first argument points.
		"cudaCreateChannelDesc": func(out *channels, x, y, z, w, kind int32) uintptr {
			*out = channels{[4]int32{x, y, z, w}, kind}
			return abi.AddressOf(out)
		},
		"cudaMallocArray": func(c *context, out *uintptr, format *channels, width, height uint64, flags uint32) error {
			if flags&(cu.Layered|cu.Cubemap) != 0 {
				return cu.InvalidValue
			}
			return c.allocateArray(out, format, cu.Extent{Width: width, Height: height}, flags)
		},
		"cudaMalloc3DArray": (*context).allocateArray,
		"cudaMallocMipmappedArray": func(_ *context, out *uintptr, format *channels, size cu.Extent, levels, flags uint32) error {
			return withArray(format, size, flags, func(a *cu.Array) error { return cu.API.MipmapCreate(out, a, levels) })
		},
		"cudaFreeArray":          func(_ *context, array uintptr) error { return release(array, cu.API.ArrayDestroy) },
		"cudaFreeMipmappedArray": func(_ *context, mipmap uintptr) error { return release(mipmap, cu.API.MipmapDestroy) },
		"cudaGetChannelDesc": func(_ *context, out *channels, array uintptr) error {
			a, err := describeArray(array)
			return giveUnless(out, channelsOf(a.Format, a.Channels), err)
		},
		"cudaArrayGetInfo": func(_ *context, format cu.Optional[channels], size cu.Optional[cu.Extent], flags cu.Optional[uint32], array uintptr) error {
			a, err := describeArray(array)
			format.Set(channelsOf(a.Format, a.Channels))
			size.Set(a.Size)
			flags.Set(a.Flags)
			return err
		},
		"cudaDeviceGetTexture1DLinearMaxWidth": func(out *uint64, format *channels, d *device.Device) error {
			return withArray(format, cu.Extent{}, 0, func(a *cu.Array) error { return cu.API.DeviceTextureWidth(out, a.Format, a.Channels, d.Handle) })
		},
	}
}

func withArray(c *channels, size cu.Extent, flags uint32, use func(*cu.Array) error) error {
	format, count, err := c.format()
	if err != nil {
		return err
	}
	return use(&cu.Array{Size: size, Format: format, Channels: count, Flags: flags})
}

func (*context) allocateArray(out *uintptr, format *channels, size cu.Extent, flags uint32) error {
	return withArray(format, size, flags, func(a *cu.Array) error { return cu.API.ArrayCreate(out, a) })
}

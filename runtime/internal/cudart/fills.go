package cudart

import (
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

func fillCalls() abi.Calls {
	return abi.Calls{
		"cudaMemset cudaMemsetAsync": func(c *context, to uintptr, value int32, size uint64, s cu.Stream) error {
			return c.fill(pitched{address: to, pitch: size}, value, cu.Extent{Width: size, Height: 1, Depth: 1}, s)
		},
		"cudaMemset2D cudaMemset2DAsync": func(c *context, to uintptr, pitch uint64, value int32, width, height uint64, s cu.Stream) error {
			return c.fill(pitched{address: to, pitch: pitch}, value, cu.Extent{Width: width, Height: height, Depth: 1}, s)
		},
		"cudaMemset3D cudaMemset3DAsync": (*context).fill,
	}
}

func (*context) fill(to pitched, value int32, size cu.Extent, s cu.Stream) (err error) {
	if size.Volume() == 0 {
		return nil
	}
	if fits(to.pitch, to.height, size) != nil {
		return cu.InvalidValue
	}
	if size.Height == to.height { // the slices make one run of rows
		size.Height, size.Depth = size.Height*size.Depth, 1
	}
	for slice := uint64(0); slice < size.Depth && err == nil; slice++ {
		if at := to.address + uintptr(slice*to.height*to.pitch); size.Height == 1 {
			err = cu.API.Memset8(at, uint8(value), size.Width, s)
		} else {
			err = cu.API.MemsetRows(at, to.pitch, uint8(value), size.Width, size.Height, s)
		}
	}
	return err
}

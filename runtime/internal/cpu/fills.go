package cpu

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

type fill cu.Fill

func fillCalls() abi.Calls {
	return abi.Calls{
		"cuMemsetD8_v2 cuMemsetD8Async":       fillRow[uint8],
		"cuMemsetD16_v2 cuMemsetD16Async":     fillRow[uint16],
		"cuMemsetD32_v2 cuMemsetD32Async":     fillRow[uint32],
		"cuMemsetD2D8_v2 cuMemsetD2D8Async":   fillRows[uint8],
		"cuMemsetD2D16_v2 cuMemsetD2D16Async": fillRows[uint16],
		"cuMemsetD2D32_v2 cuMemsetD2D32Async": fillRows[uint32],
	}
}

// target returns what holds the memory, or nil if there is none to fill.
func (f fill) target() (*allocation, error) {
	element := uint64(f.ElementSize)
	if element != 1 && element != 2 && element != 4 {
		return nil, cu.InvalidValue
	}
	if f.Width == 0 || f.Height == 0 {
		return nil, nil
	}
	end := cu.Linear(cu.InDevice, f.To, f.Pitch, 0)
	_, a, err := resolve(&end, cu.Extent{Width: cu.Product(f.Width, element), Height: f.Height, Depth: 1})
	return a, cmp.Or(err, require(uint64(f.To)%element == 0 && (f.Height == 1 || f.Pitch%element == 0)))
}

func newFill(f *cu.Fill) (operation, error) {
	_, err := fill(*f).target()
	return fill(*f), err
}

func (fill) kind() cu.NodeType  { return cu.FillType }
func (f fill) enqueue(q *queue) { q.push(f) }
func (f fill) run(c *context, t *check.Turn) {
	if c.failure() == nil {
		f.do(t)
	}
}

func (f fill) do(t *check.Turn) {
	if t != nil {
		to := box{f.To, f.Pitch, f.Height}
		t.Move("a fill", rowsOf(to, box{}, cu.Extent{Width: f.Width * uint64(f.ElementSize), Height: f.Height, Depth: 1}), func() { f.do(nil) })
		return
	}
	for row := range f.Height {
		if at := f.To + uintptr(row*f.Pitch); f.ElementSize == 1 {
			libc.Fill(at, byte(f.Value), f.Width)
		} else {
			libc.Repeat(at, f.Value, uint64(f.ElementSize), f.Width*uint64(f.ElementSize))
		}
	}
}

func fillRow[T uint8 | uint16 | uint32](to uintptr, value T, count uint64, s cu.Stream) error {
	return fillRows(to, 0, value, count, 1, s)
}

func fillRows[T uint8 | uint16 | uint32](to uintptr, pitch uint64, value T, width, height uint64, s cu.Stream) error {
	f, now := fill{to, pitch, uint32(value), uint32(unsafe.Sizeof(value)), width, height}, false
	var turn *check.Turn
	err := withQueue(s, func(q *queue) error {
		a, err := f.target()
		if err != nil || a == nil {
			return err
		}
		if now, err = q.admit(s, a, arrayMemory, width*height*uint64(f.ElementSize)); err != nil {
			return err
		} else if now {
			turn = q.takeHostsTurn()
			return nil
		}
		return q.submit(f)
	})
	if err == nil && now {
		f.do(turn)
	}
	return err
}

package pass

import "goffload/ptx/ir"

// placeThreads says where each lane's thread lies in its block.
func placeThreads(f *ir.Func, v *Version) {
	const warpBits = 5
	isKernel := len(f.Params) == 0
	wants := func(x *ir.Value) bool {
		return x.Op == ir.Thread || x.Op == ir.Lane && v.Lanes == 1 || x.Op == ir.Read && v.Lanes > 1 || x.Op == ir.Mul && v.Lanes > 1 && isBlockStart(x)
	}
	f.Rewrite(wants, func(b *ir.Builder, x *ir.Value) *ir.Value {
		read := func(field ir.Field) *ir.Value {
			var zeros int64
			switch {
			case v.Lanes == 1:
			case field == ir.FieldThread:
				zeros = int64(ir.LowZeros(b.Const(ir.I32, int64(v.Lanes))))
			case field == ir.FieldIndex && v.Needs&(RowsAreWarps|Linear) != 0, (field == ir.FieldBlockSize || field == ir.FieldBlockStart) && v.Needs&WholeWarps != 0:
				zeros = warpBits
			}
			return b.New(ir.Value{Op: ir.Read, Type: ir.FieldType(field), Imm: field, Aux: zeros})
		}
		switch {
		case x.Op == ir.Lane:
			return b.Const(ir.I32, 0)
		case x.Op == ir.Read:
			return read(x.Imm)
		case x.Op == ir.Mul:
			v.Needs |= NarrowGrid
			return read(ir.FieldBlockStart)
		case isKernel && v.Needs&Linear == 0 && x.Imm == 0:
			return b.Do(ir.Add, read(ir.FieldThread), x.Args[0])
		case isKernel && v.Needs&Linear == 0:
			return read(ir.FieldThread + x.Imm)
		}
		index := b.Do(ir.Add, read(ir.FieldIndex), x.Args[0])
		for axis := range x.Imm {
			index = b.Do(ir.DivU, index, read(ir.FieldBlockSize+axis))
		}
		return b.Do(ir.RemU, index, read(ir.FieldBlockSize+x.Imm))
	})
}

// isBlockStart finds the product that nearly every kernel's index begins with. Its bound shows that the index does not wrap.
func isBlockStart(v *ir.Value) bool {
	x, y := v.Args[0].Resolve(), v.Args[1].Resolve()
	return x.Op == ir.Read && y.Op == ir.Read && min(x.Imm, y.Imm) == ir.FieldBlockSize && max(x.Imm, y.Imm) == ir.FieldBlock
}

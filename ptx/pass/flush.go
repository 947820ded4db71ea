package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// flushInHardware leaves it to the processor to flush subnormal numbers, in a kernel that wants them all flushed.
// That is usual under fast math, where a Flush beside each operation would be most of the code.
func flushInHardware(f *ir.Func) {
	var minds func(v *ir.Value) bool
	minds = func(v *ir.Value) bool {
		switch v.Op {
		case ir.Atomic:
			return v.Callee.Has(minds)
		case ir.Call:
			if v.Has(ir.Flushing) {
				return false
			}
			return !v.Has(ir.Bare) && v.Name == "" || v.Type.IsFloat() || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Type.IsFloat() })
		}
		return v.Op.SeesSubnormals() && !v.Has(ir.Flushing)
	}
	if f.Flushes = f.Has(func(v *ir.Value) bool { return v.Op == ir.Flush }) && !f.Has(minds); !f.Flushes {
		return
	}
	// The others pass on the bits of an argument, or some of them.
	computes := func(v *ir.Value) bool {
		return ir.FAdd <= v.Op && v.Op <= ir.ToU || ir.FEq <= v.Op && v.Op <= ir.Unordered
	}
	var isFlushed func(v *ir.Value, depth int) bool
	isFlushed = func(v *ir.Value, depth int) bool {
		switch v.Op {
		case ir.FMin, ir.FMax, ir.Saturate, ir.FNeg, ir.FAbs, ir.Select:
			return depth > 0 && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Type.IsFloat() && !isFlushed(a.Resolve(), depth-1) })
		}
		x, isConstant := v.Float()
		return computes(v) || v.Op == ir.Flush || isConstant && !(x != 0 && x > -0x1p-126 && x < 0x1p-126)
	}
	for v := range f.Values {
		if v.Op == ir.Flush && isFlushed(v.Args[0].Resolve(), 3) {
			v.Become(v.Args[0])
		}
		for i, a := range v.Args {
			if a = a.Resolve(); a.Op == ir.Flush && computes(v) {
				v.Args[i] = a.Args[0]
			}
		}
	}
	f.Sweep()
}

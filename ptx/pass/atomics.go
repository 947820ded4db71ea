package pass

import "goffload/ptx/ir"

// compareSwapLoop stores update(old) at an address, in one step as other cores see it. It returns the old value.
func compareSwapLoop(b *ir.Builder, t ir.Type, address *ir.Value, update func(old *ir.Value) *ir.Value) (old *ir.Value) {
	seen := b.Temporary(t)
	b.Set(seen, b.Load(t, ir.Ordered, address))
	b.Repeat(func() *ir.Value {
		old = b.Get(seen)
		now := b.New(ir.Value{Op: ir.CompareSwap, Type: t, Args: []*ir.Value{address, old, update(old)}})
		b.Set(seen, now)
		return b.Not(b.Do(ir.Eq, now, old))
	})
	return old
}

// atomic does what v does, for one thread. Shared memory needs no care, since one core runs its whole block.
func atomic(b *ir.Builder, v, address, x, y *ir.Value) *ir.Value {
	plainly := func() *ir.Value {
		old := b.Load(v.Type, v.Flags&ir.Shared, address)
		b.Store(v.Flags&ir.Shared, address, b.Inline(v.Callee, old, x, y))
		return old
	}
	if v.Has(ir.Shared) {
		return plainly()
	}
	isShared := b.Const(ir.Bool, 0)
	if v.Has(ir.Generic) {
		isShared = b.Do(ir.LtU, b.Do(ir.Sub, address, b.Read(ir.FieldShared)), b.Convert(ir.ZExt, ir.I64, b.Read(ir.FieldSharedSize)))
	}
	return choose(b, v.Type, isShared, false, plainly, func() *ir.Value {
		if v.Imm != 0 {
			return b.New(ir.Value{Op: ir.Atomic, Type: v.Type, Imm: v.Imm, Args: []*ir.Value{address, x}})
		}
		return compareSwapLoop(b, v.Type, address, func(old *ir.Value) *ir.Value { return b.Inline(v.Callee, old, x, y) })
	})
}

// lowerAtomics is for threads that run one by one.
func lowerAtomics(f *ir.Func) {
	f.Rewrite(func(v *ir.Value) bool { return v.Op == ir.Atomic }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		return atomic(b, v, v.Args[0], v.Args[1], v.Args[2])
	})
}

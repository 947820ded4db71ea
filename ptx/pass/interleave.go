package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// interleave lays out a Local so that the lanes' copies of each element are neighbours, as a GPU does. Then a uniform
// index is one access of a vector. That takes a Local whose address is only ever used to load and store.
func interleave(f *ir.Func, lanes int) {
	type layout struct {
		local   *ir.Value
		element ir.Type
	}
	users, layouts := f.Users(), map[*ir.Value]*layout{}
	for local := range f.Values {
		if local.Op != ir.Local {
			continue
		}
		accesses := allAccesses(users, local)
		if len(accesses) == 0 {
			continue
		}
		l := &layout{element: ir.I64}
		for _, v := range append(accesses, local) {
			if layouts[v] = l; v != local {
				l.element = min(l.element, accessedType(v).AsInteger())
			}
		}
	}
	f.Rewrite(func(v *ir.Value) bool { return layouts[v] != nil }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		l := layouts[v]
		size := l.element.Size()
		if v.Op == ir.Local { // its users now compute an offset
			l.local = b.New(ir.Value{Op: ir.Local, Type: ir.I64, Flags: ir.Private, Imm: (v.Imm + size) * int64(lanes), Aux: 64})
			return b.Const(ir.I64, 0)
		}
		t, own := accessedType(v), b.With(ir.Mul, b.New(ir.Value{Op: ir.Lane, Type: ir.I32}), size)
		offset := b.Do(ir.Add, b.With(ir.Mul, b.Convert(ir.Trunc, ir.I32, v.Args[0]), int64(lanes)), own)
		whole := b.Const(t.AsInteger(), 0)
		for at := int64(0); at < t.Size(); at += size {
			address := b.With(ir.Add, b.Do(ir.Add, l.local, b.Convert(ir.SExt, ir.I64, offset)), at*int64(lanes))
			if v.Op == ir.Store {
				b.Store(ir.Private, address, b.Convert(ir.Trunc, l.element, shifted(b, ir.ShrU, b.Convert(ir.Bitcast, whole.Type, v.Args[1]), at)))
			} else {
				whole = b.Do(ir.Or, whole, shifted(b, ir.Shl, b.Convert(ir.ZExt, whole.Type, b.Load(l.element, ir.Private, address)), at))
			}
		}
		return b.Convert(ir.Bitcast, t, whole)
	})
}

// allAccesses returns the loads and stores within a Local, or nil if its address may go anywhere else.
func allAccesses(users [][]*ir.Value, local *ir.Value) (accesses []*ir.Value) {
	within, work := map[*ir.Value]bool{local: true}, []*ir.Value{local}
	var compared []*ir.Value
	for i := 0; i < len(work); i++ {
		for _, v := range users[work[i].ID] {
			switch {
			case v == nil:
				return nil
			case isAccessAt(v, work[i]):
				accesses = append(accesses, v)
			case v.Op == ir.Eq || v.Op == ir.LtU || v.Op == ir.LtS:
				compared = append(compared, v)
			case v.Op != ir.Add && v.Op != ir.Phi && v.Op != ir.Select:
				return nil
			case !within[v]:
				within[v], work = true, append(work, v)
			}
		}
	}
	isOutside := func(a *ir.Value) bool { return !within[a] && a.Type == ir.I64 }
	for _, v := range slices.Concat(work, compared) {
		if v.Op == ir.Add && within[v.Args[0]] == within[v.Args[1]] || v.Op != ir.Add && slices.ContainsFunc(v.Args, isOutside) {
			return nil
		}
	}
	return accesses
}

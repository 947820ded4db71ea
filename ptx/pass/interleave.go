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
		l, counts := &layout{element: ir.I8}, map[ir.Type]int{}
		for _, v := range accesses {
			t := min(accessedType(v).AsInteger(), ir.I64)
			if counts[t]++; counts[t] > counts[l.element] {
				l.element = t
			}
			layouts[v] = l
		}
		layouts[local] = l
	}
	f.Rewrite(func(v *ir.Value) bool { return layouts[v] != nil }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		l := layouts[v]
		size := l.element.Size()
		if v.Op == ir.Local { // its users now compute an offset
			l.local = b.New(ir.Value{Op: ir.Local, Type: ir.I64, Flags: ir.Private, Imm: (v.Imm + size) * int64(lanes), Aux: 64})
			return b.Const(ir.I64, 0)
		}
		t, at := accessedType(v), b.Convert(ir.Trunc, ir.I32, v.Args[0])
		element := func(offset *ir.Value) *ir.Value {
			own := b.With(ir.Mul, b.New(ir.Value{Op: ir.Lane, Type: ir.I32}), size)
			return b.Do(ir.Add, l.local, b.Convert(ir.SExt, ir.I64, b.Do(ir.Add, b.With(ir.Mul, offset, int64(lanes)), own)))
		}
		if t.Size() < size {
			return accessPart(b, v, l.element, element(b.With(ir.And, at, -size)), b.With(ir.And, at, size-1))
		}
		whole := b.Const(t.AsInteger(), 0)
		for piece := int64(0); piece < t.Size(); piece += size {
			address := b.With(ir.Add, element(at), piece*int64(lanes))
			if v.Op == ir.Store {
				b.Store(ir.Private, address, b.Convert(ir.Trunc, l.element, shifted(b, ir.ShrU, b.Convert(ir.Bitcast, whole.Type, v.Args[1]), piece)))
			} else {
				whole = b.Do(ir.Or, whole, shifted(b, ir.Shl, b.Convert(ir.ZExt, whole.Type, b.Load(l.element, ir.Private, address)), piece))
			}
		}
		return b.Convert(ir.Bitcast, t, whole)
	})
}

// accessPart makes an access that lies some bytes into a wider element.
func accessPart(b *ir.Builder, v *ir.Value, element ir.Type, address, bytes *ir.Value) *ir.Value {
	t, whole, shift := accessedType(v), b.Load(element, ir.Private, address), b.Resize(ir.ZExt, element, b.With(ir.Mul, bytes, 8))
	part := b.Convert(ir.Trunc, t.AsInteger(), b.Do(ir.ShrU, whole, shift))
	if v.Op == ir.Store {
		change := b.Convert(ir.ZExt, element, b.Do(ir.Xor, part, b.Convert(ir.Bitcast, part.Type, v.Args[1])))
		b.Store(ir.Private, address, b.Do(ir.Xor, whole, b.Do(ir.Shl, change, shift)))
	}
	return b.Convert(ir.Bitcast, t, part)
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

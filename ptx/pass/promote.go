package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// An access is a load or a store at a constant offset in a Local.
type access struct {
	*ir.Value
	offset int64
}

func accessedType(v *ir.Value) ir.Type {
	if v.Op == ir.Store {
		return v.Args[1].Type
	}
	return v.Type
}

// isAccessAt reports whether v uses address as the place of a load or a store, and in no other way.
func isAccessAt(v, address *ir.Value) bool {
	return v != nil && (v.Op == ir.Load || v.Op == ir.Store && v.Args[1] != address) && v.Args[0] == address && !v.Has(ir.Shared)
}

// promote turns a Local that is only accessed at constant offsets into values. The parameters of an inlined call are such.
func (p *Pipeline) promote(f *ir.Func) {
	type piece struct {
		ir.Variable
		t      ir.Type
		offset int64 // within the access
	}
	users, pieces := f.Users(), map[*ir.Value][]piece{}
	for local := range f.Values {
		if local.Op != ir.Local {
			continue
		}
		accesses, ok := constantAccesses(users, local, 0)
		cuts := cutPoints(accesses)
		if !ok || cuts == nil || cuts[len(cuts)-1] > local.Imm {
			continue
		}
		variables := map[int64]ir.Variable{}
		for _, a := range accesses {
			i, _ := slices.BinarySearch(cuts, a.offset)
			for ; cuts[i] < a.offset+accessedType(a.Value).Size(); i++ {
				t := ir.Integer(8 * int(cuts[i+1]-cuts[i]))
				if _, ok := variables[cuts[i]]; !ok {
					initial := f.Const(t, 0)
					if p.ChecksAll {
						initial = f.Undef(t)
					}
					variables[cuts[i]] = f.NewVariable(initial, local.Block)
				}
				pieces[a.Value] = append(pieces[a.Value], piece{variables[cuts[i]], t, cuts[i] - a.offset})
			}
		}
	}
	f.Rewrite(func(v *ir.Value) bool { return pieces[v] != nil }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		bits := accessedType(v).AsInteger()
		whole := b.Const(bits, 0)
		for i, p := range pieces[v] {
			if v.Op == ir.Store {
				b.Set(p.Variable, b.Convert(ir.Trunc, p.t, shifted(b, ir.ShrU, b.Convert(ir.Bitcast, bits, v.Args[1]), p.offset)))
			} else if part := shifted(b, ir.Shl, b.Convert(ir.ZExt, bits, b.Get(p.Variable)), p.offset); i == 0 {
				whole = part
			} else {
				whole = b.Do(ir.Or, whole, part)
			}
		}
		return b.Convert(ir.Bitcast, accessedType(v), whole)
	})
}

func shifted(b *ir.Builder, op ir.Op, x *ir.Value, bytes int64) *ir.Value {
	if bytes == 0 {
		return x
	}
	return b.With(op, x, 8*bytes)
}

func constantAccesses(users [][]*ir.Value, address *ir.Value, offset int64) (all []access, ok bool) {
	for _, v := range users[address.ID] {
		switch {
		case isAccessAt(v, address) && !v.Has(ir.Ordered) && uint64(offset) < 1<<32:
			all = append(all, access{v, offset})
		case v != nil && v.Op == ir.Add && v.Args[1].Op == ir.Const:
			more, ok := constantAccesses(users, v, offset+v.Args[1].Imm)
			if all = append(all, more...); !ok {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return all, true
}

// cutPoints divides what is accessed into pieces that no access takes in part. It returns nil if one is misaligned.
func cutPoints(accesses []access) (cuts []int64) {
	for _, a := range accesses {
		size := accessedType(a.Value).Size()
		if cuts = append(cuts, a.offset, a.offset+size); a.offset%size != 0 {
			return nil
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for _, a := range accesses {
		for i, _ := slices.BinarySearch(cuts, a.offset); cuts[i] < a.offset+accessedType(a.Value).Size(); i++ {
			if size := cuts[i+1] - cuts[i]; size&(size-1) != 0 { // as between two bytes of a word
				cuts = slices.Insert(cuts, i+1, cuts[i]+1)
			}
		}
	}
	return cuts
}

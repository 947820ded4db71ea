package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// twins makes for some values another of a given type, right after it.
type twins struct {
	f       *ir.Func
	convert ir.Op
	of      map[*ir.Value]*ir.Value
}

// twin returns v as the type. If again holds for v, that is its operation on the twins of its arguments, and else a conversion.
func (t twins) twin(v *ir.Value, as ir.Type, again func(*ir.Value) bool) *ir.Value {
	switch {
	case v.Op == ir.Const:
		return t.f.Const(as, v.Imm)
	case v.Op == ir.Undef:
		return t.f.Undef(as)
	case t.of[v] != nil:
		return t.of[v]
	}
	twin := t.f.NewValue(ir.Value{Op: t.convert, Type: as, Args: []*ir.Value{v}, Block: v.Block, Line: v.Line})
	if t.of[v] = twin; v.Block != nil && again(v) {
		twin.Op, twin.Args = v.Op, slices.Clone(v.Args)
		for i, a := range v.Args {
			if a.Type != ir.Bool {
				twin.Args[i] = t.twin(a, as, again)
			}
		}
	}
	return twin
}

// place puts the twins into their blocks.
func (t twins) place() {
	for _, b := range t.f.Blocks {
		var phis, others []*ir.Value
		add := func(v *ir.Value) {
			switch {
			case v == nil:
			case v.Op == ir.Phi:
				phis = append(phis, v)
			default:
				v.Block, others = b, append(others, v)
			}
		}
		for i := 0; b.Index == 0 && i < len(t.f.Params); i++ {
			add(t.of[t.f.Param(i)])
		}
		for _, v := range b.Values {
			if twin := t.of[v]; twin != nil && slices.Contains(v.Args, twin) && v.Op != ir.Phi {
				add(twin)
				add(v)
			} else {
				add(v)
				add(twin)
			}
		}
		b.Values = slices.Concat(phis, others)
	}
}

// narrow computes in 32 bits what is only wanted in 32. PTX often has offsets in shared memory in 64,
// where a vector of them would take twice the room, and their extension would hide that lanes are neighbours.
func narrow(f *ir.Func) {
	t := twins{f, ir.Trunc, map[*ir.Value]*ir.Value{}}
	again := func(v *ir.Value) bool {
		return slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Select, ir.Phi}, v.Op)
	}
	seen := map[*ir.Value]bool{}
	var visit func(*ir.Value)
	visit = func(v *ir.Value) {
		switch {
		case seen[v]:
		case v.Op == ir.Trunc && v.Type == ir.I32 && v.Args[0].Type == ir.I64 && again(v.Args[0]):
			v.Become(t.twin(v.Args[0], ir.I32, again))
		case again(v) || v.Op == ir.SExt || v.Op == ir.ZExt:
			seen[v] = true
			for _, a := range v.Args {
				visit(a)
			}
		}
	}
	for v := range f.Values {
		if v.Has(ir.Shared|ir.Private) && v.Op != ir.Local {
			visit(v.Args[0])
		}
	}
	t.place()
	f.Sweep()
}

// retype makes floats of the phis and selects that choose among floats. PTX's registers have no such type.
func retype(f *ir.Func) {
	users, chosen := f.Users(), map[*ir.Value]bool{}
	var work []*ir.Value
	for v := range f.Values {
		if v.Op == ir.Bitcast && v.Args[0].Type.IsFloat() {
			work = append(work, v)
		}
	}
	seeds := len(work)
	for i := 0; i < len(work); i++ {
		for _, v := range users[work[i].ID] {
			if v != nil && (v.Op == ir.Phi || v.Op == ir.Select) && !chosen[v] {
				chosen[v], work = true, append(work, v)
			}
		}
	}
	t := twins{f, ir.Bitcast, map[*ir.Value]*ir.Value{}}
	for _, v := range work[seeds:] {
		t.twin(v, map[ir.Type]ir.Type{ir.I32: ir.F32, ir.I64: ir.F64}[v.Type], func(v *ir.Value) bool { return chosen[v] })
	}
	for _, v := range work[seeds:] {
		v.Op, v.Args = ir.Bitcast, []*ir.Value{t.of[v]}
	}
	t.place()
}

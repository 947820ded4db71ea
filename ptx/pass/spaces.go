package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// inferShared turns the generic accesses that are sure to be in shared memory into accesses of that.
func inferShared(f *ir.Func) {
	isBase := func(v *ir.Value) bool { return v.Op == ir.Read && v.Imm == ir.FieldShared }
	if !f.Has(isBase) {
		return
	}
	// All that is made from the base is taken to point there, until it shows another source.
	users, within := f.Users(), map[*ir.Value]bool{}
	var made []*ir.Value
	for v := range f.Values {
		if isBase(v) {
			within[v], made = true, append(made, v)
		}
	}
	for i := 0; i < len(made); i++ {
		for _, v := range users[made[i].ID] {
			if v != nil && !within[v] && (v.Op == ir.Add || v.Op == ir.Phi || v.Op == ir.Select) {
				within[v], made = true, append(made, v)
			}
		}
	}
	for work := made; len(work) > 0; work = work[1:] {
		v := work[0]
		if v == nil || !within[v] {
			continue
		}
		if v.Op == ir.Add && within[v.Args[0]] == within[v.Args[1]] ||
			v.Op != ir.Add && slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Type == ir.I64 && !within[a] }) {
			within[v], work = false, append(work, users[v.ID]...)
		}
	}
	t := twins{f, ir.Trunc, map[*ir.Value]*ir.Value{}}
	for v := range f.Values {
		if isBase(v) {
			t.of[v] = f.NewValue(ir.Value{Op: ir.Copy, Type: ir.I32, Args: []*ir.Value{f.Const(ir.I32, 0)}})
		}
	}
	offset := func(address *ir.Value) *ir.Value {
		return t.twin(address, ir.I32, func(v *ir.Value) bool { return within[v] })
	}
	for v := range f.Values {
		switch {
		case (v.Op == ir.Load || v.Op == ir.Store || v.Op == ir.Atomic) && within[v.Args[0]]:
			v.Flags, v.Args[0] = v.Flags|ir.Shared, offset(v.Args[0])
		case v.Op == ir.Sub && within[v.Args[0]] && isBase(v.Args[1]):
			v.Op, v.Args = ir.SExt, []*ir.Value{offset(v.Args[0])}
		}
	}
	t.place()
	f.Sweep()
}

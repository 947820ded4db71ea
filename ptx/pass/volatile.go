package pass

import (
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/ptx/ir"
)

// weakenVolatileData tells flags from data. To PTX every volatile access is a relaxed atomic, which cannot race. But programs
// also make their data volatile, and still need a fence or a barrier for it. A load is taken for a flag's if its value may decide anything.
func weakenVolatileData(f *ir.Func) {
	var users [][]*ir.Value
	for v := range f.Values {
		if v.Op != ir.Load || !isChecked(v) || v.Line.Site.How&cpuimage.Exchanges == 0 {
			continue
		}
		if users == nil {
			users = f.Users()
		}
		if !mayDecide(v, true, users, map[*ir.Value]bool{}) {
			v.Line.Site = &ir.Site{Place: v.Line.Site.Place, How: v.Line.Site.How &^ (3 * cpuimage.Strength)}
		}
	}
}

// mayDecide follows a value, which is a copy if nothing has computed with it. One that is put aside may be looked at later.
func mayDecide(v *ir.Value, isCopy bool, users [][]*ir.Value, seen map[*ir.Value]bool) bool {
	const farthest = 256
	if seen[v] {
		return false
	}
	seen[v] = true
	return v.Type == ir.Bool || len(seen) > farthest || slices.ContainsFunc(users[v.ID], func(user *ir.Value) bool {
		switch {
		case user == nil, user.Op == ir.Call:
			return true
		case user.Op == ir.Load, user.Op == ir.Store, user.Op == ir.Atomic:
			root, _ := peel(user.Args[0])
			isPutAside := user.Has(ir.Shared) && !user.Has(ir.Ordered) || root.Op == ir.Local || root.Op == ir.Param
			return user.Args[0] == v || isCopy && isPutAside || user.Op == ir.Atomic && strings.HasPrefix(user.Callee.Name, "cas")
		}
		return mayDecide(user, isCopy && (user.Op == ir.Phi || user.Op == ir.Exchange || ir.Select <= user.Op && user.Op <= ir.Bitcast), users, seen)
	})
}

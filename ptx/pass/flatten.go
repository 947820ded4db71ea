package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// flatten turns a branch around a little arithmetic into selects, which cost lanes less than parting and meeting.
func flatten(f *ir.Func) {
	const most = 6 // values on a side
	isCheap := func(side *ir.Block) bool {
		return len(side.Preds) == 1 && len(side.Succs) == 1 && len(side.Values) <= most && !slices.ContainsFunc(side.Values, func(v *ir.Value) bool {
			isSlow := ir.DivS <= v.Op && v.Op <= ir.RemU || v.Op == ir.FDiv || v.Op == ir.Sqrt || v.Op > ir.Dot && v.Op != ir.Round && v.Imm != ir.Nearest
			return !v.Op.IsArithmetic() || isSlow
		})
	}
	b := ir.NewBuilder(f)
	for _, head := range slices.Backward(f.Blocks) {
		if len(head.Succs) != 2 {
			continue
		}
		// Each way passes a side, or comes straight from the head.
		last, joins := [2]*ir.Block{head, head}, slices.Clone(head.Succs)
		for i, s := range head.Succs {
			if isCheap(s) {
				last[i], joins[i] = s, s.Succs[0]
			}
		}
		if joins[0] != joins[1] {
			continue
		}
		b.Block = head
		for _, side := range last {
			for ; side != head && len(side.Values) > 0; side.Values = side.Values[1:] {
				side.Values[0].Block, head.Values = head, append(head.Values, side.Values[0])
			}
		}
		then, otherwise := slices.Index(joins[0].Preds, last[0]), slices.Index(joins[0].Preds, last[1])
		for _, phi := range joins[0].Phis() {
			phi.Args[then] = b.Do(ir.Select, head.Control, phi.Args[then], phi.Args[otherwise])
		}
		head.Unlink(head.Succs[1])
		head.Control = nil
	}
	f.Tidy()
}

package pass

import (
	"slices"

	"goffload/ptx/analysis"
	"goffload/ptx/ir"
)

// protectBroadcasts lets every warp read a value from shared memory before any warp goes on to overwrite it.
//
// Many kernels lack the barrier between the two, as when a block's reduction is used twice. They pass on a GPU, whose
// warps all leave a barrier at the same time. Here the first would run on to its next barrier before the second began.
func protectBroadcasts(f *ir.Func) {
	if !f.Has(isBarrier) {
		return
	}
	loops, hasBarrier := analysis.FindLoops(f), map[*analysis.Loop]bool{nil: true}
	for v := range f.Values {
		for l := loops.Of(v.Block); isBarrier(v) && l != nil; l = l.Parent {
			hasBarrier[l] = true
		}
	}
	storesAhead := findStoresAhead(f)
	for _, b := range f.Blocks {
		if !hasBarrier[loops.Of(b)] { // else it would yield in each turn
			continue
		}
		var values []*ir.Value
		hasRead := false
		yieldIf := func(overwrites bool) {
			if hasRead && overwrites {
				values = append(values, f.NewValue(ir.Value{Op: ir.Yield, Block: b}))
				hasRead = false
			}
		}
		for _, v := range b.Values {
			yieldIf(writesShared(v))
			values = append(values, v)
			isBroadcast := v.Op == ir.Load && v.Has(ir.Shared) && isSameInEveryWarp(v.Args[0], 8)
			hasRead = isBroadcast || hasRead && !isBarrier(v)
		}
		yieldIf(slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return storesAhead[next.Index] }))
		b.Values = values
	}
}

func writesShared(v *ir.Value) bool { return v.Op == ir.Store && v.Has(ir.Shared) }

// findStoresAhead says for each block whether a store to shared memory can follow its start with no barrier between.
func findStoresAhead(f *ir.Func) []bool {
	ahead, isOpen := make([]bool, len(f.Blocks)), make([]bool, len(f.Blocks))
	var work []*ir.Block
	for _, b := range f.Blocks {
		first := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return isBarrier(v) || writesShared(v) })
		isOpen[b.Index] = first < 0
		if first >= 0 && writesShared(b.Values[first]) {
			ahead[b.Index], work = true, append(work, b)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, before := range work[0].Preds {
			if isOpen[before.Index] && !ahead[before.Index] {
				ahead[before.Index], work = true, append(work, before)
			}
		}
	}
	return ahead
}

// isSameInEveryWarp reports whether a value depends on nothing but constants and the lane.
func isSameInEveryWarp(v *ir.Value, depth int) bool {
	switch {
	case v.Op == ir.Const, v.Op == ir.Lane, v.Has(ir.Invariant):
		return true
	case v.Op == ir.Read:
		return v.Imm >= ir.FieldBlockSize && v.Imm != ir.FieldIndex
	case v.Op == ir.And && v.Args[1].Is(ir.WarpSize-1):
		return true
	}
	return depth > 0 && v.Op.IsArithmetic() && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !isSameInEveryWarp(a, depth-1) })
}

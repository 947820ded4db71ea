package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// simplify folds what is constant, computes each value once, and removes needless phis and blocks.
func simplify(f *ir.Func) {
	const mostRounds = 8
	for range mostRounds {
		f.Tidy()
		changed := simplifyValues(f)
		f.Tidy()
		f.Sweep()
		if !simplifyBlocks(f) && !changed {
			break
		}
	}
	f.Tidy()
	f.Sweep()
}

// simplifyValues reports whether it has changed a phi or a branch, which may let it do more.
func simplifyValues(f *ir.Func) (changed bool) {
	b := ir.NewBuilder(f)
	b.Dominators = f.Dominators()
	var unlinks [][2]*ir.Block
	for _, block := range b.Dominators.Preorder {
		values := block.Values
		b.Block, block.Values = block, nil
		for _, v := range values {
			switch b.Line = v.Line; v.Op {
			case ir.Copy:
			case ir.Phi:
				if only := onlyArgument(v); only != nil {
					v.Become(only)
					changed = true
				} else {
					block.Values = append(block.Values, v)
				}
			default:
				if same := b.Append(v); same != v {
					v.Become(same)
				}
			}
		}
		if len(block.Succs) < 2 {
			continue
		}
		switch c := block.Control.Resolve(); {
		case c.Op == ir.Const:
			unlinks, block.Control = append(unlinks, [2]*ir.Block{block, block.Succs[c.Imm&1]}), nil
		case c.Op == ir.Xor && c.Args[1].Is(1) && !block.Unlikely:
			block.Control, block.Succs[0], block.Succs[1] = c.Args[0], block.Succs[1], block.Succs[0]
		}
	}
	for _, edge := range unlinks {
		edge[0].Unlink(edge[1])
	}
	return changed || unlinks != nil
}

func onlyArgument(phi *ir.Value) (only *ir.Value) {
	for _, a := range phi.Args {
		if a = a.Resolve(); a != phi && a != only {
			if only != nil {
				return nil
			}
			only = a
		}
	}
	return only
}

// simplifyBlocks joins a block to its only predecessor, and passes over those that only jump.
func simplifyBlocks(f *ir.Func) (changed bool) {
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && b.Succs[0] != b && len(b.Succs[0].Preds) == 1 && len(b.Succs[0].Phis()) == 0 {
			next := b.Succs[0]
			for _, v := range next.Values {
				v.Block = b
			}
			b.Values, next.Values, next.Preds, changed = append(b.Values, next.Values...), nil, nil, true
			b.TakeEnd(next)
		}
	}
	for _, b := range slices.Backward(f.Blocks[1:]) {
		if len(b.Values) == 0 && len(b.Succs) == 1 && b.Succs[0] != b {
			changed = bypass(b) || changed
		}
	}
	return changed
}

func bypass(b *ir.Block) (changed bool) {
	to := b.Succs[0]
	at := slices.Index(to.Preds, b)
	for _, p := range slices.Clone(b.Preds) {
		other := slices.Index(to.Preds, p)
		if other >= 0 {
			if !slices.ContainsFunc(to.Phis(), func(phi *ir.Value) bool { return phi.Args[at] != phi.Args[other] }) {
				p.Unlink(b)
				p.Control, changed = nil, true
			}
			continue
		}
		b.Preds = slices.DeleteFunc(b.Preds, func(q *ir.Block) bool { return q == p })
		p.Succs[slices.Index(p.Succs, b)], to.Preds, changed = to, append(to.Preds, p), true
		for _, phi := range to.Phis() {
			phi.Args = append(phi.Args, phi.Args[at])
		}
	}
	if len(b.Preds) == 0 {
		b.Unlink(to)
	}
	return changed
}

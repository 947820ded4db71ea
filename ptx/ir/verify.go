package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify reports the first way in which a tidy function is not in SSA form, or has types that do not agree.
func (f *Func) Verify() error {
	for i, b := range f.Blocks {
		if err := f.verifyEdges(i, b); err != nil {
			return fmt.Errorf("b%d: %w", i, err)
		}
	}
	d, defined := f.Dominators(), make([]bool, f.IDs())
	reaches := func(v *Value, b *Block) bool {
		return v.Block == nil && v.Op <= Param || defined[v.ID] && d.Dominates(v.Block, b)
	}
	for _, b := range d.Preorder {
		for i, v := range b.Values {
			switch {
			case v.Block != b || v.Op <= Param || v.Op == Copy || v.Op == Get || v.Op == Set:
				return fmt.Errorf("b%d: a %s does not belong here", b.Index, v.Op)
			case v.Op == Phi && (i >= len(b.Phis()) || len(v.Args) != len(b.Preds)):
				return fmt.Errorf("b%d: a phi is out of place, or lacks an argument", b.Index)
			case v.Op != Phi && slices.ContainsFunc(v.Args, func(a *Value) bool { return !reaches(a, b) }):
				return fmt.Errorf("b%d: a %s uses a value that does not reach it", b.Index, v.Op)
			case !typesAgree(v):
				return fmt.Errorf("b%d: the types of a %s do not agree", b.Index, v.Op)
			}
			defined[v.ID] = true
		}
		if b.Control != nil && !reaches(b.Control, b) {
			return fmt.Errorf("b%d: it ends with a value that does not reach it", b.Index)
		}
		for _, s := range b.Succs {
			if slices.ContainsFunc(s.Phis(), func(phi *Value) bool { return !reaches(phi.Args[slices.Index(s.Preds, b)], b) }) {
				return fmt.Errorf("b%d: a phi uses a value that does not reach b%d", s.Index, b.Index)
			}
		}
	}
	return nil
}

func (f *Func) verifyEdges(i int, b *Block) error {
	switch {
	case b.Index != i || (i == 0) != (len(b.Preds) == 0):
		return errors.New("it is out of place")
	case len(b.Succs) == 2 && (b.Control == nil || b.Control.Type != Bool || b.Succs[0] == b.Succs[1]):
		return errors.New("its branch needs a condition and two targets")
	case slices.ContainsFunc(b.Succs, func(s *Block) bool { return !f.has(s) || !slices.Contains(s.Preds, b) }),
		slices.ContainsFunc(b.Preds, func(p *Block) bool { return !f.has(p) || !slices.Contains(p.Succs, b) }):
		return errors.New("an edge is known at only one end")
	}
	return nil
}

func typesAgree(v *Value) bool {
	all := func(args []*Value, t Type) bool {
		return !slices.ContainsFunc(args, func(a *Value) bool { return a.Type != t })
	}
	switch op := v.Op; {
	case op == Phi:
		return all(v.Args, v.Type)
	case !op.IsArithmetic():
		return true
	case op == Select:
		return v.Args[0].Type == Bool.Like(v.Type) && all(v.Args[1:], v.Type)
	case op.compares():
		return v.Type == Bool.Like(v.Args[0].Type) && all(v.Args, v.Args[0].Type) && v.Args[0].Type.IsFloat() == (op >= FEq)
	case op == Bitcast:
		return v.Type.AsInteger() == v.Args[0].Type.AsInteger()
	case Trunc <= op && op <= SExt:
		return !v.Type.IsFloat() && !v.Args[0].Type.IsFloat() && (op == Trunc) == (v.Type.Bits() < v.Args[0].Type.Bits())
	case FConvert <= op && op <= ToU, op >= FromHalf:
		return v.Type.Lanes() == v.Args[0].Type.Lanes()
	default:
		return all(v.Args, v.Type) && v.Type.IsFloat() == (op >= FAdd)
	}
}

// Package analysis finds facts about a function of the IR: its loops, how its values differ
// among the lanes of a group, and where those lanes part and meet.
package analysis

import (
	"slices"

	"goffload/ptx/ir"
)

// A Loop is a natural loop.
type Loop struct {
	Header   *ir.Block
	Latches  []*ir.Block // those that branch back to it
	Parent   *Loop
	HasInner bool
}

// Loops holds those of a function.
type Loops struct {
	All         []*Loop // each before its parent
	Irreducible bool    // some cycle has two ways in, and is no loop
	innermost   map[*ir.Block]*Loop
}

// FindLoops takes a tidy function.
func FindLoops(f *ir.Func) *Loops {
	d, loops := f.Dominators(), &Loops{innermost: map[*ir.Block]*Loop{}}
	for _, header := range slices.Backward(f.Blocks) {
		l := &Loop{Header: header}
		for _, p := range header.Preds {
			if d.Dominates(header, p) {
				l.Latches = append(l.Latches, p)
			} else if p.Index > header.Index {
				loops.Irreducible = true
			}
		}
		if l.Latches == nil {
			continue
		}
		loops.All, loops.innermost[header] = append(loops.All, l), l
		for work := slices.Clone(l.Latches); len(work) > 0; work = work[1:] {
			b := work[0]
			inner := loops.innermost[b]
			for inner != nil && inner.Parent != nil {
				inner = inner.Parent
			}
			switch inner {
			case nil:
				loops.innermost[b], work = l, append(work, b.Preds...)
			case l:
			default:
				inner.Parent, l.HasInner, work = l, true, append(work, inner.Header.Preds...)
			}
		}
	}
	return loops
}

// Of returns the innermost loop around a block, or nil.
func (loops *Loops) Of(b *ir.Block) *Loop { return loops.innermost[b] }

// Holds reports whether inner is l or lies within it. Nil stands for the whole function.
func (l *Loop) Holds(inner *Loop) bool {
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner == l
}

// Order arranges the blocks so that each follows those that lead to it, each loop's lie together, and a branch's
// sides are not interleaved. Lanes that take the earliest block first therefore meet as soon as they can.
func (loops *Loops) Order(f *ir.Func) {
	missing := make([]int, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, p := range b.Preds {
			if p.Index < b.Index {
				missing[b.Index]++
			}
		}
	}
	var order []*ir.Block
	ready := map[*Loop][]*ir.Block{nil: {f.Blocks[0]}}
	var drain func(*Loop)
	drain = func(l *Loop) {
		for len(ready[l]) > 0 {
			b := ready[l][len(ready[l])-1]
			ready[l] = ready[l][:len(ready[l])-1]
			order = append(order, b)
			for _, s := range slices.SortedFunc(slices.Values(b.Succs), func(x, y *ir.Block) int { return y.Index - x.Index }) {
				if s.Index <= b.Index {
					continue
				}
				if missing[s.Index]--; missing[s.Index] == 0 {
					home := loops.Of(s)
					if home != nil && home.Header == s {
						home = home.Parent
					}
					ready[home] = append(ready[home], s)
				}
			}
			if inner := loops.Of(b); inner != l {
				drain(inner)
			}
		}
	}
	drain(nil)
	f.Arrange(order)
}

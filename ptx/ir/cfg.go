package ir

import "slices"

// Tidy removes the blocks that cannot be reached, and puts the others in reverse postorder.
// Of two successors, the one that came first still does, where it can.
func (f *Func) Tidy() {
	seen, order := make([]bool, len(f.Blocks)), make([]*Block, 0, len(f.Blocks))
	var visit func(*Block)
	visit = func(b *Block) {
		seen[b.Index] = true
		succs := b.Succs
		if len(succs) == 2 && succs[0].Index < succs[1].Index {
			succs = []*Block{succs[1], succs[0]}
		}
		for _, s := range succs {
			if !seen[s.Index] {
				visit(s)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		for !seen[b.Index] && len(b.Succs) > 0 {
			b.Unlink(b.Succs[0])
		}
	}
	slices.Reverse(order)
	f.Arrange(order)
}

// Arrange sets the blocks and their order.
func (f *Func) Arrange(blocks []*Block) {
	f.Blocks = blocks
	for i, b := range blocks {
		b.Index = i
	}
}

// Dominators is the dominator tree of a function. Its slices are by a block's Index.
type Dominators struct {
	Parent   []*Block
	Preorder []*Block
	// enter and leave are where a block and its subtree lie in Preorder.
	enter, leave []int
}

// Dominators uses the algorithm of Cooper, Harvey and Kennedy. The blocks have to be tidy.
func (f *Func) Dominators() *Dominators {
	n := len(f.Blocks)
	d := &Dominators{Parent: make([]*Block, n), enter: make([]int, n), leave: make([]int, n)}
	d.Parent[0] = f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var parent *Block
			for _, p := range b.Preds {
				if d.Parent[p.Index] == nil {
					continue
				}
				for parent != nil && p != parent {
					if p.Index > parent.Index {
						p = d.Parent[p.Index]
					} else {
						parent = d.Parent[parent.Index]
					}
				}
				parent = p
			}
			changed, d.Parent[b.Index] = changed || d.Parent[b.Index] != parent, parent
		}
	}
	children := make([][]*Block, n)
	for _, b := range f.Blocks[1:] {
		children[d.Parent[b.Index].Index] = append(children[d.Parent[b.Index].Index], b)
	}
	var visit func(*Block)
	visit = func(b *Block) {
		d.enter[b.Index], d.Preorder = len(d.Preorder), append(d.Preorder, b)
		for _, child := range children[b.Index] {
			visit(child)
		}
		d.leave[b.Index] = len(d.Preorder)
	}
	visit(f.Blocks[0])
	return d
}

// Dominates reports whether every path to b passes a, or they are the same.
func (d *Dominators) Dominates(a, b *Block) bool {
	return d.enter[a.Index] <= d.enter[b.Index] && d.enter[b.Index] < d.leave[a.Index]
}

// Intercept puts a new block on the edges from some predecessors to a block.
func (f *Func) Intercept(preds []*Block, to *Block) *Block {
	between := f.NewBlock()
	for _, phi := range to.Phis() {
		joined := f.NewValue(Value{Op: Phi, Type: phi.Type, Block: between})
		var rest []*Value
		for _, p := range preds {
			joined.Args = append(joined.Args, phi.Args[slices.Index(to.Preds, p)])
		}
		for i, p := range to.Preds {
			if !slices.Contains(preds, p) {
				rest = append(rest, phi.Args[i])
			}
		}
		if phi.Args = slices.Concat(rest, joined.Args[:1]); len(preds) > 1 {
			phi.Args[len(rest)], between.Values = joined, append(between.Values, joined)
		}
	}
	between.Preds = slices.Clone(preds)
	to.Preds = slices.DeleteFunc(to.Preds, func(p *Block) bool { return slices.Contains(between.Preds, p) })
	for _, p := range between.Preds {
		p.Succs[slices.Index(p.Succs, to)] = between
	}
	between.Link(to)
	return between
}

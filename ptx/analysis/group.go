package analysis

import (
	"slices"

	"goffload/ptx/ir"
)

// A Group says how some threads run a function together, each in a lane.
//
// They always run the earliest block that any of them is due at. The blocks at which others may be waiting meanwhile
// are its thread frontier (Diamos and others, 2011). Where lanes are sent to a block that is in the frontier, they
// join others, and its phis are varying. A branch on a uniform value leaves no lane behind, and adds nothing.
type Group struct {
	Lanes int
	Loops *Loops

	shapes   []Shape
	visited  []bool
	interned map[Offsets]*Offsets
	// By a block's Index.
	frontiers         [][]*ir.Block
	mayBeEmpty, joins []bool
}

// maxFrontier keeps time and code linear in the size of a function.
const maxFrontier = 64

// Analyze arranges a function's blocks, and returns nil if its lanes could be in too many places at once.
// Each loop needs one way in and one latch, which only jump, and its values have to leave it through phis.
// A block has to end after each value for which MaySplit holds.
func Analyze(f *ir.Func, lanes int) *Group {
	g := &Group{
		Lanes: lanes, Loops: FindLoops(f), shapes: make([]Shape, f.IDs()), visited: make([]bool, f.IDs()),
		interned: map[Offsets]*Offsets{{}: uniform}, joins: make([]bool, len(f.Blocks)),
	}
	g.Loops.Order(f)
	for joined := true; joined; {
		if g.findShapes(f); !g.findFrontiers(f) {
			return nil
		}
		joined = false
		for _, b := range f.Blocks {
			for _, s := range b.Succs {
				if !g.joins[s.Index] && g.Awaits(b, s) {
					g.joins[s.Index], joined = true, joined || len(s.Phis()) > 0
				}
			}
		}
	}
	return g
}

// MaySplit reports whether the scheduler may take some lanes out of a group that waits at v, to let them run on.
func MaySplit(v *ir.Value) bool { return v.Op == ir.Barrier || v.Op == ir.Exchange || v.Op == ir.Poll }

// Splits reports whether a block ends with a wait after which the group may have lost lanes.
func (g *Group) Splits(b *ir.Block) bool {
	if len(b.Values) == 0 {
		return false
	}
	v := b.Values[len(b.Values)-1]
	return MaySplit(v) && (len(g.Frontier(b)) > 0 || v.Op == ir.Exchange && !g.Shape(v.Args[1]).IsUniform())
}

// Frontier returns the blocks at which lanes may wait while b runs, in order.
func (g *Group) Frontier(b *ir.Block) []*ir.Block { return g.frontiers[b.Index] }

// Awaits reports whether lanes may wait at a block while b runs.
func (g *Group) Awaits(b, at *ir.Block) bool { return slices.Contains(g.Frontier(b), at) }

// MayBeEmpty reports whether control may come to a block at which no lane is due.
func (g *Group) MayBeEmpty(b *ir.Block) bool { return g.mayBeEmpty[b.Index] }

// Diverges reports whether lanes may leave a block by different ways.
func (g *Group) Diverges(b *ir.Block) bool {
	return len(b.Succs) == 2 && !g.Shape(b.Control).IsUniform()
}

// Due returns the blocks at which lanes may wait once b has sent its own to the targets, in order.
func (g *Group) Due(b *ir.Block, targets ...*ir.Block) []*ir.Block {
	return union(g.Frontier(b), slices.DeleteFunc(slices.Clone(targets), (*ir.Block).Exits))
}

func union(a, b []*ir.Block) []*ir.Block {
	both := slices.Concat(a, b)
	slices.SortFunc(both, func(x, y *ir.Block) int { return x.Index - y.Index })
	return slices.Compact(both)
}

func (g *Group) findFrontiers(f *ir.Func) (fits bool) {
	g.frontiers, g.mayBeEmpty = make([][]*ir.Block, len(f.Blocks)), make([]bool, len(f.Blocks))
	for again := true; again; {
		again = false
		for _, b := range f.Blocks {
			leave := func(isSure bool, targets ...*ir.Block) {
				due := g.Due(b, targets...)
				if len(due) == 0 {
					return
				}
				next, before := due[0].Index, len(g.Frontier(due[0]))
				g.frontiers[next] = union(g.frontiers[next], due[1:])
				g.mayBeEmpty[next] = g.mayBeEmpty[next] || !isSure || due[0] != targets[0]
				again = again || next <= b.Index && len(g.frontiers[next]) > before
			}
			if len(g.Frontier(b)) > maxFrontier {
				return false
			}
			if g.MayBeEmpty(b) || len(b.Succs) == 0 {
				leave(false)
			}
			if g.Diverges(b) {
				leave(false, b.Succs...)
				continue
			}
			for _, s := range b.Succs {
				leave(!g.Splits(b), s)
			}
		}
	}
	return true
}

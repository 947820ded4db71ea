package ir

import "slices"

// A Variable can be set in many places. It is for building a function, and ToSSA removes it.
type Variable int64

type variable struct {
	initial *Value
	scope   *Block
}

// NewVariable returns a variable that has the initial value each time that control enters scope, which is
// the entry if nil. All its uses have to lie below that block.
func (f *Func) NewVariable(initial *Value, scope *Block) Variable {
	if scope == nil {
		scope = f.Blocks[0]
	}
	f.variables = append(f.variables, variable{initial, scope})
	return Variable(len(f.variables) - 1)
}

// Temporary returns a variable for use from the builder's block on.
func (b *Builder) Temporary(t Type) Variable { return b.NewVariable(b.Undef(t), b.Block) }

func (b *Builder) Get(x Variable) *Value {
	return b.New(Value{Op: Get, Type: b.variables[x].initial.Type, Imm: int64(x)})
}

func (b *Builder) Set(x Variable, v *Value) { b.New(Value{Op: Set, Imm: int64(x), Args: []*Value{v}}) }

// ToSSA replaces the variables by values and phis, as Cytron and others do. It leaves the function tidy and swept.
func (f *Func) ToSSA() {
	if f.Tidy(); len(f.variables) > 0 {
		d := f.Dominators()
		f.rename(d, f.placePhis(d))
		f.variables = nil
	}
	f.Sweep()
}

func (f *Func) has(b *Block) bool { return b.Index < len(f.Blocks) && f.Blocks[b.Index] == b }

// placePhis returns the phis that it has added, each with its variable.
func (f *Func) placePhis(d *Dominators) map[*Value]int64 {
	sets := make([][]*Block, len(f.variables))
	joined := make([]bool, len(f.variables)) // some use may see several sets, or none
	for _, b := range d.Preorder {
		for _, v := range b.Values {
			if v.Op != Get && v.Op != Set {
				continue
			}
			switch before := sets[v.Imm]; {
			case len(before) > 0 && before[len(before)-1] == b:
			case v.Op == Set:
				joined[v.Imm], sets[v.Imm] = joined[v.Imm] || len(before) > 0, append(before, b)
			case len(before) == 0 || !d.Dominates(before[0], b):
				joined[v.Imm] = true
			}
		}
	}
	frontiers := make([][]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, p := range b.Preds {
			for ; p != d.Parent[b.Index] && !endsWith(frontiers[p.Index], b); p = d.Parent[p.Index] {
				frontiers[p.Index] = append(frontiers[p.Index], b)
			}
		}
	}
	phis, added, placed := map[*Value]int64{}, make([][]*Value, len(f.Blocks)), make([]int, len(f.Blocks))
	for x, v := range f.variables {
		if !joined[x] || !f.has(v.scope) {
			continue
		}
		for work := sets[x]; len(work) > 0; work = work[1:] {
			for _, b := range frontiers[work[0].Index] {
				if placed[b.Index] != x+1 && b != v.scope && d.Dominates(v.scope, b) {
					phi := f.NewValue(Value{Op: Phi, Type: v.initial.Type, Block: b, Args: make([]*Value, len(b.Preds))})
					placed[b.Index], phis[phi], added[b.Index], work = x+1, int64(x), append(added[b.Index], phi), append(work, b)
				}
			}
		}
	}
	for i, b := range f.Blocks {
		if added[i] != nil {
			b.Values = append(added[i], b.Values...)
		}
	}
	return phis
}

func endsWith(blocks []*Block, b *Block) bool { return len(blocks) > 0 && blocks[len(blocks)-1] == b }

func (f *Func) rename(d *Dominators, phis map[*Value]int64) {
	type definition struct {
		*Value
		in *Block
	}
	stacks := make([][]definition, len(f.variables))
	current := func(x int64, b *Block) *Value {
		for s := stacks[x]; len(s) > 0; s = s[:len(s)-1] {
			if top := s[len(s)-1]; d.Dominates(top.in, b) {
				stacks[x] = s
				return top.Value
			}
		}
		stacks[x] = nil
		return f.variables[x].initial
	}
	for _, b := range d.Preorder {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool {
			switch v.Op {
			case Phi:
				if x, ok := phis[v]; ok {
					stacks[x] = append(stacks[x], definition{v, b})
				}
			case Get:
				v.Become(current(v.Imm, b))
			case Set:
				stacks[v.Imm] = append(stacks[v.Imm], definition{v.Args[0], b})
			}
			return v.Op == Set
		})
		for _, s := range b.Succs {
			i := slices.Index(s.Preds, b)
			for _, phi := range s.Phis() {
				if x, ok := phis[phi]; ok {
					phi.Args[i] = current(x, b)
				}
			}
		}
	}
}

package ir

import "slices"

// A Builder appends values to a block. It folds what it can, and reuses a value that it has already made.
type Builder struct {
	*Func
	Block *Block
	Line  Line
	Flags Flags // for the floating-point operations to come
	// Dominators, if set, lets it reuse the values of other blocks. They have to be built in its order.
	Dominators *Dominators

	known map[key]*Value
}

type key struct {
	op       Op
	flags    Flags
	t        Type
	args     [3]*Value
	imm, aux int64
	name     string
}

// NewBuilder returns a builder at the end of the function's entry.
func NewBuilder(f *Func) *Builder {
	return &Builder{Func: f, Block: f.Blocks[0], known: map[key]*Value{}}
}

// Append adds a value, or returns another that is as good.
func (b *Builder) Append(v *Value) *Value {
	for i, a := range v.Args {
		v.Args[i] = a.Resolve()
	}
	if v.Op.Commutes() && (v.Args[0].Op == Const || v.Args[1].Op != Const && v.Args[0].ID > v.Args[1].ID) {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	if folded := b.fold(v); folded != nil {
		return folded
	}
	if v.IsPure() && v.Table == nil && len(v.Args) <= 3 {
		k := key{op: v.Op, flags: v.Flags, t: v.Type, imm: v.Imm, aux: v.Aux, name: v.Name}
		copy(k.args[:], v.Args)
		// A splat is cheaper to make again than to keep.
		if same := b.known[k]; same != nil && (same.Block == b.Block || b.Dominators != nil && v.Op != Splat && b.Dominators.Dominates(same.Block, b.Block)) {
			return same
		}
		b.known[k] = v
	}
	v.Block, b.Block.Values = b.Block, append(b.Block.Values, v)
	return v
}

// New adds a value like the one given.
func (b *Builder) New(v Value) *Value {
	if v.Line = b.Line; v.Op.SeesSubnormals() || v.Op == Flush {
		v.Flags |= b.Flags
	}
	return b.Append(b.NewValue(v))
}

// Again adds the operation of v, with other arguments and another type.
func (b *Builder) Again(v *Value, t Type, args ...*Value) *Value {
	again := *v
	again.Type, again.Args = t, args
	return b.New(again)
}

// Do adds an operation whose type follows from its arguments.
func (b *Builder) Do(op Op, args ...*Value) *Value {
	t := args[0].Type
	switch {
	case op.compares():
		t = Bool.Like(t)
	case op == Select:
		t = args[1].Type
	case op == Extract:
		t = t.Element()
	case op == Pack:
		t = I32
	}
	return b.New(Value{Op: op, Type: t, Args: args})
}

// With adds an operation of x and a constant.
func (b *Builder) With(op Op, x *Value, n int64) *Value { return b.Do(op, x, b.Const(x.Type, n)) }

func (b *Builder) Not(x *Value) *Value       { return b.With(Xor, x, -1) }
func (b *Builder) AndNot(x, y *Value) *Value { return b.Do(And, x, b.Not(y)) }
func (b *Builder) NonZero(x *Value) *Value   { return b.Not(b.With(Eq, x, 0)) }

// Convert adds a conversion to the given element, in as many lanes as x has.
func (b *Builder) Convert(op Op, element Type, x *Value) *Value {
	return b.New(Value{Op: op, Type: element.Like(x.Type), Args: []*Value{x}})
}

// Resize truncates an integer, or extends it by ZExt or SExt.
func (b *Builder) Resize(extend Op, element Type, x *Value) *Value {
	if element.Bits() < x.Type.Bits() {
		extend = Trunc
	}
	return b.Convert(extend, element, x)
}

func (b *Builder) Splat(x *Value, lanes int) *Value {
	return b.New(Value{Op: Splat, Type: x.Type.Vector(lanes), Args: []*Value{x}})
}

func (b *Builder) Permute(x, y *Value, table []int64) *Value {
	return b.New(Value{Op: Permute, Type: x.Type.Vector(len(table)), Args: []*Value{x, y}, Table: table})
}

func (b *Builder) Read(f Field) *Value     { return b.New(Value{Op: Read, Type: FieldType(f), Imm: f}) }
func (b *Builder) Fetch(f Field) *Value    { return b.New(Value{Op: Fetch, Type: FieldType(f), Imm: f}) }
func (b *Builder) Write(f Field, x *Value) { b.New(Value{Op: Write, Imm: f, Args: []*Value{x}}) }

func (b *Builder) Local(size, align int64) *Value {
	return b.New(Value{Op: Local, Type: I64, Imm: size, Aux: align})
}

// Load takes an address, and perhaps a mask.
func (b *Builder) Load(t Type, flags Flags, args ...*Value) *Value {
	return b.New(Value{Op: Load, Type: t, Flags: flags, Args: args})
}

// Store takes an address, a value, and perhaps a mask.
func (b *Builder) Store(flags Flags, args ...*Value) {
	b.New(Value{Op: Store, Flags: flags, Args: args})
}

func (b *Builder) Call(callee *Func, args ...*Value) *Value {
	return b.New(Value{Op: Call, Type: callee.Result, Callee: callee, Args: args})
}

// Jump ends the block.
func (b *Builder) Jump(to *Block) { b.Block.Link(to) }

// Branch ends the block.
func (b *Builder) Branch(condition *Value, then, otherwise *Block) {
	switch {
	case condition.Is(0):
		b.Jump(otherwise)
	case condition.Op == Const || then == otherwise:
		b.Jump(then)
	default:
		b.Block.Control = condition
		b.Jump(then)
		b.Jump(otherwise)
	}
}

// If builds two alternatives, of which either may be nil. They give results by variables.
func (b *Builder) If(condition *Value, then, otherwise func()) {
	b.choose(condition, false, then, otherwise)
}

// Seldom is If for a condition that is unlikely.
func (b *Builder) Seldom(condition *Value, then, otherwise func()) {
	b.choose(condition, true, then, otherwise)
}

func (b *Builder) choose(condition *Value, unlikely bool, builds ...func()) {
	if n, ok := condition.Constant(); ok {
		if build := builds[n+1]; build != nil {
			build()
		}
		return
	}
	sides, join := []*Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	b.Branch(condition, sides[0], sides[1])
	b.Block.Unlikely = unlikely
	for i, build := range builds {
		if b.Block = sides[i]; build != nil {
			build()
		}
		b.Jump(join)
	}
	b.Block = join
}

// Repeat builds a loop that goes on while its body returns true.
func (b *Builder) Repeat(body func() *Value) {
	head, after := b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.Block = head
	b.Branch(body(), head, after)
	b.Block = after
}

// Return ends the block, with a result or nil. What follows is unreachable.
func (b *Builder) Return(result *Value) {
	b.Block.Control = result
	b.Block = b.NewBlock()
}

// Inline adds a copy of a function's body, and returns its result.
func (b *Builder) Inline(callee *Func, args ...*Value) *Value {
	values, blocks := make([]*Value, callee.IDs()), make([]*Block, len(callee.Blocks))
	sites := map[*Site]*Site{}
	translate := func(v *Value) *Value {
		switch {
		case v.Op == Param:
			return args[v.Imm]
		case v.Block == nil:
			return b.leaf(v.Op, v.Type, v.Imm, v.Table)
		}
		return values[v.ID]
	}
	for i, from := range callee.Blocks {
		blocks[i] = b.NewBlock()
		for _, v := range from.Values {
			copied := b.NewValue(*v)
			if copied.Block = blocks[i]; v.Line == (Line{}) {
				copied.Line = b.Line
			} else if s := v.Line.Site; s != nil && b.Line.Site != nil {
				if sites[s] == nil {
					sites[s] = s.inlinedAt(b.Line.Site)
				}
				copied.Line.Site = sites[s]
			}
			values[v.ID], blocks[i].Values = copied, append(blocks[i].Values, copied)
		}
	}
	after := b.NewBlock()
	var results []*Value
	for i, from := range callee.Blocks {
		to := blocks[i]
		for _, v := range to.Values {
			v.Args = slices.Clone(v.Args)
			for j, a := range v.Args {
				v.Args[j] = translate(a)
			}
		}
		for _, p := range from.Preds {
			to.Preds = append(to.Preds, blocks[p.Index])
		}
		for _, s := range from.Succs {
			to.Succs = append(to.Succs, blocks[s.Index])
		}
		switch last := len(to.Values) - 1; {
		case len(from.Succs) == 2:
			to.Control, to.Unlikely = translate(from.Control), from.Unlikely
		case len(from.Succs) == 1, last >= 0 && (to.Values[last].Op == Trap || to.Values[last].Op == Exit):
		case from.Control != nil:
			results = append(results, translate(from.Control))
			fallthrough
		default:
			to.Link(after)
		}
	}
	b.Jump(blocks[0])
	if b.Block = after; results == nil {
		return nil
	}
	return b.New(Value{Op: Phi, Type: callee.Result, Args: results})
}

// Clone returns a copy of a function that has no variables.
func (f *Func) Clone() *Func {
	b := NewBuilder(NewFunc(f.Name, f.Result, f.Params...))
	params := make([]*Value, len(f.Params))
	for i := range params {
		params[i] = b.Param(i)
	}
	b.Flushes = f.Flushes
	result := b.Inline(f, params...)
	b.Block.Control = result
	b.Tidy()
	return b.Func
}

// Rewrite builds the function anew. For each value that it wants, replace adds other code, which may
// branch, and returns what takes the value's place.
func (f *Func) Rewrite(wants func(*Value) bool, replace func(*Builder, *Value) *Value) {
	b := NewBuilder(f)
	for _, block := range slices.Clip(f.Blocks) {
		if !slices.ContainsFunc(block.Values, wants) {
			continue
		}
		values, end := block.Values, &Block{}
		end.TakeEnd(block)
		b.Block, block.Values = block, nil
		for _, v := range values {
			if !wants(v) {
				v.Block, b.Block.Values = b.Block, append(b.Block.Values, v)
				continue
			}
			for i, a := range v.Args {
				v.Args[i] = a.Resolve()
			}
			b.Line = v.Line
			if result := replace(b, v); result != nil {
				v.Become(result)
			}
		}
		b.Block.TakeEnd(end)
	}
	f.ToSSA()
}

// Assemble returns a vector whose every element is the one that pick names, of one of the sources.
func (b *Builder) Assemble(sources []*Value, length int, pick func(int) (source int, element int64)) (result *Value) {
	for s, source := range sources {
		own, blend := slices.Repeat([]int64{-1}, length), make([]int64, length)
		for i := range length {
			from, element := pick(i)
			if blend[i] = int64(i); from == s {
				own[i], blend[i] = element, int64(length+i)
			}
		}
		switch {
		case slices.Max(own) < 0:
		case result == nil:
			result = b.Permute(source, source, own)
		default:
			result = b.Permute(result, b.Permute(source, source, own), blend)
		}
	}
	return result
}

package pass

import (
	"fmt"
	"slices"

	"goffload/ptx/ir"
)

// helpers are the functions for what takes many instructions in vectors, or is seldom run.
// A call keeps the kernels short, and so quick to compile.
type helpers struct{ byName map[string]*ir.Func }

// helper calls one, and builds it first if it is new. The name and the types have to tell it from any other.
func (w *widener) helper(name string, result ir.Type, args []*ir.Value, build func(*ir.Builder, []*ir.Value) *ir.Value) *ir.Value {
	params := make([]ir.Type, len(args))
	name = fmt.Sprint("goffload.", name, ".", w.lanes(), ".", result)
	for i, a := range args {
		params[i], name = a.Type, fmt.Sprint(name, ".", a.Type)
	}
	key := w.Target.Name + name
	if w.helpers.byName[key] == nil {
		b := ir.NewBuilder(ir.NewFunc(name, result, params...))
		inputs := make([]*ir.Value, len(args))
		for i := range inputs {
			inputs[i] = b.Param(i)
		}
		if x := build(b, inputs); result != ir.Void {
			b.Return(x)
		}
		b.ToSSA()
		lowerShared(b.Func)
		simplify(b.Func)
		hoist(b.Func)
		w.helpers.byName[key] = b.Func
	}
	return w.Call(w.helpers.byName[key], args...)
}

// eachLane builds a loop over some lanes, of which there is at least one. The body takes each
// vector's element, and any scalar as it is. Its results are returned as a vector, unless that type is Void.
// For a short body, unrolled is the number of all lanes, which then take no loop; else it is zero.
func eachLane(b *ir.Builder, result ir.Type, lanes *ir.Value, unrolled int, args []*ir.Value, body func([]*ir.Value) *ir.Value) *ir.Value {
	array := func(t ir.Type) *ir.Value { return b.Local(t.Size()*int64(t.Lanes()), 64) }
	arrays := each(args, func(a *ir.Value) *ir.Value {
		if !a.Type.IsVector() {
			return nil
		}
		at := array(a.Type)
		b.Store(0, at, a)
		return at
	})
	results := array(result)
	// Several lanes read their arguments before any runs, since a store of the body's would hold up a later load.
	some := func(lanes ...*ir.Value) {
		element := func(at *ir.Value, t ir.Type, lane *ir.Value) *ir.Value {
			return b.Do(ir.Add, at, b.With(ir.Mul, lane, t.Size()))
		}
		scalars := make([][]*ir.Value, len(lanes))
		for l, lane := range lanes {
			scalars[l] = slices.Clone(args)
			for i, a := range args {
				if arrays[i] != nil {
					scalars[l][i] = b.Load(a.Type.Element(), 0, element(arrays[i], a.Type, lane))
				}
			}
		}
		for l, lane := range lanes {
			if x := body(scalars[l]); result != ir.Void {
				b.Store(0, element(results, result, lane), x)
			}
		}
	}
	isFull := b.Const(ir.Bool, 0)
	if unrolled > 0 {
		isFull = b.With(ir.Eq, lanes, 1<<unrolled-1)
	}
	b.If(isFull, func() {
		var all []*ir.Value
		for lane := range unrolled {
			all = append(all, b.Const(ir.I64, int64(lane)))
		}
		for lanes := range slices.Chunk(all, 4) {
			some(lanes...)
		}
	}, func() {
		rest := b.NewVariable(lanes, b.Block)
		b.Repeat(func() *ir.Value {
			left := b.Get(rest)
			some(b.Convert(ir.ZExt, ir.I64, b.Do(ir.TrailingZeros, left)))
			left = b.Do(ir.And, left, b.With(ir.Add, left, -1))
			b.Set(rest, left)
			return b.NonZero(left)
		})
	})
	if result == ir.Void {
		return nil
	}
	return b.Load(result, 0, results)
}

// choose builds two ways to a result of the type, or to none for Void. The first is the rare one if seldom is set.
func choose(b *ir.Builder, t ir.Type, condition *ir.Value, seldom bool, then, otherwise func() *ir.Value) *ir.Value {
	result, branch := b.Temporary(t), b.If
	if seldom {
		branch = b.Seldom
	}
	set := func(build func() *ir.Value) func() {
		return func() {
			if x := build(); t != ir.Void {
				b.Set(result, x)
			}
		}
	}
	if branch(condition, set(then), set(otherwise)); t == ir.Void {
		return nil
	}
	return b.Get(result)
}

func reduce(b *ir.Builder, op ir.Op, x, mask *ir.Value) *ir.Value {
	most := int64(x.Type.Unsigned(-1) >> 1)
	neutral := map[ir.Op]int64{ir.And: -1, ir.MinU: -1, ir.MinS: most, ir.MaxS: ^most}[op]
	x = b.Do(ir.Select, mask, x, b.Const(x.Type, neutral))
	return b.New(ir.Value{Op: ir.Reduce, Type: x.Type.Element(), Imm: int64(op), Args: []*ir.Value{x}})
}

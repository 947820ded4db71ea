package pass

import (
	"slices"

	"goffload/ptx/ir"
)

// inline makes calls part of their caller. Only then can lanes run them together, and be told to rejoin in them.
// The limits are numbers of values, since inlining could grow a function exponentially.
func (p *Pipeline) inline(f *ir.Func) {
	const small, medium, roomy = 40, 200, 8000 // a math function is medium, and a call would run it for each lane in turn
	limit := 100_000
	if len(f.Params) > 0 { // it is no kernel
		limit /= 5
	}
	type callee struct {
		size    int
		matters bool
	}
	callees, chosen, size := map[*ir.Func]callee{}, map[*ir.Value]bool{}, f.Size()
	for v := range f.Values {
		if v.Op != ir.Call || v.Callee == nil || v.Callee.IsFinished {
			continue
		}
		c, seen := callees[v.Callee]
		if !seen {
			p.prepare(v.Callee)
			c = callee{v.Callee.Size(), v.Callee.Has(func(v *ir.Value) bool { return v.Waits() || observes(v) || countsOnRejoining(v) })}
			callees[v.Callee] = c
		}
		pays := len(p.Targets) > 0 && (c.size < small || size+c.size < roomy || c.size < medium && size+c.size < huge*3/4)
		if p.prepared[v.Callee] && size+c.size < limit && (c.matters || pays) {
			chosen[v], size = true, size+c.size
		}
	}
	f.Rewrite(func(v *ir.Value) bool { return chosen[v] }, func(b *ir.Builder, v *ir.Value) *ir.Value { return b.Inline(v.Callee, v.Args...) })
}

// removeExits is for a kernel, where the return that follows does the same.
func removeExits(f *ir.Func) {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Exit })
	}
}

// checkStack is for a device function, which may recurse without end.
func checkStack(f *ir.Func) {
	atEntry(f, func(b *ir.Builder) {
		b.Seldom(b.Do(ir.LtU, b.New(ir.Value{Op: ir.StackFloor, Type: ir.I64}), b.Read(ir.FieldStackLimit)), func() {
			b.New(ir.Value{Op: ir.Trap, Imm: ir.StackOverflow, Name: "a thread ran out of stack"})
			b.Return(nil)
		}, nil)
	})
}

// atEntry builds code before all else.
func atEntry(f *ir.Func, build func(*ir.Builder)) {
	b, body := ir.NewBuilder(f), f.NewBlock()
	body.TakeEnd(b.Block)
	body.Values, b.Block.Values = b.Block.Values, nil
	for _, v := range body.Values {
		v.Block = body
	}
	build(b)
	b.Jump(body)
	f.Tidy()
}

// callees returns the finished code of all that a kernel may call.
func (p *Pipeline) callees(kernel *ir.Func) (all []*ir.Func, recurses bool) {
	isOpen, isIndirect := map[*ir.Func]bool{}, false
	var visit func(*ir.Func)
	visit = func(f *ir.Func) {
		open, seen := isOpen[f]
		if recurses = recurses || open; seen {
			return
		}
		isOpen[f] = true
		for v := range f.Values {
			if v.Op == ir.Call && v.Callee != nil {
				visit(v.Callee)
			}
			isIndirect = isIndirect || v.Op == ir.Call && v.Callee == nil && v.Name == ""
		}
		if isOpen[f] = false; f != kernel {
			all = append(all, p.Function(f))
		}
	}
	if visit(kernel); isIndirect {
		for _, f := range p.Addressed() {
			p.prepare(f)
			visit(f)
		}
	}
	return all, recurses || isIndirect
}

// LocalSize returns the bytes that a function's Locals take.
func LocalSize(f *ir.Func) (size int64) {
	for v := range f.Values {
		if v.Op == ir.Local {
			size += v.Imm
		}
	}
	return size
}

package pass

import (
	"math/bits"
	"slices"

	"goffload/bundler/cpuimage"
	"goffload/ptx/ir"
)

// A teller builds the calls through which a thread tells the runtime's checker what it does.
type teller struct{ *ir.Builder }

func (t teller) isKernel() bool { return len(t.Params) == 0 }

func (t teller) lane() *ir.Value {
	if t.isKernel() {
		return t.New(ir.Value{Op: ir.Lane, Type: ir.I32})
	}
	return t.Param(0)
}

func (t teller) long(n int64) *ir.Value { return t.Const(ir.I64, n) }

func (t teller) place() *ir.Value {
	text := ir.Value{Op: ir.Text, Type: ir.I64}
	if t.Line.Site != nil {
		text.Name = t.Line.Site.Place
	}
	return t.New(text)
}

// tell takes the event's operands, of which there are at most two.
func (t teller) tell(event cpuimage.Event, operands ...*ir.Value) *ir.Value {
	operands = append(operands, t.long(0), t.long(0))
	args := []*ir.Value{t.lane(), t.Const(ir.I32, int64(event)), operands[0], operands[1], t.place()}
	return t.New(ir.Value{Op: ir.Call, Type: ir.I64, Name: "goffload_tell", Args: args})
}

func (t teller) field(offset int64) *ir.Value { return t.With(ir.Add, t.Read(ir.FieldChecker), offset) }

// keep leaves a value that is being rewritten where it was.
func (t teller) keep(v *ir.Value) {
	v.Block, t.Block.Values = t.Block, append(t.Block.Values, v)
}

// isChecked reports whether v is an access of the program's own, and may go wrong.
func isChecked(v *ir.Value) bool {
	if v.Op != ir.Load && v.Op != ir.Store && v.Op != ir.Atomic || v.Has(ir.Private) || v.Line.Site == nil || v.Line.Site.How&cpuimage.Reads == 0 {
		return false
	}
	root, _ := peel(v.Args[0])
	return v.Op != ir.Load || root.Op != ir.Read || root.Imm != ir.FieldParams
}

func callsC(v *ir.Value) bool { return v.Op == ir.Call && v.Name != "" && v.Name != "goffload_tell" }

func howOf(v *ir.Value) cpuimage.How {
	size := cpuimage.How(bits.TrailingZeros64(uint64(accessedType(v).Size())))
	how := v.Line.Site.How
	how = how&^(7*cpuimage.Alignment) | max(how/cpuimage.Alignment&7, size)*cpuimage.Alignment | size
	if v.Has(ir.Shared) {
		how |= cpuimage.InShared
	}
	return how &^ map[ir.Op]cpuimage.How{ir.Load: cpuimage.Writes, ir.Store: cpuimage.Reads}[v.Op]
}

// access has the checker look at one. It is made even if it is wrong, unless it could do harm there, and then the thread ends.
func (t teller) access(v *ir.Value) (isFatal *ir.Value) {
	address := v.Args[0]
	if v.Has(ir.Shared) {
		address = hostAddress(t.Builder, address)
	}
	return t.NonZero(t.tell(cpuimage.AccessEvent, t.long(int64(howOf(v))), address))
}

func (t teller) endIf(condition *ir.Value) {
	t.Seldom(condition, func() {
		if !t.isKernel() {
			t.New(ir.Value{Op: ir.Trap, Imm: ir.Trapped, Name: "a thread has ended at a bad address"})
		}
		t.Return(nil)
	}, nil)
}

// local gives a variable red zones, and after those the room that the checker needs for its undefined bits and their origins.
func (t teller) local(v *ir.Value, shadows int64) *ir.Value {
	front := max(cpuimage.LocalRedZone, v.Aux)
	address := t.With(ir.Add, t.Local(front+(v.Imm+7)&^7*(1+shadows)+cpuimage.LocalRedZone, max(v.Aux, 8)), front)
	t.tell(cpuimage.LocalEvent, t.long(v.Imm), address)
	return address
}

// bracket tells of a thread's start and end, or has a device function's variables go when it returns.
func bracket(f *ir.Func, always bool) {
	if always = always && len(f.Params) == 0; !always && LocalSize(f) == 0 {
		return
	}
	var before *ir.Value
	atEntry(f, func(b *ir.Builder) {
		if t := (teller{b}); t.isKernel() {
			t.tell(cpuimage.StartEvent)
		} else {
			before = t.tell(cpuimage.LocalEvent)
		}
	})
	t := teller{ir.NewBuilder(f)}
	for _, t.Block = range f.Blocks {
		switch {
		case len(t.Block.Succs) > 0:
		case always:
			t.tell(cpuimage.EndEvent)
		case !t.isKernel():
			t.tell(cpuimage.ReturnEvent, before)
		}
	}
}

// checkBounds asks the checker only about an access that lies outside the memory which the same instruction last used, so it suits vectors.
func checkBounds(f *ir.Func) {
	bracket(f, false)
	locals := map[*ir.Value]*ir.Value{} // that an access is likely to be in
	for v := range f.Values {
		if isChecked(v) {
			locals[v] = localBehind(v.Args[0], map[*ir.Value]bool{})
		}
	}
	f.Rewrite(func(v *ir.Value) bool { return isChecked(v) || v.Op == ir.Local || callsC(v) }, func(b *ir.Builder, v *ir.Value) *ir.Value {
		t := teller{b}
		switch v.Op {
		case ir.Local:
			return t.local(v, 0)
		case ir.Call:
			t.Store(ir.Private, t.field(cpuimage.CheckerCaller), t.place())
		default:
			t.Seldom(t.Not(t.isWithin(v, locals[v])), func() { t.endIf(t.access(v)) }, nil)
			v.Flags &^= ir.Invariant
		}
		t.keep(v)
		return nil
	})
}

func (t teller) isWithin(v, local *ir.Value) *ir.Value {
	address, how, last := v.Args[0], howOf(v), accessedType(v).Size()-1
	var start, size *ir.Value
	if local != nil && local.Op == ir.Copy { // else it comes later, round a loop
		start, size = local.Resolve(), t.long(local.Imm)
	} else {
		at := int64(how/cpuimage.Ordinal%cpuimage.Bounds+min(how&cpuimage.InShared, 1)*cpuimage.Bounds) * 16
		start, size = t.Load(address.Type, ir.Private, t.field(at)), t.Load(address.Type, ir.Private, t.field(at+8))
	}
	isAligned := t.With(ir.Eq, t.With(ir.And, t.Convert(ir.Trunc, ir.I32, address), 1<<(how/cpuimage.Alignment&7)-1), 0)
	return t.Do(ir.And, isAligned, t.Do(ir.LtU, t.Do(ir.Sub, address, start), t.With(ir.Sub, t.With(ir.MaxU, size, last), last)))
}

// localBehind returns a Local that an address is made from, or nil.
func localBehind(address *ir.Value, seen map[*ir.Value]bool) *ir.Value {
	const most = 32
	if address.Op == ir.Local {
		return address
	}
	if seen[address] || len(seen) > most || address.Type != ir.I64 || !slices.Contains([]ir.Op{ir.Add, ir.Phi, ir.Select}, address.Op) {
		return nil
	}
	seen[address] = true
	for _, a := range address.Args {
		if local := localBehind(a, seen); local != nil {
			return local
		}
	}
	return nil
}

// checkAll tells the checker of each access, and of all that orders threads.
func checkAll(f *ir.Func) {
	const shadows = 3
	bracket(f, true)
	f.Rewrite(func(v *ir.Value) bool {
		return isChecked(v) || callsC(v) || slices.Contains([]ir.Op{ir.Local, ir.Fence, ir.Barrier, ir.Exchange}, v.Op)
	}, func(b *ir.Builder, v *ir.Value) *ir.Value {
		t := teller{b}
		switch v.Op {
		case ir.Local:
			return t.local(v, shadows)
		case ir.Call:
			t.call(v)
		case ir.Fence:
			t.tell(cpuimage.FenceEvent, t.long(int64(v.Line.Site.How)))
		case ir.Barrier:
			if v.Flags |= ir.Watched; isPlainBarrier(v) {
				t.tell(cpuimage.BarrierEvent, t.long(int64(v.Line.Site.How)))
			}
		case ir.Exchange:
			v.Args[1] = t.members(v.Args[1])
		default:
			t.endIf(t.access(v))
			v.Flags &^= ir.Invariant
		}
		t.keep(v)
		return nil
	})
}

func (t teller) call(v *ir.Value) {
	t.Store(ir.Private, t.field(cpuimage.CheckerCaller), t.place())
	if v.Name == "goffload_printf" {
		return
	}
	for _, a := range v.Args {
		if localBehind(a, map[*ir.Value]bool{}) != nil || a.Type == ir.I64 && v.Has(ir.Bare) || v.Name == "goffload_allocate" && a == v.Args[1] {
			t.tell(cpuimage.DefineEvent, t.long(8), a)
		}
	}
}

// members has a thread go on alone if its mask leaves it out.
func (t teller) members(mask *ir.Value) *ir.Value {
	if mask.Is(-1) {
		return mask
	}
	own := t.Do(ir.Shl, t.Const(ir.I32, 1), t.With(ir.And, t.Read(ir.FieldIndex), ir.WarpSize-1))
	isOut := t.With(ir.Eq, t.Do(ir.And, mask, own), 0)
	t.Seldom(isOut, func() { t.tell(cpuimage.MaskEvent, t.Convert(ir.ZExt, ir.I64, mask)) }, nil)
	return t.Do(ir.Select, isOut, own, mask)
}

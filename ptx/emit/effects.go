package emit

import (
	"fmt"
	"strconv"

	"goffload/ptx/ir"
)

const invariant = ", !invariant.load !{}"

// member returns the address of one.
func (w *writer) member(m member) string {
	holder := "%group"
	if m.inBlock {
		holder = w.let("load ptr, ptr %s%s", w.member(blockOfGroup), invariant)
	}
	return w.let("getelementptr i8, ptr %s, i64 %d", holder, m.offset)
}

func (w *writer) pointer(address *ir.Value) string {
	return w.let("inttoptr %s to ptr", w.typed(address))
}
func (w *writer) address(pointer string) string { return w.let("ptrtoint ptr %s to i64", pointer) }

// effect is for what has to do with memory, calls and the scheduler.
func (w *writer) effect(v *ir.Value) string {
	t := plainType(v.Type)
	switch v.Op {
	case ir.Symbol:
		return w.symbol(v.Name)
	case ir.Text:
		return w.address(w.string(v.Name))
	case ir.Local:
		return w.address(w.alloca(v.Imm, v.Aux))
	case ir.Read, ir.Fetch:
		// A group's code goes on from one block of the grid to the next.
		if v.Op == ir.Fetch || ir.FieldBlock <= v.Imm && v.Imm < ir.FieldGridSize || v.Imm == ir.FieldBlockStart {
			return w.let("load %s, ptr %s", t, w.member(members[v.Imm]))
		}
		return w.let("load %s, ptr %s%s", t, w.member(members[v.Imm]), invariant)
	case ir.Write:
		w.do("store %s, ptr %s", w.typed(v.Args[0]), w.member(members[v.Imm]))
	case ir.Clock:
		return w.call(t, "goffload_clock")
	case ir.StackFloor:
		return w.address(w.call("ptr", "llvm.stacksave.p0"))
	case ir.Fence:
		w.do("fence %s", map[ir.Scope]string{ir.InBlock: "acq_rel", ir.InSystem: "seq_cst"}[v.Imm])
	case ir.Prefetch:
		w.call("void", "llvm.prefetch.p0", "ptr "+w.pointer(v.Args[0]), "i32 0", "i32 3", "i32 1")
	case ir.Trap:
		w.call("void", "goffload_fault", "ptr %group", fmt.Sprint("i32 ", v.Imm), "ptr "+w.string(v.Name))
	case ir.Suspend:
		w.suspend()
	case ir.Call:
		return w.callValue(v)
	default:
		w.recordLine(v)
		return w.access(v)
	}
	return ""
}

func (w *writer) symbol(name string) string {
	if w.Imports == nil {
		w.used = append(w.used, name)
		return w.address(global(name))
	}
	table := w.let("load ptr, ptr getelementptr (i8, ptr %s, i64 8)%s", global(moduleSymbol), invariant)
	return w.let("load i64, ptr %s%s", w.let("getelementptr i64, ptr %s, i64 %d", table, w.Imports[name]), invariant)
}

func (w *writer) callValue(v *ir.Value) string {
	var args []string
	if !v.Has(ir.Bare) {
		args = append(args, "ptr %group")
	}
	for _, a := range v.Args {
		args = append(args, w.typed(a))
	}
	switch w.recordLine(v); {
	case v.Callee != nil:
		return w.callDefined(w.typeOf(v.Type), w.define(v.Callee, w.level, called, ".body"), args)
	case v.Name != "":
		return w.call(w.typeOf(v.Type), v.Name, args...)
	}
	return w.callDefined("void", w.pointer(v.Args[len(v.Args)-1]), args[:len(args)-1])
}

// recordLine tells the runtime where a fault would be.
func (w *writer) recordLine(v *ir.Value) {
	if file := w.Files[int(v.Line.File)]; file != "" && !v.Has(ir.Private) && (v.Op != ir.Load || !v.Has(ir.Invariant)) {
		line := w.let("load ptr, ptr %s%s", w.member(lineOfBlock), invariant)
		w.do("store volatile ptr %s, ptr %s", w.string(file+":"+strconv.Itoa(int(v.Line.Number))), line)
		w.do(`fence syncscope("singlethread") seq_cst`)
	}
}

var atomics = map[ir.Op]string{ir.Add: "add", ir.And: "and", ir.Or: "or", ir.Xor: "xor", ir.MinS: "min", ir.MinU: "umin", ir.MaxS: "max", ir.MaxU: "umax"}

func (w *writer) access(v *ir.Value) (result string) {
	at := w.pointer(v.Args[0])
	switch v.Op {
	case ir.Atomic:
		return w.let("atomicrmw %s ptr %s, %s seq_cst", atomics[ir.Op(v.Imm)], at, w.typed(v.Args[1]))
	case ir.CompareSwap:
		both := w.let("cmpxchg ptr %s, %s, %s seq_cst seq_cst", at, w.typed(v.Args[1]), w.typed(v.Args[2]))
		return w.let("extractvalue {%s, i1} %s, 0", plainType(v.Type), both)
	}
	if v.Has(ir.Ordered) && v.Type == ir.Void {
		w.do("fence release")
	}
	switch v.Op {
	case ir.Load:
		result = w.load(v, at)
	case ir.Store:
		w.store(v, at)
	default:
		result = w.scattered(v, at)
	}
	if v.Has(ir.Ordered) && v.Type != ir.Void {
		w.do("fence acquire")
	}
	return result
}

func (w *writer) load(v *ir.Value, at string) string {
	switch t := plainType(v.Type); {
	case len(v.Args) > 1:
		return w.call(t, "llvm.masked.load."+mangled(v.Type)+".p0", "ptr "+at, "i32 1", w.plain(v.Args[1]), t+" undef")
	case v.Has(ir.Ordered) && v.Type == ir.I128: // an aligned vector moves in one piece
		return w.let("bitcast <2 x i64> %s to i128", w.let("load volatile <2 x i64>, ptr %s, align 16", at))
	case v.Has(ir.Ordered):
		return w.let("load volatile %s, ptr %s, align %d", t, at, v.Type.Size())
	case v.Has(ir.Invariant):
		return w.let("load %s, ptr %s, align %d%s", t, at, min(v.Type.Size(), 8), invariant)
	default:
		return w.let("load %s, ptr %s, align %d", t, at, min(v.Type.Size(), 8))
	}
}

func (w *writer) store(v *ir.Value, at string) {
	switch x := v.Args[1]; {
	case len(v.Args) > 2:
		w.call("void", "llvm.masked.store."+mangled(x.Type)+".p0", w.typed(x), "ptr "+at, "i32 1", w.plain(v.Args[2]))
	case v.Has(ir.Ordered) && x.Type == ir.I128:
		w.do("store volatile <2 x i64> %s, ptr %s, align 16", w.let("bitcast %s to <2 x i64>", w.typed(x)), at)
	case v.Has(ir.Ordered):
		w.do("store volatile %s, ptr %s, align %d", w.typed(x), at, x.Type.Size())
	default:
		w.do("store %s, ptr %s, align %d", w.typed(x), at, min(x.Type.Size(), 8))
	}
}

func (w *writer) scattered(v *ir.Value, base string) string {
	lanes, mask := v.Args[1].Type.Lanes(), w.plain(v.Args[len(v.Args)-1])
	pointers := fmt.Sprintf("<%d x ptr> %s", lanes, w.let("getelementptr [%d x i8], ptr %s, %s", v.Imm, base, w.typed(v.Args[1])))
	if v.Op == ir.Scatter {
		return w.call("void", fmt.Sprintf("llvm.masked.scatter.%s.v%dp0", mangled(v.Args[2].Type), lanes), w.typed(v.Args[2]), pointers, "i32 1", mask)
	}
	t := plainType(v.Type)
	return w.call(t, fmt.Sprintf("llvm.masked.gather.%s.v%dp0", mangled(v.Type), lanes), pointers, "i32 1", mask, t+" zeroinitializer")
}

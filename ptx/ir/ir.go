// Package ir is the typed SSA form in which PTX is compiled for the CPU.
//
// A function begins as what one thread does, in scalars. Passes may turn it into what a group of
// threads does, in vectors. An address is an I64, or in shared memory an I32 offset.
package ir

import (
	"fmt"
	"math"
	"slices"
)

// A Type is a scalar or a vector. Integers have no sign; operations do.
type Type uint16

// The scalar types.
const (
	Void Type = iota
	Bool
	I8
	I16
	I32
	I64
	I128 // only moved, packed and unpacked
	F32
	F64
)

var (
	typeNames = [...]string{"void", "bool", "i8", "i16", "i32", "i64", "i128", "f32", "f64"}
	typeBits  = [...]int{0, 1, 8, 16, 32, 64, 128, 32, 64}
)

// Integer returns the type of that many bits, or Void.
func Integer(bits int) Type { return Type(max(slices.Index(typeBits[:F32], bits), 0)) }

// Vector returns a vector of t's elements, or for no lanes the element.
func (t Type) Vector(lanes int) Type { return t.Element() | Type(lanes)<<4 }

// Like returns t's element with the lanes of another type.
func (t Type) Like(other Type) Type { return t.Vector(other.Lanes()) }

func (t Type) Element() Type  { return t & 15 }
func (t Type) Lanes() int     { return int(t >> 4) }
func (t Type) IsVector() bool { return t.Lanes() > 0 }
func (t Type) IsFloat() bool  { return t.Element() >= F32 }

// Bits and Size, in bytes, are those of an element.
func (t Type) Bits() int   { return typeBits[t.Element()] }
func (t Type) Size() int64 { return int64(t.Bits()+7) / 8 }

// AsInteger returns the integer type with the same bits and lanes.
func (t Type) AsInteger() Type { return Integer(t.Bits()).Like(t) }

// Wrap returns the low bits of n, extended by their sign. Constants are kept so.
func (t Type) Wrap(n int64) int64 {
	spare := max(64-t.Bits(), 0)
	return n << spare >> spare
}

// Unsigned returns the low bits of n.
func (t Type) Unsigned(n int64) uint64 { return uint64(n) & (math.MaxUint64 >> max(64-t.Bits(), 0)) }

func (t Type) String() string {
	if t.IsVector() {
		return fmt.Sprintf("%sx%d", t.Element(), t.Lanes())
	}
	return typeNames[t]
}

// A Line is a place in the program's source, or zero.
type Line struct {
	File, Number int32
	Site         *Site // only if the code is to be checked
}

// A Value is an operation and its result. What Imm, Aux, Name and Table mean is listed with the operations.
type Value struct {
	ID       int32 // unique in its function
	Op       Op
	Flags    Flags
	Type     Type
	Args     []*Value
	Imm, Aux int64
	Name     string
	Table    []int64
	Callee   *Func
	Block    *Block // nil for a Const, an Undef and a Param
	Line     Line
}

// Constant returns the number that v has in all its lanes.
func (v *Value) Constant() (n int64, ok bool) { return v.Imm, v.Op == Const && v.Table == nil }

// Is reports whether v is that constant.
func (v *Value) Is(n int64) bool { return v.Op == Const && v.Table == nil && v.Imm == v.Type.Wrap(n) }

// Float returns the number of a floating-point constant.
func (v *Value) Float() (x float64, ok bool) {
	n, ok := v.Constant()
	if v.Type.Element() == F32 {
		return float64(math.Float32frombits(uint32(n))), ok
	}
	return math.Float64frombits(uint64(n)), ok
}

// Has reports whether v has any of the flags.
func (v *Value) Has(flags Flags) bool { return v.Flags&flags != 0 }

// Become makes v stand for another value, until Func.Sweep replaces its uses.
func (v *Value) Become(other *Value) { v.Op, v.Flags, v.Args = Copy, 0, []*Value{other} }

// Resolve returns the value that v stands for.
func (v *Value) Resolve() *Value {
	for v.Op == Copy {
		v = v.Args[0]
	}
	return v
}

// A Block is straight-line code. With no successor it returns, and with two it goes to the first if Control is true.
type Block struct {
	Index        int      // in Func.Blocks
	Values       []*Value // phis first, each with an argument for each of Preds
	Preds, Succs []*Block
	Control      *Value // the condition or the result
	Unlikely     bool   // the first successor is seldom taken
}

// Phis returns the phis of b.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == Phi {
		n++
	}
	return b.Values[:n:n]
}

// Exits reports whether b does nothing but return.
func (b *Block) Exits() bool { return len(b.Succs) == 0 && len(b.Values) == 0 && b.Control == nil }

// Link adds an edge. The caller gives the successor's phis their argument.
func (b *Block) Link(to *Block) { b.Succs, to.Preds = append(b.Succs, to), append(to.Preds, b) }

// Unlink removes an edge, with its arguments of phis.
func (b *Block) Unlink(to *Block) {
	i, j := slices.Index(b.Succs, to), slices.Index(to.Preds, b)
	b.Succs, to.Preds = slices.Delete(b.Succs, i, i+1), slices.Delete(to.Preds, j, j+1)
	for _, phi := range to.Phis() {
		phi.Args = slices.Delete(phi.Args, j, j+1)
	}
}

// TakeEnd gives b, which has no successors, those of another block.
func (b *Block) TakeEnd(from *Block) {
	succs, control, unlikely := from.Succs, from.Control, from.Unlikely
	from.Succs, from.Control, from.Unlikely = nil, nil, false
	b.Succs, b.Control, b.Unlikely = succs, control, unlikely
	for _, s := range succs {
		s.Preds[slices.Index(s.Preds, from)] = b
	}
}

// A Func is a function. Its first block is the entry, and has no predecessor.
type Func struct {
	Name   string
	Params []Type
	Result Type
	Blocks []*Block
	// Flushes says that it is to run with subnormal numbers taken as zero.
	Flushes bool
	IsHuge  bool // so clang is to spend little time on it
	// IsFinished says that it was written in vectors, and is for no pass to change or inline.
	IsFinished bool

	variables []variable
	leaves    map[leaf]*Value
	values    int32
}

type leaf struct {
	op    Op
	t     Type
	imm   int64
	table string
}

// NewFunc returns a function that does nothing.
func NewFunc(name string, result Type, params ...Type) *Func {
	f := &Func{Name: name, Params: params, Result: result, leaves: map[leaf]*Value{}}
	f.NewBlock()
	return f
}

func (f *Func) NewBlock() *Block {
	f.Blocks = append(f.Blocks, &Block{Index: len(f.Blocks)})
	return f.Blocks[len(f.Blocks)-1]
}

// NewValue returns a copy of v with an ID. It is in no block yet.
func (f *Func) NewValue(v Value) *Value {
	v.ID, f.values = f.values, f.values+1
	return &v
}

// IDs returns a number above the ID of every value.
func (f *Func) IDs() int { return int(f.values) }

func (f *Func) leaf(op Op, t Type, imm int64, table []int64) *Value {
	key := leaf{op, t, imm, ""}
	if table != nil {
		key.table = fmt.Sprint(table)
	}
	if f.leaves[key] == nil {
		f.leaves[key] = f.NewValue(Value{Op: op, Type: t, Imm: imm, Table: table})
	}
	return f.leaves[key]
}

// Const returns a constant with the low bits of n in each lane.
func (f *Func) Const(t Type, n int64) *Value { return f.leaf(Const, t, t.Wrap(n), nil) }

// Consts returns a vector with a lane for each number.
func (f *Func) Consts(element Type, numbers []int64) *Value {
	table := make([]int64, len(numbers))
	for i, n := range numbers {
		table[i] = element.Wrap(n)
	}
	if slices.Min(table) == slices.Max(table) {
		return f.Const(element.Vector(len(table)), table[0])
	}
	return f.leaf(Const, element.Vector(len(table)), 0, table)
}

// Float returns a floating-point constant.
func (f *Func) Float(t Type, x float64) *Value {
	if t.Element() == F32 {
		return f.Const(t, int64(math.Float32bits(float32(x))))
	}
	return f.Const(t, int64(math.Float64bits(x)))
}

func (f *Func) Undef(t Type) *Value { return f.leaf(Undef, t, 0, nil) }
func (f *Func) Param(i int) *Value  { return f.leaf(Param, f.Params[i], int64(i), nil) }

// Values yields the values of all blocks.
func (f *Func) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}

// Has reports whether any value passes the test.
func (f *Func) Has(test func(*Value) bool) bool {
	for v := range f.Values {
		if test(v) {
			return true
		}
	}
	return false
}

// Size returns the number of values.
func (f *Func) Size() (n int) {
	for _, b := range f.Blocks {
		n += len(b.Values)
	}
	return n
}

// Users returns for each ID the values that use it. A block's Control counts as a nil.
func (f *Func) Users() [][]*Value {
	users := make([][]*Value, f.IDs())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, a := range v.Args {
				users[a.ID] = append(users[a.ID], v)
			}
		}
		if b.Control != nil {
			users[b.Control.ID] = append(users[b.Control.ID], nil)
		}
	}
	return users
}

// Sweep replaces the uses of copies, and removes the values that nothing with an effect depends on.
func (f *Func) Sweep() {
	live := make([]bool, f.IDs())
	var work []*Value
	keep := func(v *Value) *Value {
		if v = v.Resolve(); !live[v.ID] {
			live[v.ID], work = true, append(work, v)
		}
		return v
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.HasEffect() {
				keep(v)
			}
		}
		if b.Control != nil {
			b.Control = keep(b.Control)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for i, a := range v.Args {
			v.Args[i] = keep(a)
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return !live[v.ID] })
	}
}

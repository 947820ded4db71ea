package translate

import (
	"fmt"

	"goffload/ptx/ir"
)

// A warp multiplies matrices through its tile, which has a row of words for each register. Every lane puts its
// own there, and one calls a function that is written in vectors, as one small product.

// A fragment is the part of a matrix that each lane of a warp holds in some registers.
type fragment struct {
	element       ptxType
	rows, columns int
	registers     int
	// at returns where a lane's i-th element lies. Elements count from the low bits of the first register.
	at func(lane, i int) (row, column int)
}

var matrixTypes = types{"f16", "bf16", "tf32", "f32", "f64", "s32", "s8", "u8", "s4", "u4", "e4m3", "e5m2"}

func elementBits(t ptxType) int {
	if t[0] == 'e' {
		return 8
	}
	return t.bits()
}

func (f fragment) word() ptxType    { return ptxType("u").sized(max(elementBits(f.element), 32)) }
func (f fragment) perRegister() int { return f.word().bits() / elementBits(f.element) }
func (f fragment) bytes() int64     { return int64(f.registers * ir.WarpSize * f.word().bits() / 8) }

// needed returns how many registers hold each element once.
func (f fragment) needed() int { return f.rows * f.columns / (ir.WarpSize * f.perRegister()) }

// unpacked returns the j-th element of a register, in the type that it is multiplied in.
func (f fragment) unpacked(word number, j int) number {
	bits := elementBits(f.element)
	switch f.element {
	case "tf32":
		return word.and(-1 << 13).cast("f32")
	case "f32", "f64":
		return word.cast(f.element)
	case "f16", "bf16":
		return decode(word.shr(j*bits).to("u16"), f.element).cast("f32")
	case "e4m3", "e5m2":
		return decode(widenFP8(part(word, j*bits, bits).to("u16"), fp8Fractions[string(f.element)+"x2"]), "f16").cast("f32")
	}
	return part(word.cast(f.element.sized(32)), j*bits, bits).cast("s32")
}

// A product is D = A * B + C.
type product struct {
	a, b, c, d fragment
	saturates  bool
}

// build returns a function that takes a tile with A, B and C, and leaves D in its place.
func (p product) build(name string) *ir.Func {
	b := ir.NewBuilder(ir.NewFunc(name, ir.Void, ir.I64))
	tile := number{b.Param(0), b, "u64"}
	left, right, sums := p.a.rowsOf(tile), p.b.rowsOf(tile.add(p.a.bytes())), p.c.rowsOf(tile.add(p.a.bytes()+p.b.bytes()))
	t, next := sums[0].Type, b.NewVariable(b.Const(ir.I64, 0), nil)
	stored := func(rows []number) (at func(row number) number) {
		size := int64(rows[0].Type.Lanes()) * t.Size()
		start := tile.with(b.Local(size*int64(len(rows)), 64))
		for i, row := range rows {
			b.Store(ir.Private, start.add(int64(i)*size).Value, row.Value)
		}
		return func(row number) number { return start.add(row.mul(size)) }
	}
	leftAt, sumsAt := stored(left), stored(sums)
	b.Repeat(func() *ir.Value {
		row := tile.with(b.Get(next))
		given := sums[0].with(b.Load(t, ir.Private, sumsAt(row).Value))
		sum := given
		if p.saturates {
			sum = sum.like(0)
		}
		for k, y := range right {
			x := y.with(b.Splat(b.Load(t.Element(), ir.Private, leftAt(row).add(int64(k)*t.Size()).Value), t.Lanes()))
			if x.t == "f64" {
				sum = x.fma(y, sum)
			} else { // the product is exact
				sum = sum.add(x.mul(y))
			}
		}
		if p.saturates {
			sum = saturate(sum.to("s64").add(given.to("s64")), "s32")
		}
		b.Store(ir.Private, sumsAt(row).Value, sum.Value)
		b.Set(next, row.add(1).Value)
		return row.add(1).lt(len(sums)).Value
	})
	results := make([]*ir.Value, len(sums))
	for i := range results {
		results[i] = b.Load(t, ir.Private, sumsAt(tile.like(i)).Value)
	}
	p.d.store(tile, results, sums[0].t)
	b.ToSSA()
	b.IsFinished = true
	return b.Func
}

// rowsOf returns the matrix of a fragment's registers at an address.
func (f fragment) rowsOf(address number) (rows []number) {
	type holder struct{ element, lane int }
	b, holders := address.b, map[[2]int]holder{}
	var elements []*ir.Value
	var x number
	for r := range f.needed() {
		word := b.Load(f.word().stored().Vector(ir.WarpSize), ir.Private, address.add(int64(r)*f.bytes()/int64(f.registers)).Value)
		for j := range f.perRegister() {
			for lane := range ir.WarpSize {
				row, column := f.at(lane, len(elements))
				holders[[2]int{row, column}] = holder{len(elements), lane}
			}
			x = f.unpacked(address.as(f.word(), word), j)
			elements = append(elements, x.Value)
		}
	}
	for row := range f.rows {
		rows = append(rows, x.with(b.Assemble(elements, f.columns, func(column int) (int, int64) {
			h := holders[[2]int{row, column}]
			return h.element, int64(h.lane)
		})))
	}
	return rows
}

// store is the reverse, for rows of the given type.
func (f fragment) store(address number, rows []*ir.Value, t ptxType) {
	b := address.b
	if f.element == "f16" {
		t = f.element
	}
	for r := range f.registers {
		word := address.as(f.word(), b.Const(f.word().stored().Vector(ir.WarpSize), 0))
		for j := range f.perRegister() {
			x := b.Assemble(rows, ir.WarpSize, func(lane int) (int, int64) {
				row, column := f.at(lane, r*f.perRegister()+j)
				return row, int64(column)
			})
			word = word.or(encode(address.as(t, x)).to(f.word()).shl(j * elementBits(f.element)))
		}
		b.Store(ir.Private, address.add(int64(r)*f.bytes()/int64(f.registers)).Value, word.Value)
	}
}

// multiply takes the operands D, A, B and C.
func (in *instruction) multiply(p product) {
	in.arity(4)
	kind := func(f fragment) [2]bool {
		return [2]bool{f.element[0] == 's' || f.element[0] == 'u', f.element == "f64"}
	}
	for i, f := range []*fragment{&p.d, &p.a, &p.b, &p.c} {
		f.registers = len(in.Operands[i].Elements)
		isSum := i == 0 || i == 3
		if f.needed() == 0 || f.registers < f.needed() || kind(*f) != kind(p.d) || isSum && (f.registers != f.needed() || elementBits(f.element) < 32 && f.element != "f16") {
			in.refuse()
		}
		f.registers = f.needed()
	}
	if p.a.bytes()+p.b.bytes()+p.c.bytes() > ir.TileSize || p.saturates && p.d.element != "s32" {
		in.refuse()
	}
	name := fmt.Sprint("goffload.", in.Mnemonic())
	if in.module.builtIn[name] == nil {
		in.module.builtIn[name] = p.build(name)
	}
	tile, all := in.field(ir.FieldExchange).add(ir.TileOffset), in.constant(-1, "u32")
	slot := func(start int64, f fragment, r int) *ir.Value {
		return tile.add(in.laneID().mul(f.word().bits() / 8).to("u64")).add(start + int64(r)*f.bytes()/int64(f.registers)).Value
	}
	var start int64
	for i, f := range []fragment{p.a, p.b, p.c} {
		for r, o := range in.Operands[1+i].Elements[:f.registers] {
			in.Store(ir.Private, slot(start, f, r), in.bits(o, f.word()).Value)
		}
		start += f.bytes()
	}
	in.present(all)
	in.If(in.laneID().eq(0).Value, func() {
		call := in.Call(in.module.builtIn[name], tile.Value)
		if p.d.element != "f64" { // PTX leaves open what the others do with subnormal numbers
			call.Flags |= ir.Flushing
		}
	}, nil)
	in.present(all)
	for r, o := range in.Operands[0].Elements {
		in.assign(o, in.number(in.Load(p.d.word().stored(), ir.Private, slot(0, p.d, r)), p.d.word()))
	}
}

package translate

import (
	"fmt"
	"slices"
	"strings"

	"goffload/ptx/ir"
)

var (
	mmaShapes  = strings.Fields("m8n8k4 m8n8k16 m8n8k32 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64")
	wmmaShapes = strings.Fields("m16n16k16 m8n32k16 m32n8k16 m16n16k8 m8n8k4 m8n8k32")
)

func (in *instruction) takeShape(shapes []string) (m, n, k int) {
	in.need("sync")
	in.take("aligned")
	_, _ = fmt.Sscanf(in.need(shapes...), "m%dn%dk%d", &m, &n, &k) // it is one of those
	return m, n, k
}

// mma has the layouts of PTX's manual. Each four lanes share a row of A and of the sums, and a column of B.
func (in *instruction) mma() {
	m, n, k := in.takeShape(mmaShapes)
	if in.need("row", "col") != "row" || in.need("row", "col") != "col" {
		in.refuse()
	}
	in.take("rn")
	sums := func() fragment {
		return fragment{element: in.needType(matrixTypes), rows: m, columns: n, at: func(lane, i int) (int, int) { return lane/4 + i/2*8, lane%4*2 + i%2 }}
	}
	p := product{saturates: in.has("satfinite"), d: sums()}
	p.a = fragment{element: in.needType(matrixTypes), rows: m, columns: k}
	p.b = fragment{element: in.needType(matrixTypes), rows: k, columns: n}
	p.c = sums()
	along := func(lane, register, j, per int) int { return (4*register+lane%4)*per + j }
	p.a.at = func(lane, i int) (int, int) {
		per, halves := p.a.perRegister(), m/8
		return lane/4 + i/per%halves*8, along(lane, i/per/halves, i%per, per)
	}
	p.b.at = func(lane, i int) (int, int) {
		per := p.b.perRegister()
		return along(lane, i/per, i%per, per), lane / 4
	}
	in.multiply(p)
}

// inOrder returns a fragment of wmma's, whose layout PTX leaves open. Here the lanes take words in the order of rows, or of columns.
func inOrder(element ptxType, rows, columns int, byColumns bool) fragment {
	f := fragment{element: element, rows: rows, columns: columns}
	per := f.perRegister()
	f.at = func(lane, i int) (int, int) {
		index := (i/per*ir.WarpSize+lane)*per + i%per
		if byColumns {
			return index % rows, index / rows
		}
		return index / columns, index % columns
	}
	return f
}

func (in *instruction) wmma() {
	m, n, k := in.takeShape(wmmaShapes)
	byColumns := func() bool { return in.need("row", "col") == "col" }
	if !in.has("mma") {
		sizes := map[string][2]int{"a": {m, k}, "b": {k, n}, "c": {m, n}, "d": {m, n}}
		matrix := in.need("a", "b", "c", "d")
		in.meetForChecks()
		in.moveFragment(in.need("load", "store") == "store", sizes[matrix][0], sizes[matrix][1], byColumns(), matrix >= "c")
		in.meetForChecks()
		return
	}
	var given []ptxType
	for t := in.take(matrixTypes...); t != ""; t = in.take(matrixTypes...) {
		given = append(given, ptxType(t))
	}
	if len(given) == 2 {
		given = slices.Insert(given, 1, "f16", "f16")
	}
	if in.take("rn"); len(given) != 4 {
		in.refuse()
	}
	in.multiply(product{
		a: inOrder(given[1], m, k, byColumns()), b: inOrder(given[2], k, n, byColumns()),
		c: inOrder(given[3], m, n, false), d: inOrder(given[0], m, n, false), saturates: in.has("satfinite"),
	})
}

// moveFragment is wmma's load and store. A and B keep the order that they have in memory, and sums that of rows.
func (in *instruction) moveFragment(stores bool, rows, columns int, byColumns, isSum bool) {
	space, _ := in.takeAccess()
	f, operands := inOrder(in.needType(matrixTypes), rows, columns, false), slices.Clone(in.Operands)
	if len(operands) != 2 && len(operands) != 3 {
		in.refuse()
	}
	if stores {
		operands[0], operands[1] = operands[1], operands[0]
	}
	width, per, bits, registers := columns, f.perRegister(), elementBits(f.element), operands[0].Elements
	if byColumns {
		width = rows
	}
	if f.needed() == 0 || len(registers) < f.needed() || isSum && bits < 16 {
		in.refuse()
	}
	stride := in.constant(int64(width), "s32")
	if len(operands) == 3 {
		stride = in.source(2, "s32")
	}
	start, flags := in.address(operands[1], space)
	piece := f.word() // what is moved at once
	if isSum && byColumns {
		piece = piece.sized(bits)
	}
	address := func(register, j int) *ir.Value {
		index := in.laneID().add(register * ir.WarpSize).mul(per).add(j)
		major, minor := index.div(width), index.and(width-1)
		if isSum && byColumns {
			major, minor = index.and(columns-1), index.div(columns)
		}
		return start.add(stride.to("s64").mul(major.to("u64")).add(minor.to("u64")).mul(max(bits, 8) / 8).shr(max(8/bits, 1) - 1).to(start.t)).Value
	}
	words := make([]number, f.needed())
	for r := range words {
		words[r] = in.constant(0, f.word())
		for j := range f.word().bits() / piece.bits() {
			if stores {
				in.Store(flags, address(r, j), in.bits(registers[r], f.word()).shr(j*piece.bits()).to(piece).Value)
			} else {
				words[r] = words[r].or(in.number(in.Load(piece.stored(), flags, address(r, j)), piece).to(f.word()).shl(j * piece.bits()))
			}
		}
	}
	for r := 0; !stores && r < len(registers); r++ {
		in.assign(registers[r], words[r%len(words)])
	}
}

// moveMatrices is ldmatrix and stmatrix. Each of eight lanes gives the address of a row of a matrix of 8 by 8, in shared memory.
func (in *instruction) moveMatrices() {
	in.arity(2)
	for _, modifier := range []string{"sync", "aligned", "m8n8", "b16"} {
		in.need(modifier)
	}
	space, _ := in.takeAccess()
	stores, transposes, count := in.Opcode == "stmatrix", in.has("trans"), int(in.need("x1", "x2", "x4")[1]-'0')
	registers, place := in.Operands[0].Elements, in.Operands[1]
	if stores {
		registers, place = in.Operands[1].Elements, in.Operands[0]
	}
	own, flags := in.address(place, space)
	if len(registers) != count {
		in.refuse()
	}
	if flags&ir.Shared == 0 {
		own = own.sub(in.field(ir.FieldShared)).to("u32")
	}
	lane, all := in.laneID(), in.constant(-1, "u32")
	for i, o := range registers {
		address := in.exchange(ir.WaitShuffle, own, all, lane.div(4).add(8*i)).add(lane.and(3).mul(4)).Value
		if stores {
			in.Store(ir.Shared, address, in.transposedIf(transposes, in.bits(o, "u32")).Value)
		} else {
			in.assign(o, in.transposedIf(transposes, in.number(in.Load(ir.I32, ir.Shared, address), "u32")))
		}
	}
	in.meetForChecks()
}

// transposedIf takes a matrix of 8 by 8 halves, of which four lanes hold a row.
func (in *instruction) transposedIf(transposes bool, x number) number {
	if !transposes {
		return x
	}
	lane, all := in.laneID(), in.constant(-1, "u32")
	half := func(j int) number {
		return in.exchange(ir.WaitShuffle, x, all, lane.and(3).mul(8).add(4*j).add(lane.div(8))).shr(lane.and(4).mul(4)).and(0xffff)
	}
	return half(0).or(half(1).shl(16))
}

func (in *instruction) transposeMatrix() {
	in.arity(2)
	for _, modifier := range []string{"sync", "aligned", "m8n8", "trans", "b16"} {
		in.need(modifier)
	}
	in.result(in.transposedIf(true, in.source(1, "u32")))
}

// convertTF32 rounds a single to 10 bits of fraction.
func (in *instruction) convertTF32() {
	const last = 1 << 13
	in.arity(2)
	in.need("f32")
	x := in.source(1, "f32")
	bits := x.raw()
	switch in.need("rna", "rn", "rz") {
	case "rna":
		bits = bits.add(last / 2)
	case "rn":
		bits = bits.add(last/2 - 1).add(bits.div(last).and(1))
	}
	in.result(bits.and(-last).unless(x.isNaN(), 0x7fffe000))
}

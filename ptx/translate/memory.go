package translate

import (
	"slices"
	"strings"

	"goffload/ptx"
	"goffload/ptx/ir"
)

var (
	spaces  = []string{"global", "const", "local", "param", "param::entry", "param::func", "shared", "shared::cta", "shared::cluster"}
	scopes  = []string{"cta", "cluster", "gpu", "sys"}
	orders  = []string{"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"}
	caching = []string{
		"weak", "nc", "ca", "cs", "lu", "wb", "wt", "L2::64B", "L2::128B", "L2::256B",
		"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate",
	}
	movable = slices.Concat(predicate, values, types{"b128"})
)

// move also packs and unpacks vectors.
func (in *instruction) move() {
	in.arity(2)
	t, to, from := in.needType(movable), in.Operands[0], in.Operands[1]
	parts := slices.Concat(to.Elements, from.Elements)
	switch {
	case to.Kind != ptx.Vector && from.Kind != ptx.Vector:
		in.result(in.bits(from, t))
	case len(parts) != 2 && len(parts) != 4 || t.bits() < 8*len(parts) || to.Kind == from.Kind:
		in.refuse()
	case from.Kind == ptx.Vector:
		in.result(in.pack(parts, ptxType("u").sized(t.bits()/len(parts))))
	default:
		in.unpack(parts, ptxType("u").sized(t.bits()/len(parts)), in.bits(from, t))
	}
}

func (in *instruction) pack(parts []ptx.Operand, part ptxType) number {
	t := ptxType("u").sized(len(parts) * part.bits())
	whole := in.bits(parts[0], part).to(t)
	for i, o := range parts[1:] {
		whole = whole.or(in.bits(o, part).to(t).shl((1 + i) * part.bits()))
	}
	return whole
}

func (in *instruction) unpack(parts []ptx.Operand, part ptxType, whole number) {
	for i, o := range parts {
		in.assign(o, whole.shr(i*part.bits()).to(part.unsigned()).cast(part))
	}
}

func plainSpace(name string) string {
	if name == "shared::cluster" {
		return "cluster"
	}
	space, _, _ := strings.Cut(name, "::")
	return space
}

// takeAccess takes the modifiers that loads, stores and atomics have in common.
func (in *instruction) takeAccess() (space string, flags ir.Flags) {
	for in.take(caching...) != "" {
		continue
	}
	if in.take("cg", "cv") != "" && in.Opcode == "ld" { // they read past the caches that are not coherent
		flags = ir.Uncached
	}
	in.take(scopes...)
	space = plainSpace(in.take(spaces...))
	switch order := in.take(orders...); {
	case order == "volatile" && (space == "shared" || space == ""):
		flags |= ir.Ordered | ir.InStep
	case order != "":
		flags |= ir.Ordered
	}
	return space, flags
}

// address returns where an operand points, and what that says about an access.
func (in *instruction) address(o ptx.Operand, space string) (address number, flags ir.Flags) {
	if o.Kind != ptx.Address {
		in.refuse()
	}
	if address = in.constant(0, "u64"); o.Name != "" {
		address = in.number(in.named(o.Name), "u")
	}
	address = address.add(o.Value)
	invariant := space == "const" || space == "param" && in.function.Kernel
	switch symbol := in.lookup(o.Name).(type) {
	case local:
		space, invariant = "local", symbol.readOnly
	case *ptx.Variable:
		space = "shared"
	}
	switch {
	case space == "shared":
		return address.to("u32"), ir.Shared
	case space == "cluster":
		return in.inCluster(address), 0
	case invariant && in.Opcode != "st":
		flags = ir.Invariant
	}
	return address.to("u64"), flags
}

// elements returns the registers of a possibly vector operand.
func (in *instruction) elements(o ptx.Operand) []ptx.Operand {
	elements, lanes := o.Elements, 1
	if o.Kind != ptx.Vector {
		elements = []ptx.Operand{o}
	}
	if vector := in.take("v2", "v4", "v8"); vector != "" {
		lanes = int(vector[1] - '0')
	}
	if len(elements) != lanes {
		in.refuse()
	}
	return elements
}

// whole returns the type in which an ordered access moves all its
// elements at once. Single-pass scans publish a flag and a value that way.
func (in *instruction) whole(t ptxType, lanes int) ptxType {
	if t.bits()*lanes > 128 {
		in.refuse()
	}
	return ptxType("u").sized(t.bits() * lanes)
}

func (in *instruction) load() {
	in.arity(2)
	space, flags := in.takeAccess()
	t, elements := in.needType(storable), in.elements(in.Operands[0])
	address, more := in.address(in.Operands[1], space)
	if flags&ir.Ordered != 0 {
		whole := in.whole(t, len(elements))
		in.unpack(elements, t, in.number(in.Load(whole.stored(), flags|more&ir.Shared, address.Value), whole))
		return
	}
	in.alignTo(len(elements) * t.bits() / 8)
	for i, o := range elements {
		in.assign(o, in.number(in.Load(t.computed(), flags|more, address.add(i*t.bits()/8).Value), t))
		in.alignTo(1)
	}
}

func (in *instruction) store() {
	in.arity(2)
	space, flags := in.takeAccess()
	t, elements := in.needType(storable), in.elements(in.Operands[1])
	address, more := in.address(in.Operands[0], space)
	if flags&ir.Ordered != 0 {
		in.whole(t, len(elements))
		in.Store(flags|more, address.Value, in.pack(elements, t).Value)
		return
	}
	in.alignTo(len(elements) * t.bits() / 8)
	for i, o := range elements {
		in.Store(flags|more, address.add(i*t.bits()/8).Value, in.value(o, t).Value)
		in.alignTo(1)
	}
}

func (in *instruction) convertAddress() {
	in.arity(2)
	toSpace, space, t := in.has("to"), in.need(spaces...), in.needType(types{"u64"})
	switch address := in.source(1, t); {
	case !strings.HasPrefix(space, "shared"):
		in.result(address)
	case toSpace:
		in.result(address.sub(in.field(ir.FieldShared)))
	case space == "shared::cluster":
		in.result(in.inCluster(address))
	default:
		in.result(address.add(in.field(ir.FieldShared)))
	}
}

// isInSpace follows PTX in taking a kernel's parameters to lie within global memory.
func (in *instruction) isInSpace() {
	in.arity(2)
	in.result(in.lies(in.source(1, "u64"), plainSpace(in.need(spaces...))))
}

func (in *instruction) lies(address number, space string) number {
	between := func(start, end ir.Field) number { return address.ge(in.field(start)).and(address.lt(in.field(end))) }
	switch space {
	case "global":
		return in.lies(address, "local").or(in.lies(address, "shared")).or(in.lies(address, "const")).not()
	case "local":
		return between(ir.FieldStacks, ir.FieldStacksEnd)
	case "param":
		return between(ir.FieldParams, ir.FieldParamsEnd)
	case "cluster":
		return in.fromFirst(address.sub(in.field(ir.FieldShared))).lt(in.field(ir.FieldSharedSize).mul(in.ranks()).to("u64"))
	case "shared":
		return address.sub(in.field(ir.FieldShared)).lt(in.field(ir.FieldSharedSize).to("u64"))
	}
	within := in.constant(0, "pred")
	for _, v := range in.module.Variables {
		if v.Space == "const" && v.Refusal == "" {
			within = within.or(address.sub(address.with(in.variable(v))).lt(v.Size))
		}
	}
	return within
}

// copyAsync copies at once, so its groups have nothing to wait for.
func (in *instruction) copyAsync() {
	in.need("async")
	if in.take("commit_group", "wait_group", "wait_all") != "" {
		return
	}
	if in.has("mbarrier") {
		in.arriveAfterCopies()
		return
	}
	in.need("global")
	last := len(in.Operands) - 1
	if space, _ := in.takeAccess(); last < 2 || last > 3 || space != "shared" || !slices.Contains([]int64{4, 8, 16}, in.Operands[2].Value) {
		in.refuse()
	}
	size, taken := in.Operands[2].Value, in.source(last, "u32")
	if r, ok := in.lookup(in.Operands[last].Name).(register); ok && r.holds == ir.Bool { // it says to ignore the source
		taken = taken.like(size).unless(taken.ne(0), 0)
	}
	to, _ := in.address(in.Operands[0], "shared")
	from, _ := in.address(in.Operands[1], "global")
	fill := func(word func(at int64) *ir.Value) {
		var words []*ir.Value
		for at := int64(0); at < size; at += 4 {
			words = append(words, word(at))
		}
		for i, w := range words {
			in.Store(ir.Shared, to.add(4*i).Value, w)
		}
	}
	in.If(taken.lt(size).Value, func() {
		fill(func(int64) *ir.Value { return in.Const(ir.I32, 0) })
		in.If(taken.ne(0).Value, func() {
			next := in.NewVariable(in.Const(ir.I32, 0), in.Block)
			in.Repeat(func() *ir.Value {
				at := taken.with(in.Get(next))
				in.Store(ir.Shared, to.add(at).Value, in.Load(ir.I8, 0, from.add(at.to("u64")).Value))
				in.Set(next, at.add(1).Value)
				return at.add(1).lt(taken).Value
			})
		}, nil)
	}, func() { fill(func(at int64) *ir.Value { return in.Load(ir.I32, 0, from.add(at).Value) }) })
}

func (in *instruction) fence() {
	in.take(orders...)
	if in.take("proxy", "mbarrier_init") != "" { // every access takes the same way
		in.left = []string{"cta"}
	}
	if scope := in.need("cta", "cluster", "gl", "gpu", "sys"); scope != "cta" && scope != "cluster" {
		in.New(ir.Value{Op: ir.Fence, Imm: ir.InSystem})
	} else {
		in.New(ir.Value{Op: ir.Fence, Imm: ir.InBlock})
	}
}

// hint passes over an instruction that affects only speed.
func (in *instruction) hint() { in.left = nil }

package emit

import (
	"math"
	"strconv"
	"strings"

	"goffload/ptx/ir"
)

var (
	instructions = map[ir.Op]string{
		ir.Add: "add", ir.Sub: "sub", ir.Mul: "mul", ir.And: "and", ir.Or: "or", ir.Xor: "xor", ir.Shl: "shl", ir.ShrS: "ashr", ir.ShrU: "lshr",
		ir.DivS: "sdiv", ir.DivU: "udiv", ir.RemS: "srem", ir.RemU: "urem", ir.FAdd: "fadd", ir.FSub: "fsub", ir.FMul: "fmul", ir.FDiv: "fdiv", ir.FNeg: "fneg",
	}
	comparisons = map[ir.Op]string{
		ir.Eq: "icmp eq", ir.LtS: "icmp slt", ir.LtU: "icmp ult",
		ir.FEq: "fcmp oeq", ir.FNe: "fcmp one", ir.FLt: "fcmp olt", ir.FLe: "fcmp ole", ir.Unordered: "fcmp uno",
	}
	conversions = map[ir.Op]string{
		ir.Trunc: "trunc", ir.ZExt: "zext", ir.SExt: "sext", ir.Bitcast: "bitcast", ir.FConvert: "fpext",
		ir.FromS: "sitofp", ir.FromU: "uitofp", ir.ToS: "fptosi", ir.ToU: "fptoui",
	}
	intrinsics = map[ir.Op]string{
		ir.MinS: "smin", ir.MinU: "umin", ir.MaxS: "smax", ir.MaxU: "umax", ir.PopCount: "ctpop", ir.LeadingZeros: "ctlz",
		ir.TrailingZeros: "cttz", ir.Reverse: "bitreverse", ir.FMA: "fma", ir.Sqrt: "sqrt", ir.FAbs: "fabs",
	}
	roundings = [...]string{ir.Nearest: "rint", ir.TowardZero: "trunc", ir.Upward: "ceil", ir.Downward: "floor"}
)

// mangled is a type as it stands in the name of an intrinsic.
func mangled(t ir.Type) string {
	if t.IsVector() {
		return "v" + strconv.Itoa(t.Lanes()) + t.Element().String()
	}
	return t.String()
}

func (w *writer) intrinsic(name string, t ir.Type, args ...string) string {
	typed := make([]string, len(args))
	for i, a := range args {
		typed[i] = plainType(t) + " " + a
	}
	if name == "ctlz" || name == "cttz" {
		typed = append(typed, "i1 false")
	}
	return w.call(plainType(t), "llvm."+name+"."+mangled(t), typed...)
}

// plain returns a value with its type, and a vector of conditions as LLVM's instructions take it.
func (w *writer) plain(v *ir.Value) string {
	if w.isWideMask(v.Type) {
		return plainType(v.Type) + " " + w.let("icmp slt %s, zeroinitializer", w.typed(v))
	}
	return w.typed(v)
}

// kept is the reverse.
func (w *writer) kept(t ir.Type, x string) string {
	if w.isWideMask(t) {
		return w.let("sext %s %s to %s", plainType(t), x, w.typeOf(t))
	}
	return x
}

// value writes v, and returns what stands for it.
func (w *writer) value(v *ir.Value) string {
	args := make([]string, len(v.Args))
	for i, a := range v.Args {
		args[i] = w.name(a)
	}
	switch {
	case ir.FAdd <= v.Op && v.Op <= ir.FromU && v.Op != ir.Round && v.Imm != ir.Nearest:
		return w.withRounding(v.Imm, v, func(args []string) string { return w.arithmetic(v, args) })
	case v.Op.IsArithmetic():
		return w.arithmetic(v, args)
	case ir.Splat <= v.Op && v.Op <= ir.Reduce:
		return w.lanes(v)
	}
	return w.effect(v)
}

func (w *writer) arithmetic(v *ir.Value, args []string) string {
	t, from := w.typeOf(v.Type), v.Args[0].Type
	if name, ok := instructions[v.Op]; ok {
		return w.let("%s %s %s", name, t, strings.Join(args, ", "))
	}
	if name, ok := comparisons[v.Op]; ok {
		return w.kept(v.Type, w.let("%s %s %s, %s", name, plainType(from), args[0], args[1]))
	}
	if name, ok := intrinsics[v.Op]; ok {
		return w.intrinsic(name, v.Type, args...)
	}
	if name, ok := conversions[v.Op]; ok {
		x := plainType(from) + " " + args[0]
		if from.Element() == ir.Bool {
			x = w.plain(v.Args[0])
		} else if v.Op == ir.FConvert && from.Element() == ir.F64 {
			name = "fptrunc"
		}
		return w.kept(v.Type, w.let("%s %s to %s", name, x, plainType(v.Type)))
	}
	switch v.Op {
	case ir.Select:
		return w.let("select %s, %s %s, %[2]s %[4]s", w.plain(v.Args[0]), t, args[1], args[2])
	case ir.MulHiS, ir.MulHiU:
		wide, extend := ir.Integer(2*from.Bits()).Like(from), map[ir.Op]string{ir.MulHiS: "sext", ir.MulHiU: "zext"}[v.Op]
		widen := func(x string) string { return w.let("%s %s %s to %s", extend, t, x, plainType(wide)) }
		product := w.let("mul %s %s, %s", plainType(wide), widen(args[0]), widen(args[1]))
		return w.let("trunc %s %s to %s", plainType(wide), w.let("lshr %s %s, %s", plainType(wide), product, w.literal(wide, int64(from.Bits()))), t)
	case ir.Dot:
		return w.dot(v)
	case ir.Round:
		return w.intrinsic(roundings[v.Imm], v.Type, args...)
	case ir.FromHalf, ir.ToHalf:
		return w.half(v)
	}
	return w.limit(v, args)
}

// dot has the form in which LLVM finds the instruction that multiplies pairs of 16 bits and adds them.
func (w *writer) dot(v *ir.Value) string {
	lanes := max(v.Type.Lanes(), 1)
	halves, words, sums := ir.I16.Vector(2*lanes), ir.I32.Vector(2*lanes), ir.I32.Vector(lanes)
	bytes := func(i int, isLow bool) string {
		x := w.let("bitcast %s to %s", w.typed(v.Args[i]), plainType(halves))
		if isLow {
			x = w.let("shl %s %s, %s", plainType(halves), x, w.literal(halves, 8))
		}
		x = w.let("%s %s %s, %s", []string{"lshr", "ashr"}[v.Imm>>i&1], plainType(halves), x, w.literal(halves, 8))
		return w.let("sext %s %s to %s", plainType(halves), x, plainType(words))
	}
	pairs := func(isLow bool) string {
		products := w.let("mul %s %s, %s", plainType(words), bytes(0, isLow), bytes(1, isLow))
		alternate := func(first int) string {
			table := make([]int64, lanes)
			for i := range table {
				table[i] = int64(2*i + first)
			}
			return w.let("shufflevector %s %s, %[1]s poison, %[3]s %[4]s", plainType(words), products, plainType(sums), w.literal(sums, table...))
		}
		return w.let("add %s %s, %s", plainType(sums), alternate(0), alternate(1))
	}
	return w.let("bitcast %s %s to %s", plainType(sums), w.let("add %s %s, %s", plainType(sums), pairs(true), pairs(false)), plainType(v.Type))
}

func (w *writer) half(v *ir.Value) string {
	t, x, half := plainType(v.Type), w.typed(v.Args[0]), strings.Replace(plainType(ir.F32.Like(v.Type)), "float", "half", 1)
	switch {
	case w.level == nil && v.Type.IsVector():
		result := "poison"
		for lane := range v.Type.Lanes() {
			one := w.halfByCall(v.Op, w.let("extractelement %s, i32 %d", x, lane))
			result = w.let("insertelement %s %s, %s %s, i32 %d", t, result, plainType(v.Type.Element()), one, lane)
		}
		return result
	case w.level == nil:
		return w.halfByCall(v.Op, w.name(v.Args[0]))
	case v.Op == ir.ToHalf:
		return w.let("bitcast %s %s to %s", half, w.let("fptrunc %s to %s", x, half), t)
	}
	return w.let("fpext %s %s to %s", half, w.let("bitcast %s to %s", x, half), t)
}

func (w *writer) halfByCall(op ir.Op, x string) string {
	if op == ir.ToHalf {
		return w.call("i16", "goffload_to_half", "float "+x)
	}
	return w.call("float", "goffload_from_half", "i32 "+w.let("zext i16 %s to i32", x))
}

// limit is for the operations on floats that choose by comparing.
func (w *writer) limit(v *ir.Value, args []string) string {
	t, bits, conditions := plainType(v.Type), plainType(v.Type.AsInteger()), plainType(ir.Bool.Like(v.Type))
	constant := func(x float64) string {
		if v.Type.Element() == ir.F32 {
			return w.literal(v.Type, int64(math.Float32bits(float32(x))))
		}
		return w.literal(v.Type, int64(math.Float64bits(x)))
	}
	choose := func(predicate, x, y, then, otherwise string) string {
		return w.let("select %s %s, %s %s, %[3]s %[5]s", conditions, w.let("fcmp %s %s %s, %s", predicate, t, x, y), t, then, otherwise)
	}
	bitwise := func(op, x, y string) string {
		raw := func(x string) string { return w.let("bitcast %s %s to %s", t, x, bits) }
		return w.let("bitcast %s %s to %s", bits, w.let("%s %s %s, %s", op, bits, raw(x), raw(y)), t)
	}
	x := args[0]
	switch v.Op {
	case ir.Saturate:
		x = choose("ogt", x, constant(0), x, constant(0))
		return choose("olt", x, constant(1), x, constant(1))
	case ir.Flush:
		least := map[ir.Type]float64{ir.F32: 0x1p-126, ir.F64: 0x1p-1022}[v.Type.Element()]
		return choose("olt", w.intrinsic("fabs", v.Type, x), constant(least), bitwise("and", x, constant(math.Copysign(0, -1))), x)
	}
	predicate, zeros, y, second := "olt", "or", args[1], v.Args[1]
	if v.Op == ir.FMax {
		predicate, zeros = "ogt", "and"
	}
	if v.Args[0].Op == ir.Const {
		x, y, second = y, x, v.Args[0]
	}
	result := choose(predicate, x, y, x, y)
	if n, ok := second.Float(); ok && n == n && (n != 0 || math.Signbit(n) == (v.Op == ir.FMin)) {
		return result
	}
	return choose("oeq", x, y, bitwise(zeros, x, y), choose("uno", y, y, x, result))
}

func (w *writer) splat(t ir.Type, typed string) string {
	one := w.let("insertelement %s poison, %s, i32 0", plainType(t), typed)
	return w.let("shufflevector %s %s, %[1]s poison, %[3]s zeroinitializer", plainType(t), one, plainType(ir.I32.Like(t)))
}

// lanes is for the operations across the lanes of a vector.
func (w *writer) lanes(v *ir.Value) string {
	x := v.Args[0]
	switch v.Op {
	case ir.Splat:
		if w.isWideMask(v.Type) {
			return w.splat(ir.I32.Like(v.Type), "i32 "+w.let("sext %s to i32", w.typed(x)))
		}
		return w.splat(v.Type, w.typed(x))
	case ir.Extract:
		return w.let("extractelement %s, %s", w.plain(x), w.typed(v.Args[1]))
	case ir.Permute:
		table := strings.ReplaceAll(w.literal(ir.I32.Like(v.Type), v.Table...), "i32 -1", "i32 poison")
		return w.let("shufflevector %s, %s, %s %s", w.typed(x), w.typed(v.Args[1]), plainType(ir.I32.Like(v.Type)), table)
	case ir.Pack:
		return w.pack(x)
	case ir.Unpack:
		return w.unpack(v.Type, x)
	}
	name := instructions[ir.Op(v.Imm)] + intrinsics[ir.Op(v.Imm)]
	return w.call(plainType(v.Type), "llvm.vector.reduce."+name+"."+mangled(x.Type), w.typed(x))
}

// pack takes wide masks a register at a time, since LLVM would first narrow them to bytes, which is slow.
func (w *writer) pack(x *ir.Value) string {
	lanes, all := x.Type.Lanes(), "0"
	if w.isWideMask(x.Type) {
		lanes = min(lanes, w.level.VectorBytes/4)
	}
	for first := 0; first < x.Type.Lanes(); first += lanes {
		piece := w.name(x)
		if w.isWideMask(x.Type) {
			table := make([]int64, lanes)
			for i := range table {
				table[i] = int64(first + i)
			}
			words := ir.I32.Vector(lanes)
			piece = w.let("shufflevector %s, %s poison, %s %s", w.typed(x), w.typeOf(x.Type), plainType(words), w.literal(words, table...))
			piece = w.let("icmp slt %s %s, zeroinitializer", plainType(words), piece)
		}
		if piece = w.let("bitcast <%d x i1> %s to i%[1]d", lanes, piece); lanes < ir.WarpSize {
			piece = w.let("zext i%d %s to i32", lanes, piece)
		}
		all = w.let("or i32 %s, %s", all, w.let("shl i32 %s, %d", piece, first))
	}
	return all
}

func (w *writer) unpack(t ir.Type, bits *ir.Value) string {
	if w.isWideMask(t) {
		words, shifts := ir.I32.Like(t), make([]int64, t.Lanes())
		for lane := range shifts {
			shifts[lane] = int64(31 - lane)
		}
		return w.let("shl %s %s, %s", plainType(words), w.splat(words, w.typed(bits)), w.literal(words, shifts...))
	}
	x := w.name(bits)
	if t.Lanes() < ir.WarpSize {
		x = w.let("trunc i32 %s to i%d", x, t.Lanes())
	}
	return w.let("bitcast i%d %s to %s", t.Lanes(), x, plainType(t))
}

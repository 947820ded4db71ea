package translate

import (
	"slices"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/ptx"
	"goffload/ptx/ir"
)

// The runtime reads textures, and says where a surface's bytes are; see struct goffload_texture.

// A texel is the operand "[object, {coordinates}]" of a geometry.
type texel struct {
	object      *ir.Value
	how         int64
	coordinates [3]*ir.Value
	layer       *ir.Value
}

func (in *instruction) texel(o ptx.Operand, t ptxType) (at texel) {
	geometry := in.need("1d", "2d", "3d", "a1d", "a2d", "cube", "acube")
	geometry, isLayered := strings.CutPrefix(geometry, "a")
	if at.how = int64(geometry[0] - '0'); geometry == "cube" {
		at.how = 3 | cpuimage.Cube
	}
	if _, isObject := in.lookup(o.Name).(register); o.Kind != ptx.Texel || !isObject {
		refuse("a texture or a surface that is no object")
	}
	zero, given := in.Const(ir.I32, 0), o.Elements
	at.object, at.layer, at.coordinates = in.named(o.Name), zero, [3]*ir.Value{zero, zero, zero}
	if isLayered && len(given) > 0 {
		at.layer, given = in.bits(given[0], "u32").Value, given[1:]
	}
	if len(given) < int(at.how&3) {
		in.refuse()
	}
	for i := range at.how & 3 {
		at.coordinates[i] = in.bits(given[i], t).Value
	}
	return at
}

func (in *instruction) callRuntime(name string, result ptxType, args ...*ir.Value) number {
	return in.number(in.New(ir.Value{Op: ir.Call, Type: result.computed(), Name: name, Flags: ir.Bare | ir.Invariant, Args: args}), result)
}

// fetch is tex and tld4.
func (in *instruction) fetch() {
	in.need("v4")
	form := in.take("base", "level", "grad")
	in.arity(2 + slices.Index([]string{"level", "grad"}, form) + 1)
	in.needType(types{"u32", "s32", "f32"})
	t := in.needType(types{"s32", "f32"})
	at, level := in.texel(in.Operands[1], t), in.constant(0, "f32")
	if t == "s32" {
		at.how |= cpuimage.WholeCoordinates
	}
	if in.Opcode == "tld4" {
		at.how |= cpuimage.Gather + cpuimage.GatheredChannel*int64(strings.Index("rgba", in.need("r", "g", "b", "a")))
	}
	switch form {
	case "level":
		if level = in.source(2, t); t == "s32" {
			level = level.convert(ir.FromS, "f32", ir.Nearest)
		}
	case "grad":
		level = in.slope(at, in.Operands[2]).max(in.slope(at, in.Operands[3]))
	}
	results := in.Operands[0]
	if results.Kind == ptx.Pair { // the second says whether the texel is resident
		in.assign(results.Elements[1], in.constant(1, "pred"))
		results = results.Elements[0]
	}
	if len(results.Elements) != 4 {
		in.refuse()
	}
	for i, pair := range []int64{0, cpuimage.SecondPair} {
		x := at.coordinates
		in.unpack(results.Elements[2*i:][:2], "u32", in.callRuntime("goffload_fetch", "u64", at.object, in.Const(ir.I32, at.how|pair), x[0], x[1], x[2], at.layer, level.raw().Value))
	}
}

func (in *instruction) slope(at texel, gradient ptx.Operand) number {
	args := []*ir.Value{at.object}
	for i := range 3 {
		if args = append(args, in.Const(ir.I32, 0)); i < len(gradient.Elements) && i < int(at.how&3) {
			args[1+i] = in.bits(gradient.Elements[i], "f32").Value
		}
	}
	return in.callRuntime("goffload_slope", "u32", args...).cast("f32")
}

// surface is suld and sust, in bytes.
func (in *instruction) surface() {
	in.arity(2)
	in.need("b")
	in.take("ca", "cg", "cs", "cv", "wb", "wt")
	place, data := in.Operands[1], in.Operands[0]
	if in.Opcode == "sust" {
		place, data = data, place
	}
	t, mode := in.needType(types{"b8", "b16", "b32", "b64"}), in.need("trap", "clamp", "zero")
	elements, at := in.elements(data), in.texel(place, "s32")
	size, x := t.bits()/8, at.coordinates
	address := in.callRuntime("goffload_locate", "u64", at.object, in.Const(ir.I32, int64(size*len(elements))),
		in.Const(ir.I32, int64(strings.Count(mode, "clamp"))), x[0], x[1], in.Do(ir.Add, x[2], at.layer))
	in.If(address.ne(0).Value, func() {
		for i, o := range elements {
			if in.Opcode == "sust" {
				in.Store(0, address.add(i*size).Value, in.value(o, t).Value)
			} else {
				in.assign(o, in.number(in.Load(t.computed(), 0, address.add(i*size).Value), t))
			}
		}
	}, func() {
		if mode != "zero" {
			in.trap(ir.OffSurface, "it accessed a surface beyond its edge")
		}
		for _, o := range elements[:len(elements)*strings.Count(in.Opcode, "suld")] {
			in.assign(o, in.constant(0, t))
		}
	})
}

// measure is txq and suq.
func (in *instruction) measure() {
	in.arity(2)
	in.need("b32")
	what := []string{"width", "height", "depth", "num_mipmap_levels", "array_size"}
	axis := []int64{0, 1, 2, 3, 2}[slices.Index(what, in.need(what...))]
	object, _ := in.address(in.Operands[1], "")
	in.result(in.callRuntime("goffload_extent", "u32", object.Value, in.Const(ir.I32, axis)))
}

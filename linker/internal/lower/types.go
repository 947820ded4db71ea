package lower

import (
	"slices"
	"strconv"
	"strings"
)

// A ptxType is a scalar type as PTX spells it: "pred", or its kind (b, u, s, f
// or bf) and a width.
type ptxType string

type types = []string

var (
	predicate = types{"pred"}
	untyped   = types{"b16", "b32", "b64"}
	unsigned  = types{"u16", "u32", "u64"}
	signed    = types{"s16", "s32", "s64"}
	floats    = types{"f32", "f64"}
	halves    = types{"f16", "bf16"}
	f32       = types{"f32"}
	int32s    = types{"u32", "s32"}
	words     = types{"b32", "b64"}

	integers    = slices.Concat(unsigned, signed)
	longs       = types{"u32", "s32", "u64", "s64"}
	numbers     = slices.Concat(integers, floats)
	values      = slices.Concat(untyped, numbers)
	reals       = slices.Concat(floats, halves)
	shortReals  = slices.Concat(f32, halves)
	convertible = slices.Concat(types{"u8", "s8"}, numbers, halves)
	storable    = slices.Concat(types{"b8", "u8", "s8", "b128"}, values)
)

func (t ptxType) isFloat() bool  { return t[0] == 'f' || t == "bf16" }
func (t ptxType) isHalf() bool   { return t == "f16" || t == "bf16" }
func (t ptxType) isSigned() bool { return t[0] == 's' }

func (t ptxType) bits() int {
	n, _ := strconv.Atoi(strings.TrimLeft(string(t), "busf")) // zero for a predicate
	return n
}

// c returns the name of the type in values.h.
func (t ptxType) c() string {
	if t[0] == 'b' && !t.isFloat() {
		return t.unsigned().c()
	}
	return string(t)
}

func (t ptxType) unsigned() ptxType { return ptxType("u" + strconv.Itoa(t.bits())) }
func (t ptxType) wide() ptxType     { return t[:1] + ptxType(strconv.Itoa(2*t.bits())) }

// mathSuffix turns the name of a libm function into that for this type.
func (t ptxType) mathSuffix() string {
	if t == "f32" {
		return "f"
	}
	return ""
}

// limits returns the range of an integer type as C constants.
func (t ptxType) limits() (low, high string) {
	width := strconv.Itoa(t.bits())
	if t.isSigned() {
		return "(-__INT" + width + "_MAX__ - 1)", "__INT" + width + "_MAX__"
	}
	return "0", "__UINT" + width + "_MAX__"
}

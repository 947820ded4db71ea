package translate

import (
	"math"
	"slices"
	"strconv"

	"goffload/ptx/ir"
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

func (t ptxType) bits() (n int) {
	for _, c := range t {
		if '0' <= c && c <= '9' {
			n = 10*n + int(c-'0')
		}
	}
	return max(n, 1)
}

// stored returns the integer type of its bits.
func (t ptxType) stored() ir.Type { return ir.Integer(t.bits()) }

// computed returns the type in which operations see it. That of a half is a single.
func (t ptxType) computed() ir.Type {
	switch {
	case t == "f64":
		return ir.F64
	case t.isFloat():
		return ir.F32
	}
	return t.stored()
}

func (t ptxType) sized(bits int) ptxType { return t[:1] + ptxType(strconv.Itoa(bits)) }
func (t ptxType) unsigned() ptxType      { return ptxType("u").sized(t.bits()) }
func (t ptxType) wide() ptxType          { return t.sized(2 * t.bits()) }

// limits returns the range of an integer type.
func (t ptxType) limits() (low int64, high uint64) {
	if t.isSigned() {
		return -1 << (t.bits() - 1), 1<<(t.bits()-1) - 1
	}
	return 0, math.MaxUint64 >> (64 - t.bits())
}

package cublas

import (
	"math"
	"sync"

	"goffload/runtime/internal/libc"
)

// A dataType is a cudaDataType.
type dataType int32

const (
	real32         dataType = 0
	real64         dataType = 1
	half           dataType = 2
	signed8        dataType = 3
	complex64Type  dataType = 4
	complex128Type dataType = 5
	signed32       dataType = 10
	bfloat         dataType = 14
	e4m3           dataType = 28
	e5m2           dataType = 29
)

// byLetter has the types that begin the names of routines.
var byLetter = map[byte]dataType{'S': real32, 'D': real64, 'C': complex64Type, 'Z': complex128Type}

func (t dataType) letter() string {
	return map[dataType]string{real32: "s", real64: "d", complex64Type: "c", complex128Type: "z"}[t]
}

// size is zero for a type that the CPU device does not have.
func (t dataType) size() int {
	switch t {
	case signed8, e4m3, e5m2:
		return 1
	case half, bfloat:
		return 2
	case real32, signed32:
		return 4
	case real64, complex64Type:
		return 8
	case complex128Type:
		return 16
	}
	return 0
}

func (t dataType) isReal() bool { return t.size() > 0 && t != complex64Type && t != complex128Type }

// A narrowFloat has fewer bits than a float32.
type narrowFloat struct {
	exponent, fraction int
	largest, nan       uint16 // as bits; one without infinities saturates
	saturates          bool
	values             func() []float32
}

func newNarrowFloat(f narrowFloat) *narrowFloat {
	f.values = sync.OnceValue(func() []float32 {
		count := 1 << (f.exponent + f.fraction)
		values := make([]float32, 2*count)
		for bits := range count {
			exponent, fraction := bits>>f.fraction, bits&(1<<f.fraction-1)
			x := math.Ldexp(float64(fraction+min(exponent, 1)<<f.fraction), max(exponent, 1)-f.bias()-f.fraction)
			if bits > int(f.largest) {
				x = map[bool]float64{true: math.Inf(1), false: math.NaN()}[fraction == 0]
			}
			values[bits], values[count+bits] = float32(x), float32(-x)
		}
		return values
	})
	return &f
}

func (f *narrowFloat) bias() int { return 1<<(f.exponent-1) - 1 }

// encode rounds to the nearest, and ties to even.
func (f *narrowFloat) encode(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>63) << (f.exponent + f.fraction)
	if x != x {
		return f.nan
	}
	exponent := max(min(int(math.Float64bits(x)>>52&0x7ff)-1023, 2*f.bias()+2), 1-f.bias())
	units := math.RoundToEven(min(math.Abs(x)*math.Float64frombits(uint64(1023+f.fraction-exponent)<<52), 1<<20))
	bits, limit := (exponent+f.bias()-1)<<f.fraction+int(units), int(f.largest)
	if !f.saturates {
		limit++
	}
	return sign | uint16(min(bits, limit))
}

var narrowFloats = [...]*narrowFloat{
	half:   newNarrowFloat(narrowFloat{exponent: 5, fraction: 10, largest: 0x7bff, nan: 0x7fff}),
	bfloat: newNarrowFloat(narrowFloat{exponent: 8, fraction: 7, largest: 0x7f7f, nan: 0x7fff}),
	e4m3:   newNarrowFloat(narrowFloat{exponent: 4, fraction: 3, largest: 0x7e, nan: 0x7f, saturates: true}),
	e5m2:   newNarrowFloat(narrowFloat{exponent: 5, fraction: 2, largest: 0x7b, nan: 0x7f, saturates: true}),
}

type float interface{ float32 | float64 }

// A vector is numbers of a real type, which are step elements apart.
type vector struct {
	address uintptr
	t       dataType
	step    int
}

func element[E any](v vector, i, size int) *E { return libc.At[E](v.address + uintptr(i*v.step*size)) }

func widen[E int8 | int32 | float, T float](to []T, v vector) {
	size := v.t.size()
	for i := range to {
		to[i] = T(*element[E](v, i, size))
	}
}

func decode[E uint8 | uint16, T float](to []T, v vector) {
	size, values := v.t.size(), narrowFloats[v.t].values()
	for i := range to {
		to[i] = T(values[*element[E](v, i, size)])
	}
}

func load[T float](to []T, v vector) {
	switch v.t {
	case real32:
		widen[float32](to, v)
	case real64:
		widen[float64](to, v)
	case signed8:
		widen[int8](to, v)
	case signed32:
		widen[int32](to, v)
	case half, bfloat:
		decode[uint16](to, v)
	default:
		decode[uint8](to, v)
	}
}

func store[T float](v vector, from []T) {
	size := v.t.size()
	for i, x := range from {
		switch v.t {
		case real32:
			*element[float32](v, i, size) = float32(x)
		case real64:
			*element[float64](v, i, size) = float64(x)
		case signed8:
			*element[int8](v, i, size) = int8(max(-128, min(127, math.RoundToEven(float64(x)))))
		case signed32:
			*element[int32](v, i, size) = int32(int64(x))
		case half, bfloat:
			*element[uint16](v, i, size) = narrowFloats[v.t].encode(float64(x))
		default:
			*element[uint8](v, i, size) = uint8(narrowFloats[v.t].encode(float64(x)))
		}
	}
}

func (t dataType) load(address uintptr) float64 {
	var x [1]float64
	load(x[:], vector{address, t, 1})
	return x[0]
}

func (t dataType) store(address uintptr, x float64) { store(vector{address, t, 1}, []float64{x}) }

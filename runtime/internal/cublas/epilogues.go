package cublas

import (
	"cmp"
	"math"

	"goffload/runtime/internal/libc"
)

// The bits of a cublasLtEpilogue_t.
const (
	plain = 1 << iota
	relu
	addsBias
	reluGradient
	biasGradient
	gelu
	geluGradient
	hasAux
	gradientOfA
	gradientOfB
)

// The values of a cublasLtPointerMode_t, after the two of cuBLAS.
const (
	bothVectors = iota + 2
	alphaVector
	alphaVectorAndBeta
)

// An epilogue is all that cuBLASLt does beyond a product.
type epilogue struct {
	matmulDescriptor
	alphas, betas uintptr // if they are vectors
}

// A finisher applies one to a member of the batch.
type finisher[T float] struct {
	*product
	member                  int
	bias                    vector
	biases, saved           []T
	rowAlphas, rowBetas     []T
	largest, largestInSaved T
}

// factor returns the float32 at an address, or one for null.
func factor[T float](address uintptr) T {
	if address == 0 {
		return 1
	}
	return T(*libc.At[float32](address))
}

// biasType is that of the result, unless that is very narrow.
func (p *product) biasType() dataType {
	switch {
	case p.BiasType >= 0:
		return p.BiasType
	case p.d.t == signed8:
		return p.alpha.t
	case p.a.t >= e4m3 && p.d.t != half:
		return bfloat
	}
	return p.d.t
}

func newFinisher[T float](p *product, member int) *finisher[T] {
	m, t := p.d.rows, p.biasType()
	f := &finisher[T]{product: p, member: member, biases: make([]T, m), saved: make([]T, m)}
	if f.bias = (vector{p.Bias + uintptr(member*p.BiasStride*t.size()), t, 1}); p.Epilogue&addsBias != 0 {
		load(f.biases, f.bias)
	}
	for address, to := range map[*uintptr]*[]T{&p.alphas: &f.rowAlphas, &p.betas: &f.rowBetas} {
		if *address != 0 {
			*to = make([]T, m)
			load(*to, vector{*address + uintptr(member*p.AlphaStride*p.ScaleType.size()), p.ScaleType, 1})
		}
	}
	return f
}

func (f *finisher[T]) scale(alpha, beta T) (_, _ T) {
	return alpha * factor[T](f.ScaleA) * factor[T](f.ScaleB), beta * factor[T](f.ScaleC)
}

func (f *finisher[T]) scaleRows(column, old []T) {
	for i, alpha := range f.rowAlphas {
		column[i] *= alpha
	}
	for i, beta := range f.rowBetas {
		old[i] *= beta
	}
}

// geluOf is the approximation by tanh, and its derivative.
func geluOf(x float64) (y, slope float64) {
	const cubic = 0.044715
	root := math.Sqrt(2 / math.Pi)
	t := math.Tanh(root * (x + cubic*x*x*x))
	return x * (1 + t) / 2, (1+t)/2 + x*(1-t*t)*root*(1+3*cubic*x*x)/2
}

func (f *finisher[T]) apply(column []T, j int) {
	kind, start := f.Epilogue, f.member*f.AuxStride+j*f.AuxLeading
	auxType := f.AuxType
	if auxType < 0 {
		auxType = f.d.t
	}
	aux, mask := vector{f.Aux + uintptr(start*auxType.size()), auxType, 1}, func(i int) (*uint8, uint8) {
		return libc.At[uint8](f.Aux + uintptr(start+i)/8), 1 << ((start + i) % 8)
	}
	if kind&geluGradient != 0 {
		load(f.saved, aux)
	}
	scaleAux, scaleD := factor[T](f.ScaleAux), factor[T](f.ScaleD)
	for i, x := range column {
		if kind&addsBias != 0 {
			x += f.biases[i]
		}
		switch {
		case kind&relu != 0:
			if kind&hasAux != 0 {
				bits, bit := mask(i)
				if *bits &^= bit; x > 0 {
					*bits |= bit
				}
			}
			x = max(x, 0)
		case kind&reluGradient != 0:
			if bits, bit := mask(i); *bits&bit == 0 {
				x = 0
			}
		case kind&gelu != 0:
			y, _ := geluOf(float64(x))
			f.saved[i], f.largestInSaved, x = x*scaleAux, max(f.largestInSaved, x, -x), T(y)
		case kind&geluGradient != 0:
			_, slope := geluOf(float64(f.saved[i]))
			x *= T(slope)
		}
		if kind&biasGradient != 0 {
			f.biases[i] += x
		}
		column[i], f.largest = x*scaleD, max(f.largest, x, -x)
	}
	if kind&(gelu|hasAux) == gelu|hasAux {
		store(aux, f.saved)
	}
}

// end stores what has been gathered over all columns.
func (f *finisher[T]) end() {
	if summed := f.Epilogue & (gradientOfA | gradientOfB); summed != 0 {
		m := f.a.member(f.member)
		if summed == gradientOfB {
			m = f.b.member(f.member).transposed()
		}
		column := make([]T, m.rows)
		f.biases = make([]T, m.rows)
		for k := range m.columns {
			load(column, m.column(k))
			for i, x := range column {
				f.biases[i] += x
			}
		}
	}
	if f.Epilogue&(biasGradient|gradientOfA|gradientOfB) != 0 {
		store(f.bias, f.biases)
	}
	for address, largest := range map[*uintptr]T{&f.LargestD: f.largest, &f.LargestAux: f.largestInSaved} {
		if *address != 0 {
			if f.member > 0 {
				largest = max(largest, factor[T](*address))
			}
			real32.store(*address, float64(largest))
		}
	}
}

// check is for a product that is about to run, whose pointers all have to be there.
func (e *epilogue) check(rows int) error {
	needsBias, needsAux := e.Epilogue&(addsBias|biasGradient|gradientOfA|gradientOfB) != 0, e.Epilogue&hasAux != 0
	return cmp.Or(require(!needsBias || e.Bias != 0), require(!needsAux || e.Aux != 0 && e.AuxLeading >= rows))
}

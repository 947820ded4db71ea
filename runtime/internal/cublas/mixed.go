package cublas

import (
	"cmp"
	"math"

	"goffload/runtime/internal/abi"
)

// The routines of level 1 that take any real type. They compute in float64.

func newVector(n int, address uintptr, t dataType, step int) vector {
	if step < 0 { // it then begins at its far end
		address += uintptr((1 - n) * step * t.size())
	}
	return vector{address, t, step}
}

// inPieces visits the numbers of two vectors, some at a time, and gives what is to be stored to the visitor too.
func inPieces(n int, x, y vector, visit func(xs, ys []float64, to vector)) {
	var xs, ys [1024]float64
	for ; n > 0; n -= len(xs) {
		count := min(n, len(xs))
		load(xs[:count], x)
		load(ys[:count], y)
		visit(xs[:count], ys[:count], y)
		x.address, y.address = x.address+uintptr(count*x.step*x.t.size()), y.address+uintptr(count*y.step*y.t.size())
	}
}

func areReal(types ...dataType) error {
	for _, t := range types {
		if !t.isReal() {
			return unsupportedTypes(types...)
		}
	}
	return nil
}

// update sets y to a function of the two vectors and alpha.
func (h *handle) update(n int, alpha scalar, x, y vector, f func(alpha, x, y float64) float64) error {
	if err := cmp.Or(areReal(alpha.t, x.t, y.t), require(alpha.pointer != nil)); err != nil {
		return err
	}
	return h.submit(false, func() {
		a := alpha.value()
		inPieces(n, x, y, func(xs, ys []float64, to vector) {
			for i := range ys {
				ys[i] = f(a, xs[i], ys[i])
			}
			store(to, ys)
		})
	})
}

// reduce stores a function of the sum of the products of two vectors.
func (h *handle) reduce(n int, x, y, result vector, f func(float64) float64) error {
	if err := cmp.Or(areReal(x.t, y.t, result.t), require(result.address != 0)); err != nil {
		return err
	}
	return h.submit(true, func() {
		var sum float64
		inPieces(n, x, y, func(xs, ys []float64, _ vector) {
			for i := range ys {
				sum += xs[i] * ys[i]
			}
		})
		result.t.store(result.address, f(sum))
	})
}

func mixedCalls() abi.Calls {
	return abi.Calls{
		"cublasAxpyEx": func(h *handle, n int, alpha uintptr, t dataType, x uintptr, xt dataType, xStep int, y uintptr, yt dataType, yStep int, _ dataType) error {
			return h.update(n, h.scalar(alpha, t), newVector(n, x, xt, xStep), newVector(n, y, yt, yStep), func(a, x, y float64) float64 { return a*x + y })
		},
		"cublasScalEx": func(h *handle, n int, alpha uintptr, t dataType, x uintptr, xt dataType, step int, _ dataType) error {
			return h.update(n*min(max(step, 0), 1), h.scalar(alpha, t), vector{x, xt, step}, vector{x, xt, step}, func(a, x, _ float64) float64 { return a * x })
		},
		"cublasDotEx cublasDotcEx": func(h *handle, n int, x uintptr, xt dataType, xStep int, y uintptr, yt dataType, yStep int, out uintptr, t, _ dataType) error {
			return h.reduce(n, newVector(n, x, xt, xStep), newVector(n, y, yt, yStep), vector{out, t, 1}, func(sum float64) float64 { return sum })
		},
		"cublasNrm2Ex": func(h *handle, n int, x uintptr, xt dataType, step int, out uintptr, t, _ dataType) error {
			return h.reduce(n*min(max(step, 0), 1), vector{x, xt, step}, vector{x, xt, step}, vector{out, t, 1}, math.Sqrt)
		},
	}
}

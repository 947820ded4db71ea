package cublas

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/libc"
)

// A product is D = alpha A B + beta C for a batch of matrices of any real types, and perhaps an epilogue.
// It is computed in float32, or in float64 for that type and for integers.
type product struct {
	a, b, c, d  matrix
	alpha, beta scalar
	count       int
	*epilogue
}

// scalarTypes has that of alpha and beta for each cublasComputeType_t. C programs pass a data type in its place.
var scalarTypes = map[int32]dataType{
	64: half, 65: half, 68: real32, 69: real32, 74: real32, 75: real32, 77: real32, 78: real32, 70: real64, 71: real64, 72: signed32, 73: signed32,
	int32(half): half, int32(real32): real32, int32(real64): real64, int32(signed32): signed32,
}

// An operand is a matrix as a call describes it.
type operand struct {
	batch
	t       dataType
	leading int
}

func strided(address uintptr, t dataType, leading, stride int) operand {
	return operand{batch{address: address, stride: stride}, t, leading}
}

func listed(address uintptr, t dataType, leading int) operand {
	return operand{batch{address: address, indirect: true}, t, leading}
}

func productCalls() abi.Calls {
	const inHalves, inFloats = 64, 68
	return abi.Calls{
		"cublasGemmEx": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, at dataType, lda int, b uintptr, bt dataType, ldb int,
			beta, c uintptr, ct dataType, ldc int, compute, _ int32,
		) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, strided(a, at, lda, 0), strided(b, bt, ldb, 0), strided(c, ct, ldc, 0), 1, compute)
		},
		"cublasSgemmEx": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, at dataType, lda int, b uintptr, bt dataType, ldb int,
			beta, c uintptr, ct dataType, ldc int,
		) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, strided(a, at, lda, 0), strided(b, bt, ldb, 0), strided(c, ct, ldc, 0), 1, inFloats)
		},
		"cublasGemmBatchedEx": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, at dataType, lda int, b uintptr, bt dataType, ldb int,
			beta, c uintptr, ct dataType, ldc, count int, compute, _ int32,
		) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, listed(a, at, lda), listed(b, bt, ldb), listed(c, ct, ldc), count, compute)
		},
		"cublasGemmStridedBatchedEx": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, at dataType, lda, sa int, b uintptr, bt dataType, ldb, sb int,
			beta, c uintptr, ct dataType, ldc, sc, count int, compute, _ int32,
		) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, strided(a, at, lda, sa), strided(b, bt, ldb, sb), strided(c, ct, ldc, sc), count, compute)
		},
		"cublasHgemm": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, lda int, b uintptr, ldb int, beta, c uintptr, ldc int) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, strided(a, half, lda, 0), strided(b, half, ldb, 0), strided(c, half, ldc, 0), 1, inHalves)
		},
		"cublasHgemmBatched": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, lda int, b uintptr, ldb int, beta, c uintptr, ldc, count int) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, listed(a, half, lda), listed(b, half, ldb), listed(c, half, ldc), count, inHalves)
		},
		"cublasHgemmStridedBatched": func(h *handle, ta, tb, m, n, k int, alpha, a uintptr, lda, sa int, b uintptr, ldb, sb int, beta, c uintptr, ldc, sc, count int) error {
			return h.multiply(ta, tb, m, n, k, alpha, beta, strided(a, half, lda, sa), strided(b, half, ldb, sb), strided(c, half, ldc, sc), count, inHalves)
		},
	}
}

func (h *handle) multiply(ta, tb, m, n, k int, alpha, beta uintptr, a, b, c operand, count int, compute int32) error {
	t, known := scalarTypes[compute]
	p := &product{alpha: h.scalar(alpha, t), beta: h.scalar(beta, t), count: count}
	var errA, errB, errC error
	p.a, errA = columnMajor(a.batch, a.t, ta, m, k, a.leading)
	p.b, errB = columnMajor(b.batch, b.t, tb, k, n, b.leading)
	p.c, errC = columnMajor(c.batch, c.t, 0, m, n, c.leading)
	if p.d = p.c; a.t != b.t {
		return notSupported
	}
	if err := cmp.Or(errA, errB, errC, require(known)); err != nil {
		return err
	}
	return p.submit(h)
}

// vectorProductCalls are the batches of gemv whose matrices have 16 bits.
func vectorProductCalls() abi.Calls {
	calls := abi.Calls{}
	for letters, types := range map[string][2]dataType{"HSH": {half, half}, "HSS": {half, real32}, "TST": {bfloat, bfloat}, "TSS": {bfloat, real32}} {
		in, out := types[0], types[1]
		calls["cublas"+letters+"gemvBatched"] = func(h *handle, ta, m, n int, alpha, a uintptr, lda int, x uintptr, incx int,
			beta, y uintptr, incy, count int,
		) error {
			return h.multiplyVectors(ta, m, n, alpha, beta, listed(a, in, lda), listed(x, in, incx), listed(y, out, incy), count)
		}
		calls["cublas"+letters+"gemvStridedBatched"] = func(h *handle, ta, m, n int, alpha, a uintptr, lda, sa int, x uintptr, incx, sx int,
			beta, y uintptr, incy, sy, count int,
		) error {
			return h.multiplyVectors(ta, m, n, alpha, beta, strided(a, in, lda, sa), strided(x, in, incx, sx), strided(y, out, incy, sy), count)
		}
	}
	return calls
}

func (h *handle) multiplyVectors(ta, m, n int, alpha, beta uintptr, a, x, y operand, count int) error {
	if ta != 0 {
		m, n = n, m
	}
	left, err := columnMajor(a.batch, a.t, ta, m, n, a.leading)
	err = cmp.Or(err, require(x.leading != 0 && y.leading != 0 && count >= 0))
	if err != nil || n == 0 { // unlike gemm, it then leaves y alone
		return err
	}
	p := &product{a: left, b: asColumn(x, n), c: asColumn(y, m), d: asColumn(y, m), count: count}
	p.alpha, p.beta = h.scalar(alpha, real32), h.scalar(beta, real32)
	return p.submit(h)
}

func (p *product) check() error {
	for _, m := range []matrix{p.a, p.b, p.c, p.d} {
		if !m.t.isReal() {
			return unsupportedTypes(p.a.t, p.b.t, p.c.t, p.d.t)
		}
		if err := fitsInt32(m.rows, m.columns, m.rowStep, m.columnStep); err != nil {
			return err
		}
	}
	if (p.a.t == real64) != (p.alpha.t == real64) || (p.d.t == real64) != (p.alpha.t == real64) {
		return notSupported
	}
	return require(p.count >= 0 && p.a.rows == p.d.rows && p.b.columns == p.d.columns && p.a.columns == p.b.rows && p.c.rows == p.d.rows && p.c.columns == p.d.columns)
}

func (p *product) submit(h *handle) error {
	run, name := multiplyAs[float32], "sgemm"
	if p.a.t == real64 || p.a.t == signed8 {
		run, name = multiplyAs[float64], "dgemm"
	}
	gemm, err := find(name)
	if err = cmp.Or(err, p.check(), require(p.alpha.pointer != nil && p.beta.pointer != nil)); err != nil || p.d.rows*p.d.columns == 0 {
		return err
	}
	return h.submit(false, func() { run(p, gemm) })
}

func multiplyAs[T float](p *product, gemm fortran) {
	var scratch [3]*buffer
	for i := range scratch {
		scratch[i] = buffers.Get().(*buffer)
		defer buffers.Put(scratch[i])
	}
	m, n := p.d.rows, p.d.columns
	factors := []T{T(p.alpha.value()), T(p.beta.value()), 1, 0}
	for i := range p.count {
		a, b, c, d := p.a.member(i), p.b.member(i), p.c.member(i), p.d.member(i)
		ta, addressA, lda := forBLAS[T](a, scratch[0])
		tb, addressB, ldb := forBLAS[T](b, scratch[1])
		multiply := func(factors []T, to any, leading int) {
			gemm.call(ta, tb, m, n, a.columns, unsafe.Pointer(&factors[0]), addressA, lda, addressB, ldb, unsafe.Pointer(&factors[1]), to, leading)
		}
		if p.epilogue == nil && c == d && d.t == typeOf[T]() && d.rowStep == 1 && d.columnStep >= m {
			multiply(factors, d.address, d.columnStep)
			continue
		}
		sums := reserve[T](scratch[2], m*n)
		if factors[0] != 0 || p.epilogue != nil {
			multiply(factors[2:], unsafe.Pointer(&sums[0]), m)
		} else { // A and B may then hold anything
			clear(sums)
		}
		finish(p, i, sums, factors[0], factors[1])
	}
}

// finish turns A B into D, a column at a time.
func finish[T float](p *product, member int, sums []T, alpha, beta T) {
	c, d, m := p.c.member(member), p.d.member(member), p.d.rows
	var e *finisher[T]
	if p.epilogue != nil {
		e = newFinisher[T](p, member)
		alpha, beta = e.scale(alpha, beta)
		defer e.end()
	}
	old := make([]T, m)
	for j := range d.columns {
		column := sums[j*m:][:m]
		if beta != 0 {
			load(old, c.column(j))
		}
		if e != nil {
			e.scaleRows(column, old)
		}
		for i := range column {
			column[i] = alpha*column[i] + beta*old[i]
		}
		if e != nil {
			e.apply(column, j)
		}
		store(d.column(j), column)
	}
}

func copyColumns(to, from matrix) {
	for j := range to.columns {
		if to.address != from.address {
			libc.Copy(to.column(j).address, from.column(j).address, uint64(to.rows*to.t.size()))
		}
	}
}

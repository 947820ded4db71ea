package cublas

import (
	"cmp"
	"strings"
	"unsafe"

	"goffload/runtime/internal/libc"
)

// A typed is the functions for one real type that BLAS lacks, or has in another form.
type typed struct{ dataType }

// extension returns one of those, or nil.
func extension(name string) any {
	rest, ok := strings.CutPrefix(name, "cublas")
	if rest = strings.TrimPrefix(rest, "Xt"); !ok || rest == "" || rest[0] != 'S' && rest[0] != 'D' || name == "cublas"+rest[:1]+"trmm" {
		return nil
	}
	t := typed{byLetter[rest[0]]}
	return map[string]any{
		"geam": t.geam, "dgmm": t.dgmm, "trmm": t.trmm, "trmm_v2": t.trmm, "syrkx": t.syrkx,
		"getrfBatched": t.factor, "getrsBatched": t.solve, "getriBatched": t.invertFactors, "matinvBatched": t.invert,
	}[rest[1:]]
}

func (t typed) matrix(address uintptr, operation, rows, columns, leading int, err *error) matrix {
	m, errLayout := columnMajor(batch{address: address}, t.dataType, operation, rows, columns, leading)
	*err = cmp.Or(*err, errLayout, fitsInt32(rows, columns, leading))
	return m
}

// A term is a matrix times a scalar.
type term struct {
	factor scalar
	matrix
}

// sum does not read a term whose factor is zero.
func (h *handle) sum(result matrix, count int, terms ...term) (err error) {
	for _, t := range terms {
		err = cmp.Or(err, areReal(t.t, t.factor.t, result.t), require(t.factor.pointer != nil && t.rows == result.rows && t.columns == result.columns))
	}
	if err != nil {
		return err
	}
	return h.submit(false, func() {
		total, column := make([]float64, result.rows), make([]float64, result.rows)
		for member := range count {
			for j := range result.columns {
				clear(total)
				for _, t := range terms {
					if factor := t.factor.value(); factor != 0 {
						load(column, t.member(member).column(j))
						for i, x := range column {
							total[i] += factor * x
						}
					}
				}
				store(result.member(member).column(j), total)
			}
		}
	})
}

func (t typed) geam(h *handle, ta, tb, m, n int, alpha, a uintptr, lda int, beta, b uintptr, ldb int, c uintptr, ldc int) (err error) {
	result := t.matrix(c, 0, m, n, ldc, &err)
	first, second := term{h.scalar(alpha, t.dataType), t.matrix(a, ta, m, n, lda, &err)}, term{h.scalar(beta, t.dataType), t.matrix(b, tb, m, n, ldb, &err)}
	if err = cmp.Or(err, require((a != c || ta == 0 && lda == ldc) && (b != c || tb == 0 && ldb == ldc))); err != nil {
		return err
	}
	return h.sum(result, 1, first, second)
}

func (t typed) dgmm(h *handle, side, m, n int, a uintptr, lda int, x uintptr, step int, c uintptr, ldc int) (err error) {
	from, to := t.matrix(a, 0, m, n, lda, &err), t.matrix(c, 0, m, n, ldc, &err)
	if err = cmp.Or(err, require(side == 0 || side == 1)); err != nil {
		return err
	}
	return h.submit(false, func() {
		diagonal, column := make([]float64, either(side, m, n)), make([]float64, m)
		load(diagonal, newVector(len(diagonal), x, t.dataType, step))
		for j := range n {
			load(column, from.column(j))
			for i := range column {
				column[i] *= diagonal[either(side, i, j)]
			}
			store(to.column(j), column)
		}
	})
}

// trmm has a result of its own, unlike BLAS's.
func (t typed) trmm(h *handle, side, triangle, operation, diagonal uint32, m, n int, alpha, a uintptr, lda int, b uintptr, ldb int, c uintptr, ldc int) error {
	trmm, err := find(t.letter() + "trmm")
	order, factor := either(int(side), m, n), h.scalar(alpha, t.dataType)
	t.matrix(a, 0, order, order, lda, &err)
	from, to := t.matrix(b, 0, m, n, ldb, &err), t.matrix(c, 0, m, n, ldc, &err)
	if err = cmp.Or(err, require(max(side, triangle, diagonal) <= 1 && operation <= 2 && alpha != 0)); err != nil {
		return err
	}
	return h.submit(false, func() {
		copyColumns(to, from)
		trmm.call(letters['s'][side], letters['u'][triangle], letters['t'][operation], letters['d'][diagonal], m, n, factor.pointer, a, lda, c, ldc)
	})
}

// syrkx is one triangle of a product, which it makes a column at a time.
func (t typed) syrkx(h *handle, triangle, operation, n, k int, alpha, a uintptr, lda int, b uintptr, ldb int, beta, c uintptr, ldc int) error {
	gemm, err := find(t.letter() + "gemm")
	left, right, to := t.matrix(a, operation, n, k, lda, &err), t.matrix(b, operation, n, k, ldb, &err), t.matrix(c, 0, n, n, ldc, &err)
	factors := [2]scalar{h.scalar(alpha, t.dataType), h.scalar(beta, t.dataType)}
	if err = cmp.Or(err, require((triangle == 0 || triangle == 1) && alpha != 0 && beta != 0)); err != nil {
		return err
	}
	return h.submit(false, func() {
		for j := range n {
			first, count := either(triangle, j, 0), either(triangle, n-j, j+1)
			gemm.call("NT"[min(operation, 1)], "TN"[min(operation, 1)], count, 1, k, factors[0].pointer, left.transposed().column(first).address, lda,
				right.transposed().column(j).address, ldb, factors[1].pointer, to.column(j).address+uintptr(first*t.size()), ldc)
		}
	})
}

// eachSquare gives some work for each of a list of matrices, with a routine of LAPACK's.
func (t typed) eachSquare(h *handle, routine string, n, leading, count int, work func(f fortran, i int)) error {
	f, err := find(t.letter() + routine)
	if t.matrix(0, 0, n, n, leading, &err); cmp.Or(err, require(count >= 0)) != nil {
		return cmp.Or[error](err, invalidValue)
	}
	return h.submit(false, func() {
		for i := range count {
			work(f, i)
		}
	})
}

func member(list uintptr, i int) uintptr { return batch{address: list, indirect: true}.at(i) }

// pivotsOf returns those of a member, or with none, pivots that leave the rows as they are.
func pivotsOf(pivots uintptr, n, i int) any {
	if pivots != 0 {
		return pivots + uintptr(4*n*i)
	}
	own := make([]int32, n+1)
	for row := range own {
		own[row] = int32(row + 1)
	}
	return unsafe.Pointer(&own[0])
}

func (t typed) factor(h *handle, n int, list uintptr, leading int, pivots, infos uintptr, count int) error {
	return t.eachSquare(h, "getrf", n, leading, count, func(getrf fortran, i int) {
		var info int32
		if pivots != 0 {
			getrf.call(n, n, member(list, i), leading, pivotsOf(pivots, n, i), unsafe.Pointer(&info))
		} else {
			info = factorInOrder(t.matrix(member(list, i), 0, n, n, leading, new(error)))
		}
		if infos != 0 {
			libc.Slice[int32](infos, i+1)[i] = info
		}
	})
}

// factorInOrder is getrf without pivoting.
func factorInOrder(m matrix) (info int32) {
	n := m.rows
	a := make([]float64, n*n)
	for j := range n {
		column := a[j*n:][:n]
		load(column, m.column(j))
		for k := range j {
			for i := k + 1; i < n; i++ {
				column[i] -= a[k*n+i] * column[k]
			}
		}
		for i := j + 1; i < n && column[j] != 0; i++ {
			column[i] /= column[j]
		}
		if store(m.column(j), column); column[j] == 0 && info == 0 {
			info = int32(j + 1)
		}
	}
	return info
}

func (t typed) solve(h *handle, operation uint32, n, columns int, factors uintptr, lda int, pivots, list uintptr, ldb int, info *int32, count int) (err error) {
	if t.matrix(0, 0, n, columns, ldb, &err); err != nil || operation > 2 {
		*info = -1
		return invalidValue
	}
	*info = 0
	return t.eachSquare(h, "getrs", n, lda, count, func(getrs fortran, i int) {
		getrs.call(letters['t'][operation], n, columns, member(factors, i), lda, pivotsOf(pivots, n, i), member(list, i), ldb, unsafe.Pointer(new(int32)))
	})
}

// inverses takes matrices that have been factored, or else a function that does that.
func (t typed) inverses(h *handle, n int, from uintptr, lda int, pivots, to uintptr, ldc int, infos uintptr, count int, getrf fortran) (err error) {
	if t.matrix(0, 0, n, n, ldc, &err); err != nil || infos == 0 {
		return invalidValue
	}
	return t.eachSquare(h, "getri", n, lda, count, func(getri fortran, i int) {
		rows, info := pivotsOf(pivots, n, i), infos+uintptr(4*i)
		copyColumns(t.matrix(member(to, i), 0, n, n, ldc, new(error)), t.matrix(member(from, i), 0, n, n, lda, new(error)))
		if getrf != 0 {
			getrf.call(n, n, member(to, i), ldc, rows, info)
		}
		getri.call(n, member(to, i), ldc, rows, unsafe.Pointer(&make([]float64, n+1)[0]), n+1, info)
	})
}

func (t typed) invertFactors(h *handle, n int, from uintptr, lda int, pivots, to uintptr, ldc int, infos uintptr, count int) error {
	return t.inverses(h, n, from, lda, pivots, to, ldc, infos, count, 0)
}

func (t typed) invert(h *handle, n int, from uintptr, lda int, to uintptr, ldc int, infos uintptr, count int) error {
	getrf, err := find(t.letter() + "getrf")
	if err != nil {
		return err
	}
	return t.inverses(h, n, from, lda, 0, to, ldc, infos, count, getrf)
}

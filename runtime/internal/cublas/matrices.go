package cublas

import (
	"sync"
	"unsafe"
)

// A matrix is a batch of them, whose steps are in elements.
type matrix struct {
	batch
	t                   dataType
	rows, columns       int
	rowStep, columnStep int
}

// columnMajor returns the matrix that an operation makes of one as cuBLAS stores it, given the size of the result.
func columnMajor(b batch, t dataType, operation, rows, columns, leading int) (matrix, error) {
	m := matrix{b, t, rows, columns, 1, leading}
	if m.stride *= t.size(); operation != 0 {
		m.rowStep, m.columnStep = leading, 1
	}
	return m, require(operation >= 0 && operation <= 2 && min(rows, columns) >= 0 && leading >= max(either(operation, rows, columns), 1))
}

func (m matrix) transposed() matrix {
	m.rows, m.columns, m.rowStep, m.columnStep = m.columns, m.rows, m.columnStep, m.rowStep
	return m
}

// asColumn takes an operand whose leading dimension is a vector's increment. If that is negative, the vector begins at its end.
func asColumn(o operand, length int) matrix {
	o.stride *= o.t.size()
	return matrix{o.batch, o.t, length, 1, o.leading, length}
}

// member returns one of the batch.
func (m matrix) member(i int) matrix {
	m.batch = batch{address: m.at(i)}
	if m.rowStep < 0 {
		m.address += uintptr((1 - m.rows) * m.rowStep * m.t.size())
	}
	return m
}

func (m matrix) column(j int) vector {
	return vector{m.address + uintptr(j*m.columnStep*m.t.size()), m.t, m.rowStep}
}

// A buffer is scratch memory, aligned for any type.
type buffer struct{ words []uint64 }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func reserve[T float](b *buffer, count int) []T {
	if words := count*int(unsafe.Sizeof(T(0)))/8 + 1; len(b.words) < words {
		b.words = make([]uint64, words)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b.words[0])), count)
}

func typeOf[T float]() dataType { return dataType(unsafe.Sizeof(T(0)) / 8) }

// forBLAS returns how to pass a matrix as one of T, which it is first converted to if need be.
func forBLAS[T float](m matrix, b *buffer) (operation byte, address any, leading int) {
	operation = 'N'
	if m.rowStep != 1 || m.columnStep < m.rows {
		operation, m = 'T', m.transposed()
	}
	if m.t == typeOf[T]() {
		return operation, m.address, max(m.columnStep, m.rows, 1)
	}
	converted := reserve[T](b, m.rows*m.columns)
	for j := range m.columns {
		load(converted[j*m.rows:][:m.rows], m.column(j))
	}
	return operation, unsafe.Pointer(&b.words[0]), max(m.rows, 1)
}

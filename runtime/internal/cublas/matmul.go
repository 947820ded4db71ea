package cublas

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
)

// heuristic is a cublasLtMatmulHeuristicResult_t.
type heuristic struct {
	_     [8]uint64 // the algorithm, of which there is one
	_     uint64    // the size of its workspace
	_     status
	waves float32
	_     [4]int32
}

func matmulCalls() abi.Calls {
	return abi.Calls{
		"cublasLtMatmul": matmul,
		"cublasLtMatmulAlgoGetHeuristic": func(_ *handle, d *matmulDescriptor, a, b, c, out *layout, _ uintptr, wanted int32, result *heuristic, count *int32) error {
			*count = 0
			if err := cmp.Or(require(wanted > 0), checkAlgorithm(d, a, b, c, out, result)); err != nil {
				return err
			}
			return give(count, 1)
		},
		"cublasLtMatmulAlgoCheck": func(_ *handle, d *matmulDescriptor, a, b, c, out *layout, _ uintptr, result *heuristic) error {
			return checkAlgorithm(d, a, b, c, out, result)
		},
		"cublasLtMatmulAlgoGetIds": func(_ *handle, _, _, _, _, _, _, wanted int32, ids, count *int32) error {
			*ids, *count = 0, 1
			return require(wanted > 0)
		},
		"cublasLtMatmulAlgoInit": func(_ *handle, _, _, _, _, _, _, id int32, out *[8]uint64) error {
			return cmp.Or(require(id == 0), give(out, [8]uint64{}))
		},
		"cublasLtMatrixTransform": transform,
	}
}

// matrix returns what an operation makes of one in this layout.
func (l *layout) matrix(address uintptr, operation int32) (m matrix, err error) {
	const byRows, listed = 1, 1
	b := batch{address, l.Stride, l.BatchMode == listed}
	switch l.Order {
	case 0:
		m, err = columnMajor(b, l.Type, 0, l.Rows, l.Columns, l.Leading)
	case byRows:
		m, err = columnMajor(b, l.Type, 1, l.Rows, l.Columns, l.Leading)
	default:
		return m, cu.Missing("cuBLASLt's tiled orders")
	}
	if operation != 0 {
		m = m.transposed()
	}
	return m, err
}

// describe returns a product that has no scalars yet.
func (d *matmulDescriptor) describe(layouts [4]*layout, addresses [4]uintptr) (p *product, err error) {
	if d.ScaleModeA != 0 || d.ScaleModeB != 0 {
		return nil, cu.Missing("cuBLASLt's scales for blocks")
	}
	p = &product{count: int(layouts[3].Count), alpha: scalar{t: d.ScaleType}}
	for i, m := range []*matrix{&p.a, &p.b, &p.c, &p.d} {
		var errLayout error
		*m, errLayout = layouts[i].matrix(addresses[i], []int32{d.TransposesA, d.TransposesB, d.TransposesC, 0}[i])
		if err = cmp.Or(err, errLayout, require(layouts[i].Count == layouts[3].Count || layouts[i].Count == 1)); layouts[i].Count == 1 {
			m.stride = 0
		}
	}
	if !d.ScaleType.isReal() {
		return nil, unsupportedTypes(d.ScaleType)
	}
	return p, cmp.Or(err, p.check())
}

func checkAlgorithm(d *matmulDescriptor, a, b, c, out *layout, result *heuristic) error {
	_, err := d.describe([4]*layout{a, b, c, out}, [4]uintptr{})
	*result = heuristic{waves: 1}
	return err
}

// onStream returns the handle for one call of cuBLASLt, which works on the thread's device.
func onStream(s cu.Stream) (*handle, error) {
	d, err := currentDevice()
	return &handle{device: d, stream: s}, err
}

func matmul(_ *handle, d *matmulDescriptor, alpha, a uintptr, layoutA *layout, b uintptr, layoutB *layout,
	beta, c uintptr, layoutC cu.Optional[layout], out uintptr, layoutOut *layout, _, _, _ uintptr, s cu.Stream,
) error {
	p, err := d.describe([4]*layout{layoutA, layoutB, cmp.Or(layoutC.Pointer, layoutOut), layoutOut}, [4]uintptr{a, b, c, out})
	h, errDevice := onStream(s)
	if err = cmp.Or(err, errDevice); err != nil {
		return err
	}
	e := &epilogue{matmulDescriptor: *d}
	p.alpha, p.beta = newScalar(alpha, d.ScaleType, 1, d.PointerMode > 0), newScalar(beta, d.ScaleType, 1, d.PointerMode > 0 && d.PointerMode != alphaVectorAndBeta)
	constant := func(x float32) scalar { return scalar{unsafe.Pointer(&x), real32} }
	if d.ScaleType == real64 {
		constant = func(x float32) scalar { return scalar{unsafe.Pointer(new(float64(x))), real64} }
	}
	if d.PointerMode >= bothVectors {
		e.alphas, p.alpha = alpha, constant(1)
	}
	switch {
	case d.PointerMode == bothVectors:
		e.betas, p.beta = beta, constant(1)
	case d.PointerMode == alphaVector || c == 0:
		p.beta = constant(0)
	}
	if d.Epilogue != plain || e.alphas|d.ScaleA|d.ScaleB|d.ScaleC|d.ScaleD|d.LargestD != 0 {
		p.epilogue = e
	}
	if err := cmp.Or(e.check(p.d.rows), require(a != 0 && b != 0 && out != 0)); err != nil {
		return err
	}
	return p.submit(h)
}

func transform(_ *handle, d *transformDescriptor, alpha, a uintptr, layoutA cu.Optional[layout], beta, b uintptr, layoutB cu.Optional[layout],
	out uintptr, layoutOut *layout, s cu.Stream,
) error {
	h, err := onStream(s)
	result, errOut := layoutOut.matrix(out, 0)
	var terms []term
	for _, t := range []struct {
		factor, address uintptr
		*layout
		operation int32
	}{{alpha, a, layoutA.Pointer, d.TransposesA}, {beta, b, layoutB.Pointer, d.TransposesB}} {
		if t.address != 0 && t.layout != nil && t.factor != 0 {
			m, errTerm := t.matrix(t.address, t.operation)
			terms, err = append(terms, term{newScalar(t.factor, d.ScaleType, 1, d.PointerMode != 0), m}), cmp.Or(err, errTerm)
		}
	}
	if err = cmp.Or(err, errOut); err != nil {
		return err
	}
	return h.sum(result, int(layoutOut.Count), terms...)
}

package cublas

import (
	"reflect"
	"strconv"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// cuBLASLt's descriptors may be in the program's memory, so each fits the header's opaque structure.
// A tag gives the number of the attribute that a field is.

type matmulDescriptor struct {
	Compute     int32    `id:"0"`
	ScaleType   dataType `id:"1"`
	PointerMode int32    `id:"2"`
	TransposesA int32    `id:"3"`
	TransposesB int32    `id:"4"`
	TransposesC int32    `id:"5"`
	Triangle    int32    `id:"6"`
	Epilogue    uint32   `id:"7"`
	Bias        uintptr  `id:"8"`
	BiasStride  int      `id:"10"`
	Aux         uintptr  `id:"11"`
	AuxLeading  int      `id:"12"`
	AuxStride   int      `id:"13"`
	AlphaStride int      `id:"14"`
	ScaleA      uintptr  `id:"17"`
	ScaleB      uintptr  `id:"18"`
	ScaleC      uintptr  `id:"19"`
	ScaleD      uintptr  `id:"20"`
	LargestD    uintptr  `id:"21"`
	ScaleAux    uintptr  `id:"23"`
	LargestAux  uintptr  `id:"24"`
	AuxType     dataType `id:"22"`
	BiasType    dataType `id:"26"`
	Cores       int32    `id:"15"`
	ScaleModeA  int32    `id:"31"`
	ScaleModeB  int32    `id:"32"`
	IsFast      int8     `id:"25"`
}

type layout struct {
	Type      dataType `id:"0"`
	Order     int32    `id:"1"`
	Rows      int      `id:"2"`
	Columns   int      `id:"3"`
	Leading   int      `id:"4"`
	Stride    int      `id:"6"`
	Count     int32    `id:"5"`
	BatchMode int32    `id:"8"`
}

// A preference is kept for programs to read back. There is one algorithm, which asks for nothing.
type preference struct {
	Workspace       uint64  `id:"1"`
	Implementations uint64  `id:"12"`
	Search          uint32  `id:"0"`
	Reductions      uint32  `id:"3"`
	AlignmentA      uint32  `id:"5"`
	AlignmentB      uint32  `id:"6"`
	AlignmentC      uint32  `id:"7"`
	AlignmentD      uint32  `id:"8"`
	Waves           float32 `id:"9"`
}

type transformDescriptor struct {
	ScaleType   dataType `id:"0"`
	PointerMode int32    `id:"1"`
	TransposesA int32    `id:"2"`
	TransposesB int32    `id:"3"`
}

func newMatmulDescriptor(compute int32, scale dataType) matmulDescriptor {
	const full = 2
	return matmulDescriptor{Compute: compute, ScaleType: scale, Triangle: full, Epilogue: plain, AuxType: -1, BiasType: -1}
}

func newLayout(t dataType, rows, columns, leading int) layout {
	return layout{Type: t, Rows: rows, Columns: columns, Leading: leading, Count: 1}
}

var usualPreference = preference{Implementations: 1<<64 - 1, Reductions: 7, AlignmentA: 256, AlignmentB: 256, AlignmentC: 256, AlignmentD: 256}

func descriptorCalls() abi.Calls {
	return abi.Join(attributeCalls[matmulDescriptor]("cublasLtMatmulDesc"), attributeCalls[layout]("cublasLtMatrixLayout"),
		attributeCalls[preference]("cublasLtMatmulPreference"), attributeCalls[transformDescriptor]("cublasLtMatrixTransformDesc"), abi.Calls{
			"cublasLtMatmulDescCreate": func(out *uintptr, compute int32, t dataType) error {
				return allocate(out, newMatmulDescriptor(compute, t))
			},
			"cublasLtMatmulDescInit_internal": func(d *matmulDescriptor, _ uint64, compute int32, t dataType) error {
				return give(d, newMatmulDescriptor(compute, t))
			},
			"cublasLtMatrixLayoutCreate": func(out *uintptr, t dataType, rows, columns, leading int) error {
				return allocate(out, newLayout(t, rows, columns, leading))
			},
			"cublasLtMatrixLayoutInit_internal": func(l *layout, _ uint64, t dataType, rows, columns, leading int) error {
				return give(l, newLayout(t, rows, columns, leading))
			},
			"cublasLtMatmulPreferenceCreate":        func(out *uintptr) error { return allocate(out, usualPreference) },
			"cublasLtMatmulPreferenceInit_internal": func(p *preference, _ uint64) error { return give(p, usualPreference) },
			"cublasLtMatrixTransformDescCreate":     func(out *uintptr, t dataType) error { return allocate(out, transformDescriptor{ScaleType: t}) },
			"cublasLtMatrixTransformDescInit_internal": func(d *transformDescriptor, _ uint64, t dataType) error {
				return give(d, transformDescriptor{ScaleType: t})
			},
		})
}

func allocate[T any](out *uintptr, value T) error {
	const allocationFailed status = 3
	if *out = libc.Alloc(uint64(unsafe.Sizeof(value)), 8); *out == 0 {
		return allocationFailed
	}
	return give(libc.At[T](*out), value)
}

func attributeCalls[T any](prefix string) abi.Calls {
	field := func(d *T, id int32) ([]byte, error) {
		for f := range reflect.TypeFor[T]().Fields() {
			if f.Tag.Get("id") == strconv.Itoa(int(id)) {
				return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(d), f.Offset)), f.Type.Size()), nil
			}
		}
		return nil, cu.Missing(prefix + "'s attribute " + strconv.Itoa(int(id)))
	}
	return abi.Calls{
		prefix + "Destroy": func(address uintptr) error {
			libc.Free(address)
			return nil
		},
		prefix + "SetAttribute": func(d *T, id int32, value *byte, size int) error {
			bytes, err := field(d, id)
			if err == nil && size != len(bytes) {
				return invalidValue
			}
			copy(bytes, unsafe.Slice(value, len(bytes)))
			return err
		},
		prefix + "GetAttribute": func(d *T, id int32, out uintptr, size int, written cu.Optional[int]) error {
			bytes, err := field(d, id)
			if written.Set(len(bytes)); err != nil || size == 0 {
				return err
			}
			return require(size == len(bytes) && copy(libc.Slice[byte](out, size), bytes) == size)
		},
	}
}

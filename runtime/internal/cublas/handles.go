package cublas

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cpu"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
	"goffload/runtime/internal/platform"
)

// A handle serves cuBLASLt and cublasXt too. Its modes are kept for programs to read back: every product has the full precision of its type.
type handle struct {
	id     uintptr
	device *device.Device
	stream cu.Stream
	waits  bool // for every call, as cublasXt does

	scalarsOnDevice, mathMode, atomicsMode, cores, emulation, blockSize, pinning int32
}

var (
	handles    sync.Map
	lastHandle atomic.Uintptr
)

func findHandle(id uintptr) (*handle, error) {
	if h, ok := handles.Load(id); ok {
		return h.(*handle), nil
	}
	return nil, notInitialized
}

func currentDevice() (*device.Device, error) {
	p, err := platform.Chosen()
	if err != nil {
		return nil, err
	}
	return p.Enter()
}

func create(out *uintptr, waits bool) error {
	if _, err := openBLAS(); err != nil {
		return err
	}
	d, err := currentDevice()
	if err != nil {
		return notInitialized
	}
	*out = lastHandle.Add(16)
	handles.Store(*out, &handle{id: *out, device: d, waits: waits, blockSize: 1024})
	return nil
}

// version is that of cuBLAS in CUDA 12.9.
const version = 120901

func handleCalls() abi.Calls {
	all := abi.Calls{
		"cublasCreate_v2 cublasLtCreate": func(out *uintptr) error { return create(out, false) },
		"cublasXtCreate":                 func(out *uintptr) error { return create(out, true) },
		"cublasDestroy_v2 cublasLtDestroy cublasXtDestroy": func(h *handle) error {
			handles.Delete(h.id)
			return nil
		},
		"cublasSetStream_v2":    func(h *handle, s cu.Stream) error { return give(&h.stream, s) },
		"cublasGetStream_v2":    func(h *handle, out *cu.Stream) error { return give(out, h.stream) },
		"cublasSetWorkspace_v2": func(_ *handle, address, _ uintptr) error { return require(address%256 == 0) }, // none is needed
		"cublasXtDeviceSelect": func(_ *handle, count int32, first *int32) error {
			for _, ordinal := range unsafe.Slice(first, max(count, 0)) { // they share the processor
				if _, err := platform.Device(ordinal); err != nil {
					return invalidValue
				}
			}
			return require(count > 0)
		},
		"cublasGetVersion_v2":                             func(_ uintptr, out *int32) error { return give(out, version) },
		"cublasLtGetVersion":                              func() uintptr { return version },
		"cublasGetCudartVersion cublasLtGetCudartVersion": func() uintptr { return cu.Version12 },
		"cublasGetProperty cublasLtGetProperty": func(which uint32, out *int32) error {
			*out = []int32{version / 10000, version / 100 % 100, version % 100}[which%3]
			return require(which < 3)
		},
		"cublasLoggerConfigure": func(on, _, _ int32, _ uintptr) error {
			if on != 0 {
				return cu.Missing("the log of cuBLAS")
			}
			return nil
		},
	}
	for names, mode := range map[[2]string]struct {
		field func(*handle) *int32
		last  int32
	}{
		{"cublas", "PointerMode_v2"}:    {func(h *handle) *int32 { return &h.scalarsOnDevice }, 1},
		{"cublas", "MathMode"}:          {func(h *handle) *int32 { return &h.mathMode }, 31},
		{"cublas", "AtomicsMode"}:       {func(h *handle) *int32 { return &h.atomicsMode }, 1},
		{"cublas", "SmCountTarget"}:     {func(h *handle) *int32 { return &h.cores }, 1<<31 - 1},
		{"cublas", "EmulationStrategy"}: {func(h *handle) *int32 { return &h.emulation }, 2},
		{"cublasXt", "BlockDim"}:        {func(h *handle) *int32 { return &h.blockSize }, 1<<31 - 1},
		{"cublasXt", "PinningMemMode"}:  {func(h *handle) *int32 { return &h.pinning }, 1},
	} {
		all[names[0]+"Get"+names[1]] = func(h *handle, out *int32) error { return give(out, *mode.field(h)) }
		all[names[0]+"Set"+names[1]] = func(h *handle, value int32) error {
			if value < 0 || value > mode.last {
				return invalidValue
			}
			return give(mode.field(h), value)
		}
	}
	return all
}

// submit gives the handle's stream some work. The host waits for that which has results, unless those go to the device.
func (h *handle) submit(hasResults bool, work func()) error {
	return h.device.Do(func() error {
		if err := cpu.Submit(h.stream, work); err != nil || !h.waits && (!hasResults || h.scalarsOnDevice != 0) {
			return err
		}
		return cu.API.StreamSynchronize(h.stream)
	})
}

// A scalar is read at the call if it is the host's, and otherwise in its turn.
type scalar struct {
	pointer unsafe.Pointer
	t       dataType
}

func newScalar(address uintptr, t dataType, count int, onDevice bool) scalar {
	if onDevice || address == 0 {
		return scalar{unsafe.Pointer(libc.At[byte](address)), t}
	}
	held := new([5]uint64)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(held)), count*t.size()), libc.Slice[byte](address, count*t.size()))
	return scalar{unsafe.Pointer(held), t}
}

func (h *handle) scalar(address uintptr, t dataType) scalar {
	return newScalar(address, t, 1, h.scalarsOnDevice != 0)
}

func (s scalar) value() float64 { return s.t.load(uintptr(s.pointer)) }

func transferCalls() abi.Calls {
	return abi.Calls{
		"cublasSetMatrix cublasGetMatrix cublasSetMatrixAsync cublasGetMatrixAsync": transfer,
		"cublasSetVector cublasGetVector cublasSetVectorAsync cublasGetVectorAsync": func(n, size int, from uintptr, fromStep int, to uintptr, toStep int, s cu.Stream) error {
			return transfer(1, n, size, from, fromStep, to, toStep, s)
		},
	}
}

func transfer(rows, columns, size int, from uintptr, fromLD int, to uintptr, toLD int, s cu.Stream) error {
	if rows < 0 || columns < 0 || min(size, fromLD, toLD) <= 0 {
		return invalidValue
	}
	if _, err := currentDevice(); err != nil {
		return err
	}
	return cu.API.Memcpy3D(&cu.Copy{
		From: cu.Linear(cu.Unified, from, uint64(fromLD*size), 0), To: cu.Linear(cu.Unified, to, uint64(toLD*size), 0),
		Size: cu.Extent{Width: uint64(rows * size), Height: uint64(columns), Depth: 1},
	}, s)
}

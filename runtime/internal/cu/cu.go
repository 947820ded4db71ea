// Package cu is CUDA's driver API, which is the interface of the back ends. The CPU device
// implements it, and for a GPU it is NVIDIA's driver. Its numbers and layouts are CUDA's.
//
// Handles and addresses are uintptrs. A pointer may not be nil, unless it is Optional.
package cu

import "fmt"

// API is the functions that the runtime itself calls, from the back end that the process has chosen. A tag names the
// symbol, and after it the one to call with a stream that IsBlocking. Programs reach the others through package libcuda.
var API struct {
	Init               func(flags uint32) error                                                                    `cu:"cuInit"`
	DriverGetVersion   func(out *int32) error                                                                      `cu:"cuDriverGetVersion"`
	GetProcAddress     func(name uintptr, out *uintptr, version int32, flags uint64, result Optional[int32]) error `cu:"cuGetProcAddress_v2"`
	DeviceGetCount     func(out *int32) error                                                                      `cu:"cuDeviceGetCount"`
	DeviceGet          func(out *int32, ordinal int32) error                                                       `cu:"cuDeviceGet"`
	DeviceGetName      func(out *byte, size, device int32) error                                                   `cu:"cuDeviceGetName"`
	DeviceGetUUID      func(out *[16]byte, device int32) error                                                     `cu:"cuDeviceGetUuid_v2"`
	DeviceTotalMem     func(out *uint64, device int32) error                                                       `cu:"cuDeviceTotalMem_v2"`
	DeviceGetAttribute func(out *int32, a Attribute, device int32) error                                           `cu:"cuDeviceGetAttribute"`
	DeviceGetByBusID   func(out *int32, text uintptr) error                                                        `cu:"cuDeviceGetByPCIBusId"`
	DeviceTextureWidth func(out *uint64, f Format, channels uint32, device int32) error                            `cu:"cuDeviceGetTexture1DLinearMaxWidth"`

	PrimaryRetain   func(out *uintptr, device int32) error                 `cu:"cuDevicePrimaryCtxRetain"`
	PrimaryRelease  func(device int32) error                               `cu:"cuDevicePrimaryCtxRelease_v2"`
	PrimaryReset    func(device int32) error                               `cu:"cuDevicePrimaryCtxReset_v2"`
	PrimaryGetState func(device int32, flags *uint32, active *int32) error `cu:"cuDevicePrimaryCtxGetState"`
	PrimarySetFlags func(device int32, flags uint32) error                 `cu:"cuDevicePrimaryCtxSetFlags_v2"`
	CtxGetCurrent   func(out *uintptr) error                               `cu:"cuCtxGetCurrent"`
	CtxSetCurrent   func(context uintptr) error                            `cu:"cuCtxSetCurrent"`
	CtxGetDevice    func(out *int32) error                                 `cu:"cuCtxGetDevice"`
	CtxGetID        func(context uintptr, out *uint64) error               `cu:"cuCtxGetId"`
	CtxSynchronize  func() error                                           `cu:"cuCtxSynchronize"`
	CtxSetLimit     func(l Limit, value uint64) error                      `cu:"cuCtxSetLimit"`

	MemGetInfo           func(free, total Optional[uint64]) error                                            `cu:"cuMemGetInfo_v2"`
	MemAlloc             func(out *uintptr, size uint64) error                                               `cu:"cuMemAlloc_v2"`
	MemAllocManaged      func(out *uintptr, size uint64, flags uint32) error                                 `cu:"cuMemAllocManaged"`
	MemHostAlloc         func(out *uintptr, size uint64, flags uint32) error                                 `cu:"cuMemHostAlloc"`
	MemHostRegister      func(address uintptr, size uint64, flags uint32) error                              `cu:"cuMemHostRegister_v2"`
	MemHostUnregister    func(address uintptr) error                                                         `cu:"cuMemHostUnregister"`
	MemHostGetFlags      func(out *uint32, host uintptr) error                                               `cu:"cuMemHostGetFlags"`
	MemFree              func(address uintptr) error                                                         `cu:"cuMemFree_v2"`
	MemFreeHost          func(address uintptr) error                                                         `cu:"cuMemFreeHost"`
	MemAllocAsync        func(out *uintptr, size uint64, s Stream) error                                     `cu:"cuMemAllocAsync"`
	MemAllocFromPool     func(out *uintptr, size uint64, pool uintptr, s Stream) error                       `cu:"cuMemAllocFromPoolAsync"`
	MemFreeAsync         func(address uintptr, s Stream) error                                               `cu:"cuMemFreeAsync"`
	MemAdvise            func(address uintptr, size uint64, advice uint32, device int32) error               `cu:"cuMemAdvise"`
	MemPrefetch          func(address uintptr, size uint64, device int32, s Stream) error                    `cu:"cuMemPrefetchAsync"`
	PointerGetAttributes func(count uint32, asked *PointerAttribute, values **uint64, address uintptr) error `cu:"cuPointerGetAttributes"`

	Memcpy     func(to, from uintptr, size uint64, s Stream) error                             `cu:"cuMemcpyAsync cuMemcpy"`
	MemcpyHtoD func(to, from uintptr, size uint64, s Stream) error                             `cu:"cuMemcpyHtoDAsync_v2 cuMemcpyHtoD_v2"`
	MemcpyDtoH func(to, from uintptr, size uint64, s Stream) error                             `cu:"cuMemcpyDtoHAsync_v2 cuMemcpyDtoH_v2"`
	MemcpyDtoD func(to, from uintptr, size uint64, s Stream) error                             `cu:"cuMemcpyDtoDAsync_v2 cuMemcpyDtoD_v2"`
	Memcpy3D   func(c *Copy, s Stream) error                                                   `cu:"cuMemcpy3DAsync_v2 cuMemcpy3D_v2"`
	Memset8    func(to uintptr, value uint8, count uint64, s Stream) error                     `cu:"cuMemsetD8Async cuMemsetD8_v2"`
	Memset16   func(to uintptr, value uint16, count uint64, s Stream) error                    `cu:"cuMemsetD16Async cuMemsetD16_v2"`
	Memset32   func(to uintptr, value uint32, count uint64, s Stream) error                    `cu:"cuMemsetD32Async cuMemsetD32_v2"`
	MemsetRows func(to uintptr, pitch uint64, value uint8, width, rows uint64, s Stream) error `cu:"cuMemsetD2D8Async cuMemsetD2D8_v2"`

	StreamCreate      func(out *Stream, flags uint32, priority int32) error `cu:"cuStreamCreateWithPriority"`
	StreamDestroy     func(s Stream) error                                  `cu:"cuStreamDestroy_v2"`
	StreamGetDevice   func(s Stream, out *int32) error                      `cu:"cuStreamGetDevice"`
	StreamSynchronize func(s Stream) error                                  `cu:"cuStreamSynchronize"`
	StreamWaitEvent   func(s Stream, event uintptr, flags uint32) error     `cu:"cuStreamWaitEvent"`
	EventCreate       func(out *uintptr, flags uint32) error                `cu:"cuEventCreate"`
	EventDestroy      func(event uintptr) error                             `cu:"cuEventDestroy_v2"`
	EventRecord       func(event uintptr, s Stream) error                   `cu:"cuEventRecord"`
	EventSynchronize  func(event uintptr) error                             `cu:"cuEventSynchronize"`

	ModuleLoad         func(out *uintptr, image *byte, count uint32, options Optional[JITOption], values Optional[uintptr]) error                                              `cu:"cuModuleLoadDataEx"`
	ModuleUnload       func(module uintptr) error                                                                                                                              `cu:"cuModuleUnload"`
	ModuleGetFunction  func(out *uintptr, module uintptr, name *byte) error                                                                                                    `cu:"cuModuleGetFunction"`
	ModuleGetGlobal    func(address Optional[uintptr], size Optional[uint64], module uintptr, name *byte) error                                                                `cu:"cuModuleGetGlobal_v2"`
	LibraryLoad        func(out *uintptr, image *byte, jit, jitValues uintptr, jitCount uint32, options Optional[LibraryOption], values Optional[uintptr], count uint32) error `cu:"cuLibraryLoadData"`
	LibraryUnload      func(library uintptr) error                                                                                                                             `cu:"cuLibraryUnload"`
	LibraryGetModule   func(out *uintptr, library uintptr) error                                                                                                               `cu:"cuLibraryGetModule"`
	LibraryGetManaged  func(address Optional[uintptr], size Optional[uint64], library uintptr, name *byte) error                                                               `cu:"cuLibraryGetManaged"`
	KernelGetFunction  func(out *uintptr, kernel uintptr) error                                                                                                                `cu:"cuKernelGetFunction"`
	KernelSetAttribute func(a KernelAttribute, value int32, kernel uintptr, device int32) error                                                                                `cu:"cuKernelSetAttribute"`

	FuncGetAttribute func(out *int32, a KernelAttribute, function uintptr) error                                            `cu:"cuFuncGetAttribute"`
	FuncSetAttribute func(function uintptr, a KernelAttribute, value int32) error                                           `cu:"cuFuncSetAttribute"`
	Launch           func(function uintptr, gx, gy, gz, bx, by, bz, shared uint32, s Stream, pointers, extra uintptr) error `cu:"cuLaunchKernel"`
	LaunchEx         func(c *LaunchConfig, function, pointers, extra uintptr) error                                         `cu:"cuLaunchKernelEx"`
	MaxClusterSize   func(out *int32, function uintptr, c *LaunchConfig) error                                              `cu:"cuOccupancyMaxPotentialClusterSize"`
	MaxClusters      func(out *int32, function uintptr, c *LaunchConfig) error                                              `cu:"cuOccupancyMaxActiveClusters"`

	ArrayCreate        func(out *uintptr, d *Array) error                                      `cu:"cuArray3DCreate_v2"`
	ArrayDescribe      func(out *Array, array uintptr) error                                   `cu:"cuArray3DGetDescriptor_v2"`
	ArrayDestroy       func(array uintptr) error                                               `cu:"cuArrayDestroy"`
	MipmapCreate       func(out *uintptr, d *Array, levels uint32) error                       `cu:"cuMipmappedArrayCreate"`
	MipmapGetLevel     func(out *uintptr, mipmap uintptr, level uint32) error                  `cu:"cuMipmappedArrayGetLevel"`
	MipmapDestroy      func(mipmap uintptr) error                                              `cu:"cuMipmappedArrayDestroy"`
	TextureCreate      func(out *uintptr, r *Resource, s *Sampling, view Optional[View]) error `cu:"cuTexObjectCreate"`
	TextureDestroy     func(texture uintptr) error                                             `cu:"cuTexObjectDestroy"`
	TextureGetResource func(out *Resource, texture uintptr) error                              `cu:"cuTexObjectGetResourceDesc"`
	TextureGetSampling func(out *Sampling, texture uintptr) error                              `cu:"cuTexObjectGetTextureDesc"`
	TextureGetView     func(out *View, texture uintptr) error                                  `cu:"cuTexObjectGetResourceViewDesc"`
	SurfaceCreate      func(out *uintptr, r *Resource) error                                   `cu:"cuSurfObjectCreate"`
	SurfaceDestroy     func(surface uintptr) error                                             `cu:"cuSurfObjectDestroy"`
	SurfaceGetResource func(out *Resource, surface uintptr) error                              `cu:"cuSurfObjectGetResourceDesc"`

	GraphAddKernel    func(out *uintptr, graph, after uintptr, count uint64, k *KernelNode) error            `cu:"cuGraphAddKernelNode_v2"`
	GraphGetKernel    func(node uintptr, out *KernelNode) error                                              `cu:"cuGraphKernelNodeGetParams_v2"`
	GraphSetKernel    func(node uintptr, k *KernelNode) error                                                `cu:"cuGraphKernelNodeSetParams_v2"`
	ExecSetKernel     func(exec, node uintptr, k *KernelNode) error                                          `cu:"cuGraphExecKernelNodeSetParams_v2"`
	GraphAddCopy      func(out *uintptr, graph, after uintptr, count uint64, c *Copy, context uintptr) error `cu:"cuGraphAddMemcpyNode"`
	GraphGetCopy      func(node uintptr, out *Copy) error                                                    `cu:"cuGraphMemcpyNodeGetParams"`
	GraphSetCopy      func(node uintptr, c *Copy) error                                                      `cu:"cuGraphMemcpyNodeSetParams"`
	ExecSetCopy       func(exec, node uintptr, c *Copy, context uintptr) error                               `cu:"cuGraphExecMemcpyNodeSetParams"`
	GraphAddNode      func(out *uintptr, graph, after, edges uintptr, count uint64, n *Node) error           `cu:"cuGraphAddNode_v2"`
	GraphSetNode      func(node uintptr, n *Node) error                                                      `cu:"cuGraphNodeSetParams"`
	ExecSetNode       func(exec, node uintptr, n *Node) error                                                `cu:"cuGraphExecNodeSetParams"`
	GraphAddCondition func(out *uintptr, graph, context uintptr, initial, flags uint32) error                `cu:"cuGraphConditionalHandleCreate"`

	// Each description is that of the runtime, and then zeros.
	ImportMemory      func(out *uintptr, description *[16]uint64) error                     `cu:"cuImportExternalMemory"`
	ImportSemaphore   func(out *uintptr, description *[16]uint64) error                     `cu:"cuImportExternalSemaphore"`
	MapImported       func(out *uintptr, memory uintptr, description *[16]uint64) error     `cu:"cuExternalMemoryGetMappedBuffer"`
	MapImportedMipmap func(out *uintptr, memory uintptr, description *ImportedMipmap) error `cu:"cuExternalMemoryGetMappedMipmappedArray"`
}

// An Optional is a pointer that may be nil.
type Optional[T any] struct{ Pointer *T }

// Some returns one that is not.
func Some[T any](pointer *T) Optional[T] { return Optional[T]{pointer} }

// Set stores a result that the caller may not have asked for.
func (o Optional[T]) Set(value T) {
	if o.Pointer != nil {
		*o.Pointer = value
	}
}

// Flag returns a truth as C has it.
func Flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}

// The newest headers of each major version whose calls the runtime follows.
const (
	Version12 = 12090
	Version13 = 13000
)

// Missing returns the error of a function that only NVIDIA's software has.
func Missing(name string) error {
	return &Explained{NotSupported, fmt.Sprintf("the CPU device does not support %s; run the program on a GPU", name)}
}

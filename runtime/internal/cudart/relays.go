package cudart

import (
	"cmp"
	"strings"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libcuda"
	"goffload/runtime/internal/platform"
)

// relays names the functions that one of the driver's does the work of. The names lack their prefixes, and the driver's
// follows after = if it differs. After a colon, a letter says what becomes of the argument in its place:
//
//	d  an ordinal becomes a device, and the call needs no context
//	p  an ordinal becomes the primary context of that device
//	k  a kernel's stub becomes its function
//	c  the thread's context is added
//	0  zero is added
const relays = `
	DeviceGetAttribute:..d DeviceGetPCIBusId:..d DeviceCanAccessPeer:.dd DeviceGetP2PAttribute:..dd
	DeviceSynchronize=CtxSynchronize ThreadSynchronize=CtxSynchronize ProfilerStart ProfilerStop CtxResetPersistingL2Cache
	DeviceGetLimit=CtxGetLimit DeviceSetLimit=CtxSetLimit ThreadGetLimit=CtxGetLimit ThreadSetLimit=CtxSetLimit
	DeviceGetCacheConfig=CtxGetCacheConfig DeviceSetCacheConfig=CtxSetCacheConfig
	ThreadGetCacheConfig=CtxGetCacheConfig ThreadSetCacheConfig=CtxSetCacheConfig
	DeviceGetSharedMemConfig=CtxGetSharedMemConfig DeviceSetSharedMemConfig=CtxSetSharedMemConfig
	DeviceEnablePeerAccess=CtxEnablePeerAccess:p DeviceDisablePeerAccess=CtxDisablePeerAccess:p
	DeviceGetStreamPriorityRange=CtxGetStreamPriorityRange DeviceFlushGPUDirectRDMAWrites=FlushGPUDirectRDMAWrites
	DeviceGetHostAtomicCapabilities:...d DeviceGetP2PAtomicCapabilities:...dd DeviceGetNvSciSyncAttributes:.d
	DeviceRegisterAsyncNotification:d DeviceUnregisterAsyncNotification:d GetExportTable
	LogsCurrent LogsDumpToFile LogsDumpToMemory LogsRegisterCallback LogsUnregisterCallback

	StreamCreate=StreamCreateWithPriority:.00 StreamCreateWithFlags=StreamCreateWithPriority:..0 StreamCreateWithPriority
	StreamDestroy StreamQuery StreamSynchronize
	StreamWaitEvent StreamAddCallback LaunchHostFunc StreamAttachMemAsync StreamGetFlags StreamGetPriority StreamGetId
	StreamGetAttribute StreamSetAttribute StreamCopyAttributes
	EventCreate:.0 EventCreateWithFlags=EventCreate EventDestroy EventRecord EventRecordWithFlags EventQuery EventSynchronize
	EventElapsedTime EventElapsedTime_v2=EventElapsedTime
	StreamBeginCapture StreamBeginCaptureToGraph StreamEndCapture StreamIsCapturing ThreadExchangeStreamCaptureMode
	StreamGetCaptureInfo StreamGetCaptureInfo_v2 StreamGetCaptureInfo_v3
	StreamUpdateCaptureDependencies StreamUpdateCaptureDependencies_v2

	MemGetInfo HostRegister=MemHostRegister HostUnregister=MemHostUnregister HostGetDevicePointer=MemHostGetDevicePointer
	MemRangeGetAttribute MemRangeGetAttributes MemDiscardBatchAsync MemDiscardAndPrefetchBatchAsync MemPrefetchBatchAsync
	MemcpyBatchAsync Memcpy3DBatchAsync goffload_copy_batch_13=MemcpyBatchAsync goffload_copy_boxes_13=Memcpy3DBatchAsync
	DeviceGetDefaultMemPool:.d DeviceGetMemPool:.d DeviceSetMemPool:d MemGetDefaultMemPool MemGetMemPool MemSetMemPool
	MemPoolCreate MemPoolDestroy MemPoolTrimTo MemPoolGetAttribute MemPoolSetAttribute MemPoolGetAccess MemPoolSetAccess
	MemPoolExportPointer MemPoolImportPointer MemPoolExportToShareableHandle MemPoolImportFromShareableHandle
	IpcGetMemHandle IpcOpenMemHandle IpcCloseMemHandle IpcGetEventHandle IpcOpenEventHandle

	GetMipmappedArrayLevel=MipmappedArrayGetLevel ArrayGetPlane ArrayGetSparseProperties MipmappedArrayGetSparseProperties
	ArrayGetMemoryRequirements:..d MipmappedArrayGetMemoryRequirements:..d

	FuncSetAttribute:k FuncSetCacheConfig:k FuncSetSharedMemConfig:k FuncGetName:.k FuncGetParamInfo:k
	OccupancyMaxActiveBlocksPerMultiprocessor=OccupancyMaxActiveBlocksPerMultiprocessorWithFlags:.k..0
	OccupancyMaxActiveBlocksPerMultiprocessorWithFlags:.k OccupancyAvailableDynamicSMemPerBlock:.k
	LibraryLoadData LibraryLoadFromFile LibraryUnload LibraryGetKernel LibraryGetKernelCount LibraryEnumerateKernels
	LibraryGetGlobal LibraryGetManaged LibraryGetUnifiedFunction

	GraphCreate GraphDestroy GraphClone GraphNodeFindInClone GraphDestroyNode GraphNodeGetType GraphDebugDotPrint
	GraphAddDependencies GraphAddDependencies_v2 GraphRemoveDependencies GraphRemoveDependencies_v2
	GraphGetNodes GraphGetRootNodes GraphGetEdges GraphGetEdges_v2
	GraphNodeGetDependencies GraphNodeGetDependencies_v2 GraphNodeGetDependentNodes GraphNodeGetDependentNodes_v2
	GraphInstantiate=GraphInstantiateWithFlags GraphInstantiateWithFlags GraphInstantiateWithParams GraphExecGetFlags
	GraphExecDestroy GraphExecUpdate GraphLaunch GraphUpload GraphNodeGetEnabled GraphNodeSetEnabled GraphAddEmptyNode
	GraphKernelNodeGetAttribute GraphKernelNodeSetAttribute GraphKernelNodeCopyAttributes
	GraphAddMemsetNode:.....c GraphMemsetNodeGetParams GraphMemsetNodeSetParams GraphExecMemsetNodeSetParams:...c
	GraphAddHostNode GraphHostNodeGetParams GraphHostNodeSetParams GraphExecHostNodeSetParams
	GraphAddChildGraphNode GraphChildGraphNodeGetGraph GraphExecChildGraphNodeSetParams
	GraphAddEventRecordNode GraphEventRecordNodeGetEvent GraphEventRecordNodeSetEvent GraphExecEventRecordNodeSetEvent
	GraphAddEventWaitNode GraphEventWaitNodeGetEvent GraphEventWaitNodeSetEvent GraphExecEventWaitNodeSetEvent
	GraphAddMemAllocNode GraphMemAllocNodeGetParams GraphAddMemFreeNode GraphMemFreeNodeGetParams
	DeviceGetGraphMemAttribute:d DeviceSetGraphMemAttribute:d DeviceGraphMemTrim:d
	UserObjectCreate UserObjectRetain UserObjectRelease GraphRetainUserObject GraphReleaseUserObject

	GraphicsGLRegisterBuffer GraphicsGLRegisterImage GraphicsVDPAURegisterOutputSurface GraphicsVDPAURegisterVideoSurface
	GraphicsUnregisterResource GraphicsMapResources GraphicsUnmapResources GraphicsResourceSetMapFlags GLGetDevices
	GraphicsResourceGetMappedPointer GraphicsResourceGetMappedMipmappedArray GraphicsSubResourceGetMappedArray
	DestroyExternalMemory DestroyExternalSemaphore
	SignalExternalSemaphoresAsync SignalExternalSemaphoresAsync_v2=SignalExternalSemaphoresAsync
	WaitExternalSemaphoresAsync WaitExternalSemaphoresAsync_v2=WaitExternalSemaphoresAsync
	GraphAddExternalSemaphoresSignalNode GraphExternalSemaphoresSignalNodeGetParams GraphExternalSemaphoresSignalNodeSetParams
	GraphAddExternalSemaphoresWaitNode GraphExternalSemaphoresWaitNodeGetParams GraphExternalSemaphoresWaitNodeSetParams
	GraphExecExternalSemaphoresSignalNodeSetParams GraphExecExternalSemaphoresWaitNodeSetParams
`

// A Relay is a row of those.
type Relay struct {
	Target api.Call
	edits  string
}

// FindRelay returns the relay for a call. Its target is the form of the driver's function that takes such arguments.
func FindRelay(call api.Call) (r Relay, ok bool) {
	for row := range strings.FieldsSeq(relays) {
		names, edits, _ := strings.Cut(row, ":")
		own, target, _ := strings.Cut(names, "=")
		if own != strings.TrimPrefix(call.Name, "cuda") {
			continue
		}
		for _, suffix := range []string{"", "_v2", "_v3"} {
			form, exists := api.Driver.Find("cu" + cmp.Or(target, own) + suffix)
			const oldestDriver = 12000
			if exists && takes(form, call, edits) && (!ok || form.Since <= oldestDriver) {
				form.PerThread = call.PerThread && form.Twin != ""
				r, ok = Relay{form, edits}, true
			}
		}
	}
	return r, ok
}

// takes lets the driver's flags be wider than the runtime's.
func takes(form, call api.Call, edits string) bool {
	return len(form.Parameters) == max(len(call.Parameters), len(edits))
}

func (r Relay) function(name string) abi.Function {
	target, needsContext := libcuda.Function(r.Target, name), !strings.Contains(r.edits, "d")
	row, _ := api.Runtime.Find(name)
	return func(f *abi.Frame) (err error) {
		var c *context
		if needsContext {
			if c, err = current(); err != nil {
				return err
			}
		}
		for i := range min(len(row.Parameters), len(f.Integers)) {
			if row.Parameters[i] == 'i' { // the rest of its register holds anything
				f.Integers[i] = uintptr(uint32(f.Integers[i]))
			}
		}
		var kernel *symbol
		for i, edit := range r.edits {
			if edit == 'k' {
				f.Integers[i], kernel, err = c.function(f.Integers[i])
			} else {
				f.Integers[i], err = c.edited(edit, f.Integers[i])
			}
			if err != nil {
				return err
			}
		}
		return kernel.blame(target(f), cu.InvalidFunction)
	}
}

func (c *context) edited(edit rune, argument uintptr) (uintptr, error) {
	switch edit {
	case '0':
		return 0, nil
	case 'c':
		return c.Context()
	case 'd', 'p':
		d, err := platform.Device(int32(argument))
		if err != nil {
			return 0, err
		}
		if edit == 'p' {
			return d.Context()
		}
		return uintptr(d.Handle), nil
	}
	return argument, nil
}

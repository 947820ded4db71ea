package cudart

// #include "dim3.h"
import "C"

import "goffload/runtime/internal/device"

// Under --default-stream per-thread, the headers rename each call that uses a stream
// to one of these. Stream zero then stands for the calling thread's own.

const perThread = uintptr(device.PerThreadStream)

func own(stream uintptr) uintptr {
	if stream == 0 {
		return perThread
	}
	return stream
}

// waited turns a call on the thread's stream into a blocking one.
func waited(s status) status {
	if s != 0 {
		return s
	}
	return cudaStreamSynchronize(perThread)
}

//export cudaLaunchKernel_ptsz
func cudaLaunchKernel_ptsz(stub uintptr, grid, block C.dim3, arguments uintptr, shared uint64, stream uintptr) status {
	return cudaLaunchKernel(stub, grid, block, arguments, shared, own(stream))
}

//export cudaMemcpy_ptds
func cudaMemcpy_ptds(to, from uintptr, size uint64, kind int32) status {
	return waited(cudaMemcpyAsync(to, from, size, kind, perThread))
}

//export cudaMemcpyAsync_ptsz
func cudaMemcpyAsync_ptsz(to, from uintptr, size uint64, kind int32, stream uintptr) status {
	return cudaMemcpyAsync(to, from, size, kind, own(stream))
}

//export cudaMemset_ptds
func cudaMemset_ptds(to uintptr, value int32, size uint64) status {
	return waited(cudaMemsetAsync(to, value, size, perThread))
}

//export cudaMemsetAsync_ptsz
func cudaMemsetAsync_ptsz(to uintptr, value int32, size uint64, stream uintptr) status {
	return cudaMemsetAsync(to, value, size, own(stream))
}

//export cudaMemcpyToSymbol_ptds
func cudaMemcpyToSymbol_ptds(shadow, from uintptr, size, offset uint64, kind int32) status {
	return waited(cudaMemcpyToSymbolAsync(shadow, from, size, offset, kind, perThread))
}

//export cudaMemcpyToSymbolAsync_ptsz
func cudaMemcpyToSymbolAsync_ptsz(shadow, from uintptr, size, offset uint64, kind int32, stream uintptr) status {
	return cudaMemcpyToSymbolAsync(shadow, from, size, offset, kind, own(stream))
}

//export cudaMemcpyFromSymbol_ptds
func cudaMemcpyFromSymbol_ptds(to, shadow uintptr, size, offset uint64, kind int32) status {
	return waited(cudaMemcpyFromSymbolAsync(to, shadow, size, offset, kind, perThread))
}

//export cudaMemcpyFromSymbolAsync_ptsz
func cudaMemcpyFromSymbolAsync_ptsz(to, shadow uintptr, size, offset uint64, kind int32, stream uintptr) status {
	return cudaMemcpyFromSymbolAsync(to, shadow, size, offset, kind, own(stream))
}

//export cudaStreamSynchronize_ptsz
func cudaStreamSynchronize_ptsz(stream uintptr) status { return cudaStreamSynchronize(own(stream)) }

//export cudaStreamQuery_ptsz
func cudaStreamQuery_ptsz(stream uintptr) status { return cudaStreamQuery(own(stream)) }

//export cudaStreamWaitEvent_ptsz
func cudaStreamWaitEvent_ptsz(stream, event uintptr, flags uint32) status {
	return cudaStreamWaitEvent(own(stream), event, flags)
}

//export cudaEventRecord_ptsz
func cudaEventRecord_ptsz(event, stream uintptr) status { return cudaEventRecord(event, own(stream)) }

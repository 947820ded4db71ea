/* CUDA without a toolkit. */
#ifndef __GOFFLOAD_CUDA_RUNTIME_H
#define __GOFFLOAD_CUDA_RUNTIME_H

#include "goffload/qualifiers.h"

#if defined(__CUDACC__)
/* Before the C library, so that namespace std takes in the device overloads too. */
#include "goffload/device_libc.h"
#include "device_launch_parameters.h"
#include "device_functions.h"
#endif

#include "cuda_runtime_api.h"
#include "vector_functions.h"

#if defined(__cplusplus)
/* Forms that take typed pointers, variables and kernels. */
#define __GOFFLOAD_FORM template <class __T> static inline cudaError_t

__GOFFLOAD_FORM cudaMalloc(__T **__out, size_t __size) { return cudaMalloc((void **)__out, __size); }
__GOFFLOAD_FORM cudaMallocManaged(__T **__out, size_t __size, unsigned __flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void **)__out, __size, __flags);
}
__GOFFLOAD_FORM cudaHostAlloc(__T **__out, size_t __size, unsigned __flags) {
  return cudaHostAlloc((void **)__out, __size, __flags);
}
__GOFFLOAD_FORM cudaMallocHost(__T **__out, size_t __size, unsigned __flags = 0) {
  return cudaHostAlloc((void **)__out, __size, __flags);
}
__GOFFLOAD_FORM cudaHostGetDevicePointer(__T **__out, void *__host, unsigned __flags) {
  return cudaHostGetDevicePointer((void **)__out, __host, __flags);
}

__GOFFLOAD_FORM cudaMemcpyToSymbol(const __T &__symbol, const void *__from, size_t __size, size_t __offset = 0,
                                   cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void *)&__symbol, __from, __size, __offset, __kind);
}
__GOFFLOAD_FORM cudaMemcpyToSymbolAsync(const __T &__symbol, const void *__from, size_t __size, size_t __offset = 0,
                                        cudaMemcpyKind __kind = cudaMemcpyHostToDevice, cudaStream_t __stream = 0) {
  return cudaMemcpyToSymbolAsync((const void *)&__symbol, __from, __size, __offset, __kind, __stream);
}
__GOFFLOAD_FORM cudaMemcpyFromSymbol(void *__to, const __T &__symbol, size_t __size, size_t __offset = 0,
                                     cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(__to, (const void *)&__symbol, __size, __offset, __kind);
}
__GOFFLOAD_FORM cudaMemcpyFromSymbolAsync(void *__to, const __T &__symbol, size_t __size, size_t __offset = 0,
                                          cudaMemcpyKind __kind = cudaMemcpyDeviceToHost, cudaStream_t __stream = 0) {
  return cudaMemcpyFromSymbolAsync(__to, (const void *)&__symbol, __size, __offset, __kind, __stream);
}
__GOFFLOAD_FORM cudaGetSymbolAddress(void **__out, const __T &__symbol) {
  return cudaGetSymbolAddress(__out, (const void *)&__symbol);
}
__GOFFLOAD_FORM cudaGetSymbolSize(size_t *__out, const __T &__symbol) {
  return cudaGetSymbolSize(__out, (const void *)&__symbol);
}

__GOFFLOAD_FORM cudaLaunchKernel(__T *__kernel, dim3 __grid, dim3 __block, void **__arguments, size_t __shared = 0,
                                 cudaStream_t __stream = 0) {
  return cudaLaunchKernel((const void *)__kernel, __grid, __block, __arguments, __shared, __stream);
}
__GOFFLOAD_FORM cudaFuncGetAttributes(cudaFuncAttributes *__out, __T *__kernel) {
  return cudaFuncGetAttributes(__out, (const void *)__kernel);
}
__GOFFLOAD_FORM cudaFuncSetAttribute(__T *__kernel, cudaFuncAttribute __attribute_id, int __value) {
  return cudaFuncSetAttribute((const void *)__kernel, __attribute_id, __value);
}

static inline cudaError_t cudaEventCreate(cudaEvent_t *__out, unsigned __flags) {
  return cudaEventCreateWithFlags(__out, __flags);
}
#undef __GOFFLOAD_FORM
#endif

#endif

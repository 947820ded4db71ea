/* The functions that code from MLIR's gpu dialect and from Polly calls. For C and C++.
 *
 * A program that includes this, in any number of files, keeps them all, whether it calls them
 * or not. Linked by goffload, it also exports them, so that dlsym and a JIT find them.
 */
#ifndef GOFFLOAD_RUNTIME_H
#define GOFFLOAD_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;
struct CUevent_st;
struct PollyGPUContextT;
struct PollyGPUFunctionT;
struct PollyGPUDevicePtrT;

/* F(result, name, parameters) */
#define GOFFLOAD_RUNTIME_FUNCTIONS(F) \
  F(void, mgpuSetDefaultDevice, (int32_t ordinal)) \
  F(struct CUmod_st *, mgpuModuleLoad, (void *image, size_t bytes)) \
  F(struct CUmod_st *, mgpuModuleLoadJIT, (void *ptx, int optimization)) \
  F(void, mgpuModuleUnload, (struct CUmod_st *)) \
  F(struct CUfunc_st *, mgpuModuleGetFunction, (struct CUmod_st *, const char *name)) \
  F(void, mgpuLaunchKernel, (struct CUfunc_st *, intptr_t grid_x, intptr_t grid_y, intptr_t grid_z, intptr_t block_x, intptr_t block_y, \
                             intptr_t block_z, int32_t shared_bytes, struct CUstream_st *, void **arguments, void **extra, size_t count)) \
  F(struct CUstream_st *, mgpuStreamCreate, (void)) \
  F(void, mgpuStreamDestroy, (struct CUstream_st *)) \
  F(void, mgpuStreamSynchronize, (struct CUstream_st *)) \
  F(void, mgpuStreamWaitEvent, (struct CUstream_st *, struct CUevent_st *)) \
  F(struct CUevent_st *, mgpuEventCreate, (void)) \
  F(void, mgpuEventDestroy, (struct CUevent_st *)) \
  F(void, mgpuEventSynchronize, (struct CUevent_st *)) \
  F(void, mgpuEventRecord, (struct CUevent_st *, struct CUstream_st *)) \
  F(void *, mgpuMemAlloc, (uint64_t bytes, struct CUstream_st *, bool managed)) \
  F(void, mgpuMemFree, (void *, struct CUstream_st *)) \
  F(void, mgpuMemcpy, (void *to, void *from, size_t bytes, struct CUstream_st *)) \
  F(void, mgpuMemset32, (void *to, unsigned value, size_t count, struct CUstream_st *)) \
  F(void, mgpuMemset16, (void *to, unsigned short value, size_t count, struct CUstream_st *)) \
  F(void, mgpuMemHostRegister, (void *, uint64_t bytes)) \
  F(void, mgpuMemHostUnregister, (void *)) \
  F(void, mgpuMemHostRegisterMemRef, (int64_t rank, void *descriptor, int64_t element_bytes)) \
  F(void, mgpuMemHostUnregisterMemRef, (int64_t rank, void *descriptor, int64_t element_bytes)) \
  F(struct PollyGPUContextT *, polly_initContextCUDA, (void)) \
  F(struct PollyGPUContextT *, polly_initContextCL, (void)) \
  F(struct PollyGPUContextT *, polly_initContext, (void)) \
  F(void, polly_freeContext, (struct PollyGPUContextT *)) \
  F(struct PollyGPUFunctionT *, polly_getKernel, (const char *image, const char *name)) \
  F(void, polly_freeKernel, (struct PollyGPUFunctionT *)) \
  F(struct PollyGPUDevicePtrT *, polly_allocateMemoryForDevice, (long bytes)) \
  F(void *, polly_getDevicePtr, (struct PollyGPUDevicePtrT *)) \
  F(void, polly_freeDeviceMemory, (struct PollyGPUDevicePtrT *)) \
  F(void, polly_copyFromHostToDevice, (void *from, struct PollyGPUDevicePtrT *to, long bytes)) \
  F(void, polly_copyFromDeviceToHost, (struct PollyGPUDevicePtrT *from, void *to, long bytes)) \
  F(void, polly_launchKernel, (struct PollyGPUFunctionT *, unsigned grid_x, unsigned grid_y, unsigned block_x, unsigned block_y, \
                               unsigned block_z, void **arguments)) \
  F(void, polly_synchronizeDevice, (void)) \
  F(void *, polly_mallocManaged, (size_t bytes)) \
  F(void, polly_freeManaged, (void *))

#ifdef __cplusplus
#define GOFFLOAD_API extern "C" __attribute__((visibility("default")))
#define GOFFLOAD_KEEP(result, name, parameters) reinterpret_cast<void (*)()>(name),
#else
#define GOFFLOAD_API extern __attribute__((visibility("default")))
#define GOFFLOAD_KEEP(result, name, parameters) (void (*)(void))name,
#endif

#define GOFFLOAD_DECLARE(result, name, parameters) GOFFLOAD_API result name parameters;
GOFFLOAD_RUNTIME_FUNCTIONS(GOFFLOAD_DECLARE)

#if !defined(__NVPTX__) && !defined(__AMDGCN__)
/* "used" is for the compiler and link-time optimization, and "retain" for --gc-sections. */
__attribute__((used, retain)) static void (*const goffload_runtime_kept[])(void) = {GOFFLOAD_RUNTIME_FUNCTIONS(GOFFLOAD_KEEP)};
#endif

#undef GOFFLOAD_DECLARE
#undef GOFFLOAD_KEEP
#endif

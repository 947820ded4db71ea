// What the less common calls ask of the driver. Streams are the driver's own, so a library can share them.
//
// REQUIRES: cuda
// RUN: %double && %toolkit %s -o %t -ldl && env DOUBLE_GPUS=2 %t | FileCheck %s
#include "../programs/check.h"

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <dlfcn.h>

extern "C" __global__ void store(int *at, int value) { *at = value; }

TEST(calls) {
  // CHECK: cuStreamCreateWithPriority: flags 1
  // CHECK-NEXT: cuStreamSynchronize: stream 1
  // CHECK-NEXT: cuLaunchHostFunc: stream 1
  cudaStream_t stream;
  int least, greatest, priority, called = 0;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest));
  OK(cudaStreamGetPriority(stream, &priority));
  CHECK(reinterpret_cast<decltype(&cuStreamSynchronize)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuStreamSynchronize"))(stream) == CUDA_SUCCESS);
  OK(cudaLaunchHostFunc(stream, [](void *n) { ++*static_cast<int *>(n); }, &called));
  OK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void *n) { ++*static_cast<int *>(n); }, &called, 0));
  CHECK(least == 0 && priority == -5 && called == 2);

  // CHECK-NEXT: cuMemAllocAsync: 64, stream 1
  // CHECK-NEXT: cuMemsetD2D8Async: stream 1
  // CHECK-NEXT: cuMemsetD2D8_v2: 3 by 2
  // CHECK-NEXT: cuMemcpy3DAsync_v2: stream 1
  // CHECK-NEXT: cuMemcpy3D_v2: 4 by 2 by 1
  char *rows, host[2][5] = {};
  cudaPointerAttributes about;
  OK(cudaMallocAsync(&rows, 64, stream));
  OK(cudaMemset2DAsync(rows, 16, 7, 3, 2, stream));
  OK(cudaMemcpy2DAsync(host, 5, rows, 16, 4, 2, cudaMemcpyDeviceToHost, stream));
  OK(cudaPointerGetAttributes(&about, rows));
  CHECK(host[1][2] == 7 && host[1][3] == 0 && about.type == cudaMemoryTypeDevice && about.device == 1 && about.devicePointer == rows);

  // CHECK-NEXT: cuMemAdvise: 64, advice 3, at -1
  // CHECK-NEXT: cuMemPrefetchAsync: 64, at 41, stream 1
  // CHECK-NEXT: cuStreamAttachMemAsync: 0, flags 4, stream 1
  // CHECK-NEXT: cuMemHostRegister_v2: 10, flags 2
  // CHECK-NEXT: cuMemHostUnregister: done
  OK(cudaMemAdvise(rows, 64, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  OK(cudaMemPrefetchAsync(rows, 64, 1, stream));
  OK(cudaStreamAttachMemAsync(stream, rows));
  OK(cudaHostRegister(host, sizeof host, cudaHostRegisterMapped));
  OK(cudaHostUnregister(host));

  // CHECK: cuLaunchKernelEx: attribute 2 is 1
  // CHECK-NEXT: cuLaunchKernel: grid 1 2 3, block 4 5 6, shared 7, stream 1
  // CHECK-NEXT: cuFuncSetCacheConfig: 2
  // CHECK-NEXT: cuMemFreeAsync: stream 1
  int value = 9, blocks;
  void *arguments[] = {&rows, &value};
  OK(cudaLaunchCooperativeKernel(store, dim3(1, 2, 3), dim3(4, 5, 6), arguments, 7, stream));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 64, 5));
  OK(cudaFuncSetCacheConfig(store, cudaFuncCachePreferL1));
  CHECK(rows[0] == 9 && blocks == 69);
  OK(cudaFreeAsync(rows, stream));

  // CHECK-NEXT: cuDevicePrimaryCtxRetain: device 1
  // CHECK-NEXT: cuCtxEnablePeerAccess: device 1
  // CHECK-NEXT: cuCtxDisablePeerAccess: device 1
  // CHECK-NEXT: cuProfilerStart: on
  // CHECK-NEXT: cuProfilerStop: off
  int reaches;
  size_t limit;
  unsigned flags;
  cudaFuncCache cache;
  OK(cudaDeviceCanAccessPeer(&reaches, 0, 1));
  OK(cudaDeviceEnablePeerAccess(1, 0));
  OK(cudaDeviceDisablePeerAccess(1));
  OK(cudaProfilerStart());
  OK(cudaProfilerStop());
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1ul << 33));
  OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  OK(cudaGetDeviceFlags(&flags));
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferEqual));
  OK(cudaDeviceGetCacheConfig(&cache));
  CHECK(reaches && limit == 1ul << 33 && flags == (cudaDeviceScheduleYield | cudaDeviceMapHost) && cache == cudaFuncCachePreferEqual);
}

// What the runtime asks of the driver.
//
// REQUIRES: cuda
// RUN: %double && %toolkit --offload-arch=sm_80,sm_90,cpu %s -o %t && env DOUBLE_GPUS=2 %t | FileCheck %s
#include "../programs/check.h"

#include <thread>

extern "C" __global__ void store(int *at, int value) { *at = value; }
__device__ int variable;

TEST(calls) {
  int count, *device, *pinned, *mapped, value = 0;
  OK(cudaGetDeviceCount(&count));
  CHECK(count == 2);
  // CHECK: cuDevicePrimaryCtxRetain: device 0
  // CHECK-NEXT: cuMemAlloc_v2: 8
  OK(cudaMalloc(&device, 8));
  // CHECK-NEXT: cuMemHostAlloc: 4, flags 2
  OK(cudaHostAlloc(&pinned, 4, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));

  // The driver gets no CPU image.
  // CHECK-NEXT: cuModuleLoadDataEx: PTX for sm_80
  // CHECK-NEXT: cuModuleLoadDataEx: cubin for sm_80
  // CHECK-NEXT: cuModuleLoadDataEx: PTX for sm_90
  // CHECK-NEXT: cuModuleLoadDataEx: cubin for sm_90
  // CHECK-NEXT: cuModuleGetFunction: store
  // CHECK-NEXT: cuLaunchKernel: grid 1 2 3, block 4 5 6, shared 7, stream 0
  // CHECK-NEXT: cuMemcpy: 4
  store<<<dim3(1, 2, 3), dim3(4, 5, 6), 7>>>(device, 41);
  OK(cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost));
  CHECK(value == 41);
  store<<<1, 2000>>>(device, 0);
  CHECK_STATUS(cudaErrorInvalidConfiguration, cudaGetLastError());

  // CHECK-NEXT: cuStreamCreateWithPriority: flags 1
  // CHECK-NEXT: cuMemsetD8Async: 8, stream 1
  // CHECK-NEXT: cuLaunchKernel: {{.*}} stream 1
  // CHECK-NEXT: cuMemcpyAsync: 4, stream 1
  // CHECK-NEXT: cuStreamWaitEvent: stream 0
  // CHECK-NEXT: cuStreamSynchronize: stream 1
  // CHECK-NEXT: cuStreamDestroy_v2: stream 1
  cudaStream_t stream;
  cudaEvent_t start, end;
  float milliseconds;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventRecord(start));
  OK(cudaMemsetAsync(device, 1, 8, stream));
  store<<<1, 1, 0, stream>>>(device, 42);
  OK(cudaMemcpyAsync(pinned, device + 1, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaEventRecord(end, stream));
  OK(cudaStreamWaitEvent(0, end));
  CHECK_STATUS(cudaErrorNotReady, cudaStreamQuery(stream));
  CHECK_STATUS(cudaErrorNotReady, cudaEventQuery(end));
  OK(cudaGetLastError());
  OK(cudaEventSynchronize(end));
  OK(cudaStreamSynchronize(stream));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(*mapped == 0x01010101 && milliseconds == 1.5f);
  OK(cudaEventDestroy(start));
  OK(cudaStreamDestroy(stream));

  // CHECK-NEXT: cuMemsetD8_v2: 4
  // CHECK-NEXT: cuMemcpy: 4
  // CHECK-NEXT: cuFuncSetAttribute: 70000
  void *symbol;
  cudaFuncAttributes attributes;
  OK(cudaGetSymbolAddress(&symbol, variable));
  OK(cudaMemset(symbol, 2, 4));
  OK(cudaMemcpyFromSymbol(&value, variable, 4));
  OK(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 70000));
  OK(cudaFuncGetAttributes(&attributes, store));
  CHECK(value == 0x02020202 && attributes.sharedSizeBytes == 1001 && attributes.localSizeBytes == 1003);
  CHECK(attributes.maxThreadsPerBlock == 1000 && attributes.numRegs == 1004 && attributes.preferredShmemCarveout == 1009);

  // Each thread has its own device, and each device its own module.
  // CHECK-NEXT: cuDevicePrimaryCtxRetain: device 1
  // CHECK: cuModuleGetFunction: store
  // CHECK-NEXT: cuLaunchKernel:
  // CHECK-NEXT: cuCtxSynchronize: device 1
  // CHECK-NEXT: cuCtxSynchronize: device 0
  std::thread([] {
    OK(cudaSetDevice(1));
    Array<int> managed(1);
    store<<<1, 1>>>(managed, 43);
    FINISH();
  }).join();
  FINISH();

  // CHECK-NEXT: cuModuleUnload: device 0
  // CHECK-NEXT: cuDevicePrimaryCtxReset_v2: device 0
  // CHECK-NEXT: cuDevicePrimaryCtxRetain: device 0
  // CHECK-NEXT: cuModuleUnload: device 1
  OK(cudaFree(device));
  OK(cudaFreeHost(pinned));
  OK(cudaDeviceReset());
  OK(cudaFree(nullptr));
}

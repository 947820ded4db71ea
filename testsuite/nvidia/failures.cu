// A failure of any call to the driver reaches the program as a code, or is of no consequence.
//
// RUN: %double && %toolkit --offload-arch=sm_80 %s -o %t && export GOFFLOAD_DEVICE=cuda && %t | tail -1 | grep -x 'first error 0'
// RUN: for name in $(llvm-nm -DUj %t.driver/libcuda.so.1 | grep ^cu); do \
// RUN:   echo $name $(DOUBLE_FAIL=$name:2 %t 2>&1 | tail -1); done > %t.all
// RUN: not grep -Ev '^cu\w+ first error (0|2|3|100)$' %t.all
// RUN: FileCheck %s < %t.all
//
// CHECK-DAG: cuInit first error {{[1-9]}}
// CHECK-DAG: cuDevicePrimaryCtxRetain first error 2
// CHECK-DAG: cuMemAlloc_v2 first error 2
// CHECK-DAG: cuMemFree_v2 first error 2
// CHECK-DAG: cuModuleLoad{{.*}} first error 2
// CHECK-DAG: cuLaunchKernel first error 2
// CHECK-DAG: cuStreamSynchronize first error 2
// CHECK-DAG: cuEventRecord{{.*}} first error 2
#include <stdio.h>

extern "C" __global__ void store(int *at, int value) { *at = value; }
__device__ int variable;

int main() {
  int first = 0, host = 0, *device = nullptr, *pinned = nullptr, *managed = nullptr;
  auto call = [&](cudaError_t status) { first = first ? first : status; };
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaDeviceProp properties;
  cudaFuncAttributes attributes;
  size_t bytes;
  float time;

  // It goes on after a failure, as careless programs do.
  call(cudaGetDeviceProperties(&properties, 0)), call(cudaSetDevice(0)), call(cudaMemGetInfo(&bytes, &bytes));
  call(cudaMalloc(&device, 4)), call(cudaMallocHost(&pinned, 4)), call(cudaMallocManaged(&managed, 4));
  call(cudaStreamCreate(&stream)), call(cudaEventCreate(&event)), call(cudaFuncGetAttributes(&attributes, store));
  if (device) {
    call(cudaMemset(device, 0, 4)), call(cudaMemcpyAsync(device, &host, 4, cudaMemcpyHostToDevice, stream));
    store<<<1, 1, 0, stream>>>(device, 7);
    call(cudaGetLastError()), call(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
  }
  call(cudaMemcpyToSymbol(variable, &host, 4));
  if (event) call(cudaEventRecord(event, stream));
  if (!first) call(cudaEventSynchronize(event)), call(cudaEventElapsedTime(&time, event, event)), call(cudaStreamWaitEvent(stream, event));
  call(cudaStreamSynchronize(stream)), call(cudaDeviceSynchronize());
  call(event ? cudaEventDestroy(event) : cudaSuccess), call(stream ? cudaStreamDestroy(stream) : cudaSuccess);
  call(cudaFree(device)), call(cudaFreeHost(pinned)), call(cudaFree(managed)), call(cudaDeviceReset());
  printf("first error %d\n", first || host == 7 ? first : -1);
}

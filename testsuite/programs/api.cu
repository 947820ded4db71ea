// The runtime API: its commonest calls, launches, errors and device queries.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
// RUN: %if cuda-13 %{ %toolkit13 -O2 %s -o %t && %t %}
#include "check.h"

#include <thread>

namespace {

__global__ void add(int *values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void __launch_bounds__(64) bounded(int *out) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[25];
  dynamic[threadIdx.x] = fixed[threadIdx.x % 25] = 1;
  __syncthreads();
  *out = dynamic[0] + fixed[0];
}

#define LAUNCH_FAILS(error, ...) (__VA_ARGS__, FAILS(error, cudaPeekAtLastError()))

TEST(memory) {
  int host[64], *first, *second, *pinned, *mapped;
  for (int i = 0; i < 64; i++) host[i] = i;
  OK(cudaMalloc(&first, sizeof host));
  OK(cudaMalloc(&second, sizeof host));
  OK(cudaHostAlloc(&pinned, sizeof host, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  CHECK(reinterpret_cast<size_t>(first) % 256 == 0);
  OK(cudaMemcpy(first, host, sizeof host, cudaMemcpyHostToDevice));
  OK(cudaMemset(first + 60, 0xff, 2 * sizeof(int)));
  OK(cudaMemcpy(second, first, sizeof host, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(pinned, second, sizeof host, cudaMemcpyDefault));
  add<<<2, 32>>>(mapped, 1);
  FINISH();
  CHECK(pinned[59] == 60 && pinned[60] == 0 && pinned[61] == 0 && pinned[62] == 63);

  FAILS(cudaErrorInvalidValue, cudaMemcpy(first, host, 1 << 30, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(first, host, 4, static_cast<cudaMemcpyKind>(5)));
  FAILS(cudaErrorInvalidValue, cudaMemset(host, 0, 4));
  FAILS(cudaErrorInvalidValue, cudaFree(host));
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&mapped, 1ull << 50));
  OK(cudaFree(nullptr));
  OK(cudaFree(first));
  FAILS(cudaErrorInvalidValue, cudaFree(first));
  OK(cudaFree(second));
  OK(cudaFreeHost(pinned));

  size_t free, total;
  OK(cudaMemGetInfo(&free, &total));
  CHECK(0 < free && free <= total);
}

TEST(streams_and_events) {
  cudaStream_t producer, consumer;
  cudaEvent_t start, ready, untimed;
  int *values, *result;
  OK(cudaStreamCreate(&producer));
  OK(cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&ready));
  OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  OK(cudaMalloc(&values, sizeof(int) << 20));
  OK(cudaMallocHost(&result, sizeof(int)));

  OK(cudaEventRecord(start, producer));
  OK(cudaMemsetAsync(values, 0, sizeof(int) << 20, producer));
  add<<<4096, 256, 0, producer>>>(values, 5);
  OK(cudaEventRecord(ready, producer));
  OK(cudaStreamWaitEvent(consumer, ready, 0));
  int amount = 6;
  void *arguments[] = {&values, &amount};
  OK(cudaLaunchKernel(add, 4096, 256, arguments, 0, consumer));
  OK(cudaMemcpyAsync(result, values + (1 << 20) - 1, sizeof(int), cudaMemcpyDeviceToHost, consumer));
  OK(cudaEventRecord(untimed, consumer));
  OK(cudaEventSynchronize(untimed));
  CHECK(*result == 11);
  OK(cudaStreamSynchronize(consumer));
  OK(cudaStreamQuery(consumer));
  OK(cudaEventQuery(ready));

  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, ready));
  CHECK(milliseconds > 0);
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, untimed));
  for (cudaEvent_t event : {start, ready, untimed}) OK(cudaEventDestroy(event));
  for (cudaStream_t stream : {producer, consumer}) OK(cudaStreamDestroy(stream));
  OK(cudaFree(values));
  OK(cudaFreeHost(result));
}

TEST(launch_configurations) {
  Array<int> out(1024);
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, add<<<0, 1>>>(out, 1));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, add<<<1, 0>>>(out, 1));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, add<<<1, 1025>>>(out, 1));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, add<<<1, dim3(64, 32)>>>(out, 1));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, add<<<1, dim3(1, 1, 65)>>>(out, 1));
  LAUNCH_FAILS(cudaErrorInvalidConfiguration, add<<<dim3(1, 65536), 1>>>(out, 1));
  LAUNCH_FAILS(cudaErrorInvalidValue, bounded<<<1, 64, 48 << 10>>>(out));
  bounded<<<1, 65, 512>>>(out);
  CHECK(cudaGetLastError() != cudaSuccess);
  FAILS(cudaErrorInvalidDeviceFunction, cudaLaunchKernel(static_cast<const void *>(out.data), 1, 1, nullptr, 0, 0));
  FINISH();
  CHECK(out[0] == 0);

  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, bounded));
  CHECK(attributes.maxThreadsPerBlock == 64 && attributes.sharedSizeBytes >= 100 && attributes.sharedSizeBytes <= 128);
  OK(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  bounded<<<1, 64, 60 << 10>>>(out);
  FINISH();
  CHECK(out[0] == 2);
}

TEST(errors_belong_to_their_thread) {
  CHECK_STATUS(cudaErrorInvalidDevice, cudaSetDevice(1000));
  std::thread([] { OK(cudaGetLastError()); }).join();
  CHECK_STATUS(cudaErrorInvalidDevice, cudaGetLastError());
  CHECK(std::strcmp(cudaGetErrorName(cudaErrorInvalidDevice), "cudaErrorInvalidDevice") == 0);
  CHECK(std::strcmp(cudaGetErrorString(cudaSuccess), "no error") == 0);
}

TEST(launches_from_many_threads) {
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; i++)
    threads.emplace_back([i] {
      int *values, last;
      OK(cudaMalloc(&values, 256 * sizeof(int)));
      OK(cudaMemset(values, 0, 256 * sizeof(int)));
      for (int n = 0; n < 200; n++) add<<<8, 32>>>(values, i);
      OK(cudaMemcpy(&last, values + 255, sizeof last, cudaMemcpyDeviceToHost));
      CHECK(last == 200 * i);
      OK(cudaFree(values));
    });
  for (std::thread &thread : threads) thread.join();
}

TEST(device_queries) {
  int count, current = -1, processors, version;
  cudaDeviceProp device;
  OK(cudaGetDeviceCount(&count));
  OK(cudaSetDevice(0));
  OK(cudaGetDevice(&current));
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  CHECK(count >= 1 && current == 0 && device.name[0] && device.totalGlobalMem > 0 && device.major >= 7);
  CHECK(device.warpSize == 32 && device.maxThreadsPerBlock == 1024 && device.maxThreadsDim[2] == 64 && device.maxGridSize[1] == 65535);
  CHECK(device.multiProcessorCount == processors && processors > 0 && device.sharedMemPerBlock == 48 << 10 && device.managedMemory);
  OK(cudaDriverGetVersion(&version));
  CHECK(version >= 12000);
  OK(cudaRuntimeGetVersion(&version));
  CHECK(version / 1000 == CUDART_VERSION / 1000);
  FAILS(cudaErrorInvalidDevice, cudaGetDeviceProperties(&device, count));
}

TEST(settings_and_occupancy) {
  size_t limit;
  unsigned flags;
  cudaFuncCache cache;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  OK(cudaDeviceSetLimit(cudaLimit(5), 32)); // the L2 cache's fetch granularity, which is a hint
  OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  OK(cudaGetDeviceFlags(&flags));
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  cudaSharedMemConfig banks;
  OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeFourByte));
  OK(cudaDeviceGetSharedMemConfig(&banks));
  CHECK(banks == cudaSharedMemBankSizeFourByte);
#pragma clang diagnostic pop
  OK(cudaDeviceGetCacheConfig(&cache));
  OK(cudaFuncSetCacheConfig(add, cudaFuncCachePreferL1));
  CHECK(limit == 4096 && (flags & cudaDeviceScheduleMask) == cudaDeviceScheduleBlockingSync && cache == cudaFuncCachePreferShared);
  FAILS(cudaErrorInvalidValue, cudaSetDeviceFlags(1 << 12));

  int blocks, grid, threads;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 128, 0));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &threads, bounded));
  CHECK(blocks >= 1 && grid >= 1 && threads >= 32 && threads <= 64);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 128, 1 << 20));
  CHECK(blocks == 0);
}

// Every block waits for all the others, which only a cooperative launch allows.
__global__ void meet(int *arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < int(gridDim.x)) continue;
}

TEST(launches_with_attributes) {
  int processors;
  Array<int> out(64);
  void *arguments[] = {&out.data};
  OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaLaunchCooperativeKernel(meet, processors, 1, arguments));
  FAILS(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(meet, 1 << 20, 1, arguments));
  cudaLaunchConfig_t config = {2, 32, 0, nullptr, nullptr, 0};
  OK(cudaLaunchKernelEx(&config, add, out.data, char(3)));
  FINISH();
  CHECK(out[0] == processors + 3 && out[63] == 3);
}

__device__ int generation = 1;

TEST(reset) {
  int value = 2;
  OK(cudaMemcpyToSymbol(generation, &value, sizeof value));
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&value, generation, sizeof value));
  CHECK(value == 1);
}

} // namespace

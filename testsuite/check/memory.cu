// RUN: %builtin -O2 -lineinfo %wrong && %builtin -O2 -lineinfo %fixed
// RUN: %corpus && %corpus --tool memcheck
#include "Inputs/bugs.h"

// finds: out-of-bounds
// finds: global write of size 4
// finds: thread \(232,0,0\) of block \(3,0,0\) in unguarded\(float\*, int\)
// finds: 0 bytes after an allocation of 4000 bytes
// finds: happened 24 times
// finds: 1 error\n
__global__ void unguarded(float *out, int n) {
  if (!FIXED || globalIndex() < n) out[globalIndex()] = 1; // here
}
TEST(past_an_allocation) {
  Fresh<float> out(1000); // here
  unguarded<<<4, 256>>>(out, 1000);
}

// finds: out-of-bounds
// finds: read of size 1
// finds: 0 bytes after an allocation of 13 bytes
__global__ void readByte(const char *text, int at, int *out) { *out = text[at]; } // here
TEST(by_one_byte) { readByte<<<1, 1>>>(Zeros<char>(13), 13 - FIXED, Zeros<int>(1)); }

// finds: out-of-bounds
// finds: 1 bytes before an allocation
TEST(before_an_allocation) { readByte<<<1, 1>>>(Zeros<char>(13), FIXED - 1, Zeros<int>(1)); }

// finds: out-of-bounds
// finds: 12 bytes into an allocation of 14 bytes
__global__ void readWord(const char *bytes, int at, int *out) { *out = *reinterpret_cast<const int *>(bytes + at); }
TEST(half_outside) { readWord<<<1, 1>>>(Zeros<char>(14 + 2 * FIXED), 12, Zeros<int>(1)); }

// finds: out-of-bounds
// finds: happened 1048576 times
// finds: 1 error\n
__global__ void fill(int *out) { out[globalIndex()] = 1; }
TEST(a_million_through_null) {
  Fresh<int> out(1 << 20);
  fill<<<4096, 256>>>(FIXED ? out.data : nullptr);
  CHECK_STATUS(FIXED ? cudaSuccess : cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

// finds: out-of-bounds
// finds: 0 bytes after the __shared__ variable .*first of 128 bytes
__global__ void neighbours(int *out, int shift) {
  __shared__ int first[32], second[32];
  first[threadIdx.x] = second[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x + shift] + second[31 - threadIdx.x]; // here
}
TEST(into_the_next_shared_array) { neighbours<<<1, 32>>>(Fresh<int>(32), !FIXED); }

// finds: out-of-bounds
// finds: after the launch's dynamic shared memory of 64 bytes
__global__ void staged(int *out) {
  extern __shared__ int stage[];
  stage[threadIdx.x] = threadIdx.x; // here
  __syncthreads();
  out[threadIdx.x] = stage[0];
}
TEST(elements_for_bytes) { staged<<<1, 64, FIXED ? 64 * sizeof(int) : 64>>>(Fresh<int>(64)); }

// finds: out-of-bounds
// finds: 0 bytes after the variable table of 32 bytes
__device__ int table[8], other[8];
__global__ void tables() { table[threadIdx.x] = other[threadIdx.x % 8]; } // here
TEST(into_the_next_device_array) { tables<<<1, 9 - FIXED>>>(); }

// finds: out-of-bounds
// finds: the variable weights of 12 bytes
__constant__ float weights[3] = {1, 2, 3};
__global__ void weigh(float *out) { out[threadIdx.x] = weights[threadIdx.x]; } // here
TEST(past_constant_memory) { weigh<<<1, 4 - FIXED>>>(Fresh<float>(4)); }

// finds: out-of-bounds
// finds: local write
// finds: after the thread's local memory of 64 bytes
__device__ __noinline__ void number(int *array, int count) {
#pragma unroll 1
  for (int i = 0; i < count; i++) array[i] = i; // here
}
__global__ void inLocal(int *out, int count) {
  int array[16];
  number(array, count);
  out[threadIdx.x] = array[threadIdx.x % 16];
}
TEST(out_of_local_memory) { inLocal<<<1, 64>>>(Fresh<int>(64), 17 - FIXED); }

// finds: misaligned
// finds: read of size 16
__global__ void inFours(const float *in, float *out) {
  float4 four = reinterpret_cast<const float4 *>(in)[threadIdx.x]; // here
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}
TEST(a_misaligned_vector) { inFours<<<1, 8>>>(Zeros<float>(64) + (FIXED ? 4 : 2), Fresh<float>(8)); }

// finds: use-after-free
// finds: and freed
TEST(after_a_free) {
  int *data;
  OK(cudaMalloc(&data, 128));     // here
  if (!FIXED) OK(cudaFree(data)); // here
  Fresh<int> next(32);
  fill<<<1, 32>>>(data);
}

// finds: use-after-free
TEST(after_a_free_in_the_stream) {
  int *data;
  cudaStream_t s = newStream();
  OK(cudaMallocAsync(&data, 128, s));
  if (!FIXED) OK(cudaFreeAsync(data, s)); // here
  fill<<<1, 32, 0, s>>>(data);
  if (FIXED) OK(cudaFreeAsync(data, s));
  FINISH();
}

// finds: use-after-free
// finds: which a kernel made
__global__ void onTheHeap(int *out) {
  volatile int *own = static_cast<int *>(malloc(8)); // here
  if (*own = 1, !FIXED) free(const_cast<int *>(own));
  out[threadIdx.x] = *own; // here
}
TEST(after_a_free_in_the_kernel) { onTheHeap<<<1, 4>>>(Fresh<int>(4)); }

// finds: bad-free
// finds: of what has been freed
TEST(freed_twice) {
  Fresh<int> data(1);
  if (!FIXED) cudaFree(data); // here
}

// finds: out-of-bounds
// finds: Invalid copy or fill
TEST(a_copy_that_is_too_long) {
  int values[8] = {};
  cudaMemcpy(Fresh<int>(7 + FIXED), values, sizeof values, cudaMemcpyHostToDevice); // here
}

// finds: host-pointer
TEST(a_pageable_pointer) {
  std::vector<int> values(32);
  if (FIXED) OK(cudaHostRegister(values.data(), 128, 0));
  fill<<<1, 32>>>(values.data());
  CHECK_STATUS(FIXED ? cudaSuccess : cudaErrorIllegalAddress, cudaDeviceSynchronize());
  CHECK(values[31] == FIXED);
}

// finds: device-pointer
// finds: read of device memory on the host
// finds: 8 bytes into an allocation of 128 bytes
TEST(a_device_pointer_on_the_host) {
  int *data;
  OK(FIXED ? cudaMallocManaged(&data, 128) : cudaMalloc(&data, 128));
  fill<<<1, 32>>>(data);
  FINISH();
  CHECK(data[2] == 1); // here
}

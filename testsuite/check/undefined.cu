// RUN: %builtin -O2 -lineinfo %wrong -Wno-uninitialized && %builtin -O2 -lineinfo %fixed
// RUN: %corpus
#include "Inputs/bugs.h"

// finds: uninitialized
// finds: goes into a result
// finds: happened 32 times
__global__ void accumulate(float *sums) { sums[threadIdx.x] += 1; } // here
TEST(a_sum_that_starts_anywhere) {
  Fresh<float> sums(64);
  OK(cudaMemset(sums, 0, FIXED ? 256 : 128));
  accumulate<<<1, 64>>>(sums);
}

// finds: uninitialized
__global__ void copy(const float *from, float *to) { to[threadIdx.x] = from[threadIdx.x]; }
TEST(by_way_of_copies) {
  Fresh<float> first(64);
  Zeros<float> second(64), third(64);
  if (FIXED) OK(cudaMemset(first, 0, 256));
  copy<<<1, 64>>>(first, second);
  OK(cudaMemcpy(third, second, 256, cudaMemcpyDeviceToDevice));
  accumulate<<<1, 64>>>(third);
}

// finds: uninitialized
// finds: decides a branch
__global__ void onFlag(const int *flags, int *out) {
  int flag = flags[threadIdx.x]; // here
  if (flag) out[threadIdx.x] = 1; // here
}
TEST(a_branch) {
  Fresh<int> flags(32);
  if (FIXED) OK(cudaMemset(flags, 0, 128));
  onFlag<<<1, 32>>>(flags, Fresh<int>(32));
}

// finds: uninitialized
// finds: decides an address
__global__ void gather(const int *indices, int *out) { out[threadIdx.x] = indices[32 + indices[threadIdx.x] % 4]; } // here
TEST(an_address) {
  Fresh<int> indices(64);
  OK(cudaMemset(indices + !FIXED, 0, 252));
  gather<<<1, 32>>>(indices, Fresh<int>(32));
}

// finds: uninitialized
__global__ void sumOfBlock(const int *in, int *out, int n) {
  __shared__ int parts[64];
  if (int(threadIdx.x) < n) parts[threadIdx.x] = in[threadIdx.x];
  else if (FIXED) parts[threadIdx.x] = 0;
#pragma unroll 1
  for (unsigned step = 32; __syncthreads(), step > 16; step /= 2)
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step]; // here
  int sum = parts[threadIdx.x % 32];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) out[blockIdx.x] = sum; // here
}
TEST(through_shared_memory_and_shuffles) { sumOfBlock<<<2, 64>>>(Zeros<int>(64), Fresh<int>(2), 63); }

// finds: uninitialized
__global__ void histogram(int *out) {
  __shared__ int bins[32];
  if (FIXED || blockIdx.x == 0) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x / 2], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
TEST(what_the_last_block_has_left) { histogram<<<2, 32>>>(Zeros<int>(32)); }

// finds: uninitialized
__global__ void inLocal(int *out, int count) {
  int array[16];
  for (int i = 0; i < count; i++) array[i] = i;
  out[threadIdx.x] = 3 * array[threadIdx.x]; // here
}
TEST(a_local_array) { inLocal<<<1, 16>>>(Fresh<int>(16), 15 + FIXED); }

// finds: uninitialized
// finds: a local variable that has not been set
__global__ void dot(const float *in, float *out, int n) {
  float sum;
  if (FIXED) sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; i++) sum += in[i];
  *out = sum; // here
}
TEST(a_variable) { dot<<<1, 1>>>(Zeros<float>(8), Fresh<float>(1), 8); }

// finds: uninitialized
struct alignas(8) Padded {
  char tag;
  unsigned low : 3, high : 5;
  int value;
};
__global__ void set(Padded *p) { p[threadIdx.x].tag = 1, p[threadIdx.x].low = 2, p[threadIdx.x].value = threadIdx.x; }
__global__ void move(const Padded *from, Padded *to) {
  __shared__ Padded staged[32];
  staged[threadIdx.x] = from[threadIdx.x];
  __syncthreads();
  Padded p = staged[31 - threadIdx.x];
  if (p.tag == 1 && (FIXED ? p.low : p.high) < 5) p.value++, to[threadIdx.x] = p; // here
}
TEST(padding_and_bit_fields) {
  Fresh<Padded> from(32);
  set<<<1, 32>>>(from);
  move<<<1, 32>>>(from, Fresh<Padded>(32));
}

// What is computed and then thrown away is no fault.
__global__ void discards(const float *in, float *out, int n) {
  __shared__ float tile[64];
  if (int(threadIdx.x) < n) tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float scaled = sqrtf(tile[63 - threadIdx.x]) / 3 + in[threadIdx.x];
  __syncthreads();
  tile[threadIdx.x] = scaled;
  __syncthreads();
  out[threadIdx.x] = 63 - int(threadIdx.x) < n ? tile[threadIdx.x] : 0;
}
TEST(what_is_thrown_away) { discards<<<1, 64>>>(Zeros<float>(64), Fresh<float>(64), 10); }

// RUN: %builtin -O2 -lineinfo %wrong && %builtin -O2 -lineinfo %fixed
// RUN: %corpus && %corpus --tool synccheck
#include "Inputs/bugs.h"

// finds: divergent-barrier
// finds: not all threads
__global__ void someWait(int *out, unsigned waiting) {
  if (threadIdx.x < waiting)
    __syncthreads(); // here
  out[threadIdx.x] = 1;
}
TEST(under_a_branch) { someWait<<<1, 64>>>(Fresh<int>(64), FIXED ? 64 : 16); }

// finds: divergent-barrier
__global__ void inLoop(int *out, int n) {
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    __syncthreads(); // here
    out[i] = 1;
  }
}
TEST(in_a_loop_of_unequal_lengths) { inLoop<<<1, 64>>>(Fresh<int>(192), FIXED ? 192 : 150); }

// finds: divergent-barrier
// finds: different barriers
__global__ void inTwoBranches(int *out, unsigned bound) {
  if (threadIdx.x < bound) {
    atomicAdd(out, 1);
    __syncthreads(); // here
    atomicOr(out + 1, 1);
  } else {
    atomicMax(out + 2, 1);
    __syncthreads(); // here
    atomicXor(out + 3, 1);
  }
}
TEST(in_two_branches) { inTwoBranches<<<1, 64>>>(Zeros<int>(4), FIXED ? 64 : 32); }

// Threads may return before a barrier.
__global__ void returnsEarly(int *out, unsigned n) {
  if (threadIdx.x >= n) return;
  out[threadIdx.x] = 1;
  __syncthreads();
  out[n + threadIdx.x] = out[0];
}
TEST(an_early_return) { returnsEarly<<<1, 64>>>(Fresh<int>(80), 40); }

// finds: bad-mask
// finds: the mask is 0x0000ffff
// finds: happened 16 times
__global__ void votes(unsigned *out, unsigned mask) { out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 2); } // here
TEST(a_mask_without_its_caller) { votes<<<1, 32>>>(Fresh<unsigned>(32), FIXED ? ~0u : 0xffff); }

// finds: absent-lane
__global__ void sumOfSome(int *out, unsigned n) {
  if (threadIdx.x >= n) return;
  int sum = 1;
  for (unsigned step = 16; step > 0; step /= 2) {
    int other = __shfl_down_sync((1u << n) - 1, sum, step);
    if (!FIXED || threadIdx.x + step < n) sum += other;
  }
  if (threadIdx.x == 0) *out = sum; // here
}
TEST(a_shuffle_from_beyond_the_mask) { sumOfSome<<<1, 32>>>(Fresh<int>(1), 20); }

// finds: deadlock
__global__ void waitsForEver(int *out, unsigned mask) {
  if (threadIdx.x < 16) __syncwarp(mask);
  __syncthreads();
  out[threadIdx.x] = 1;
}
TEST(a_mask_with_lanes_that_never_come) { waitsForEver<<<1, 32>>>(Fresh<int>(32), FIXED ? 0xffff : ~0u); }

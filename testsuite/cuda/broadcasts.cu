// A kernel that reuses shared memory without a barrier passes as it does on a GPU, and goffload check finds the race.
//
// RUN: %builtin -O2 %s -o %t && %t
// RUN: not goffload check %t 2>&1 | grep 'Race reported in shared memory'
#include "../programs/check.h"

namespace {

__device__ int warpSum(int x) {
  for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

__device__ int blockSum(int x) {
  __shared__ int sums[32];
  unsigned lane = threadIdx.x % 32;
  if (x = warpSum(x); lane == 0) sums[threadIdx.x / 32] = x;
  __syncthreads();
  return warpSum(lane < blockDim.x / 32 ? sums[lane] : 0);
}

__global__ void sumTwice(int *out) { out[threadIdx.x] = blockSum(blockSum(1)); }

TEST(a_reduction_is_used_twice) {
  Array<int> out(128);
  sumTwice<<<1, 128>>>(out);
  FINISH();
  for (int i = 0; i < 128; i++) CHECK(out[i] == 128 * 128);
}

__global__ void scaleRounds(int *out, int count, int rounds) {
  __shared__ int factor;
  for (int round = 0; round < rounds; round++) {
    if (threadIdx.x == 0) factor = round + 1;
    __syncthreads();
    int own = factor;
    for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] += own;
  }
}

TEST(one_thread_publishes_a_value_in_each_round) {
  Array<int> out(1000);
  scaleRounds<<<1, 96>>>(out, 1000, 4);
  FINISH();
  for (int i = 0; i < 1000; i++) CHECK(out[i] == 10);
}

}  // namespace

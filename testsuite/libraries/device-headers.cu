// Cooperative groups, cuda::atomic, halves and cuRAND's generators, from NVIDIA's headers.
//
// REQUIRES: cuda-13
// RUN: %toolkit13 -O2 %s -o %t && %t
#include "../programs/check.h"

#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>

namespace {

namespace cg = cooperative_groups;

__global__ void groups(int *sums, int *scans, int *ranks) {
  int i = cg::this_thread_block().thread_rank();
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  sums[i] = cg::reduce(tile, i, cg::plus<int>());
  scans[i] = cg::inclusive_scan(tile, i);
  auto same = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), i % 3);
  ranks[i] = same.shfl(i, 0) + 100 * same.thread_rank();
}

__global__ void acrossBlocks(int *slots, int *seen) {
  slots[blockIdx.x] = blockIdx.x + 1;
  cg::this_grid().sync();
  seen[blockIdx.x] = slots[(blockIdx.x + 1) % gridDim.x];
}

TEST(cooperative_groups) {
  Array<int> sums(64), scans(64), ranks(64);
  groups<<<1, 64>>>(sums, scans, ranks);
  FINISH();
  for (int i = 0; i < 64; i++) {
    int first = i / 8 * 8, rank = i % 32 / 3;
    CHECK(sums[i] == 8 * first + 28 && scans[i] == (first + i) * (i - first + 1) / 2 && ranks[i] == i - 3 * rank + 100 * rank);
  }
  int blocks;
  OK(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
  Array<int> slots(blocks), seen(blocks);
  void *arguments[] = {&slots.data, &seen.data};
  OK(cudaLaunchCooperativeKernel(acrossBlocks, blocks, 64, arguments));
  FINISH();
  for (int i = 0; i < blocks; i++) CHECK(seen[i] == (i + 1) % blocks + 1);
}

struct Shared {
  cuda::atomic<int, cuda::thread_scope_device> lock, most;
  cuda::atomic<float, cuda::thread_scope_device> sum;
  int guarded;
  unsigned short narrow;
};

__global__ void atomics(Shared *s) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s->most.fetch_max(i), s->sum.fetch_add(0.5f);
  for (int free = 0; !s->lock.compare_exchange_weak(free, 1, cuda::memory_order_acquire);) free = 0;
  s->guarded += i;
  s->lock.store(0, cuda::memory_order_release);
  cuda::atomic_ref<unsigned short, cuda::thread_scope_device>(s->narrow) += 3;
}

TEST(cuda_atomic) {
  Array<Shared> s(1);
  atomics<<<6, 50>>>(s);
  FINISH();
  CHECK(s[0].most == 299 && s[0].sum == 150 && s[0].guarded == 299 * 150 && s[0].narrow == 900);
}

__global__ void halves(float *out, __half *total) {
  __half x = __float2half(threadIdx.x + 0.25f);
  __half2 pair = __hfma2(__halves2half2(x, -x), __float2half2_rn(2), __floats2half2_rn(1, 3));
  float *mine = out + 4 * threadIdx.x;
  mine[0] = __low2float(pair), mine[1] = __high2float(__shfl_xor_sync(~0u, pair, 1));
  mine[2] = hsqrt(x * x), mine[3] = __bfloat162float(__float2bfloat16(257 + 2.0f * threadIdx.x));
  atomicAdd(total, x);
}

TEST(cuda_fp16) {
  Array<float> out(4 * 32);
  Array<__half> total(1);
  halves<<<1, 32>>>(out, total);
  FINISH();
  for (int i = 0; i < 32; i++) {
    CHECK(out[4 * i] == 2 * i + 1.5f && out[4 * i + 1] == 2.5f - 2 * (i ^ 1) && std::fabs(out[4 * i + 2] - (i + 0.25f)) < 0.02f);
    CHECK(out[4 * i + 3] == 256 + (i + 1) / 2 * 4); // ties go to even
  }
  CHECK(__half2float(*total) == 504);
}

constexpr int kDraws = 1000;

__global__ void draw(uint4 *philox, double *moments) {
  curandStatePhilox4_32_10_t counter;
  curand_init(0, 0, 0, &counter);
  if (threadIdx.x == 0) *philox = curand4(&counter);
  curandState state;
  curand_init(1234, threadIdx.x, 0, &state);
  for (int i = 0; i < kDraws; i++) {
    double normal = curand_normal(&state);
    atomicAdd(moments, curand_uniform(&state)), atomicAdd(moments + 1, normal), atomicAdd(moments + 2, normal * normal);
  }
}

TEST(curand) {
  Array<uint4> philox(1);
  Array<double> moments(3);
  draw<<<1, 64>>>(philox, moments);
  FINISH();
  // Random123's known answer for a key and a counter of zeros.
  CHECK(philox[0].x == 0x6627e8d5 && philox[0].y == 0xe169c58d && philox[0].z == 0xbc57ac4c && philox[0].w == 0x9b00dbd8);
  const double n = 64 * kDraws;
  CHECK(std::fabs(moments[0] / n - 0.5) < 0.01 && std::fabs(moments[1] / n) < 0.02 && std::fabs(moments[2] / n - 1) < 0.03);
}

} // namespace

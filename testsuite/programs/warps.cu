// Shuffles, votes, matches and reductions.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 --offload-arch=sm_80,cpu %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

namespace {

constexpr unsigned kAll = 0xffffffff;

template <class T> __global__ void shuffle(const T *in, T *out, int width) {
  int t = threadIdx.x;
  out[4 * t] = __shfl_sync(kAll, in[t], t * 7 + 3, width);
  out[4 * t + 1] = __shfl_up_sync(kAll, in[t], 3, width);
  out[4 * t + 2] = __shfl_down_sync(kAll, in[t], 3, width);
  out[4 * t + 3] = __shfl_xor_sync(kAll, in[t], 5, width);
}

template <class T> void checkShuffles(T scale) {
  for (int width : {32, 8}) {
    Array<T> in(64), out(4 * 64);
    for (int t = 0; t < 64; t++) in[t] = scale * (t + 1);
    shuffle<T><<<1, 64>>>(in, out, width);
    FINISH();
    for (int t = 0; t < 64; t++) {
      int lane = t % width;
      CHECK(out[4 * t] == in[t - lane + (t * 7 + 3) % width]);
      CHECK(out[4 * t + 1] == in[lane >= 3 ? t - 3 : t]);
      CHECK(out[4 * t + 2] == in[lane + 3 < width ? t + 3 : t]);
      CHECK(out[4 * t + 3] == in[t ^ 5]);
    }
  }
}

TEST(shuffles) {
  checkShuffles(-3);
  checkShuffles(0.5f);
  checkShuffles(1.0 / 3);
  checkShuffles(0x100000001ull);
}

__global__ void vote(unsigned *out) {
  int t = threadIdx.x, same;
  unsigned *mine = out + 6 * t;
  mine[0] = __ballot_sync(kAll, t % 3 == 0);
  mine[1] = !!__all_sync(kAll, t < 40);
  mine[2] = !!__any_sync(kAll, t == 40);
  mine[3] = !!__uni_sync(kAll, t < 40);
  mine[4] = __match_any_sync(kAll, (long long)(t / 4) << 40);
  mine[5] = __match_all_sync(kAll, t < 40 ? 1 : 2, &same);
  if (!same) mine[5] += 1;
}

TEST(votes) {
  Array<unsigned> out(6 * 64);
  vote<<<1, 64>>>(out);
  FINISH();
  for (int t = 0; t < 64; t++) {
    const unsigned *mine = out + 6 * t;
    bool first = t < 32;
    CHECK(mine[0] == (first ? 0x49249249 : 0x92492492));
    CHECK(mine[1] == first && mine[2] == !first && mine[3] == first);
    CHECK(mine[4] == 0xfu << t % 32 / 4 * 4 && mine[5] == (first ? kAll : 1));
  }
}

// Odd and even lanes reduce among themselves, with different numbers of steps.
__global__ void diverge(int *out) {
  int t = threadIdx.x, sum = t;
  if (t % 2) {
    for (int step = 2; step < 32; step *= 2) sum += __shfl_xor_sync(0xaaaaaaaa, sum, step);
  } else {
    sum = __popc(__ballot_sync(0x55555555, t % 32 < 10));
  }
  __shared__ int sums[64];
  sums[t] = sum;
  __syncwarp();
  out[t] = sums[t ^ 1];
}

TEST(warp_operations_under_divergence) {
  Array<int> out(64);
  diverge<<<1, 64>>>(out);
  FINISH();
  for (int t = 0; t < 64; t++) CHECK(out[t] == (t % 2 ? 5 : t < 32 ? 256 : 256 + 16 * 32));
}

// The last warp is partial, and some of its lanes have left.
__global__ void ragged(unsigned *out) {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  if (t >= 37) return;
  out[t] = __ballot_sync(t < 32 ? kAll : 0x1f, 1);
  unsigned active = __activemask();
  if (!(active >> t % 32 & 1) || active & ~out[t]) out[t] = 0;
}

TEST(partial_warps) {
  Array<unsigned> out(40);
  ragged<<<1, dim3(10, 4)>>>(out);
  FINISH();
  for (int t = 0; t < 40; t++) CHECK(out[t] == (t < 32 ? kAll : t < 37 ? 0x1f : 0));
}

// The lanes below ten reduce among themselves, and so do the rest.
__global__ void reduce(int *out) {
  int t = threadIdx.x, sum = 0, least = 0;
  unsigned mask = t < 10 ? 0x3ff : ~0x3ffu;
#if __CUDA_ARCH__ >= 800
  sum = __reduce_add_sync(mask, t), least = __reduce_min_sync(mask, -t);
#else
  for (unsigned rest = mask; rest; rest &= rest - 1) {
    int other = __shfl_sync(mask, t, __ffs(rest) - 1);
    sum += other, least = min(least, -other);
  }
#endif
  out[t] = 100 * sum + least;
}

TEST(warp_reductions) {
  Array<int> out(32);
  reduce<<<1, 32>>>(out);
  FINISH();
  for (int t = 0; t < 32; t++) CHECK(out[t] == (t < 10 ? 4500 - 9 : 45100 - 31));
}

// Lanes meet at shuffles in different places, and at the barriers after them, each with its own values.
__global__ void meetApart(int *out, int turns) {
  __shared__ int sums[64];
  int t = threadIdx.x, value = t, kept[4] = {t, 2 * t, 3 * t, 4 * t};
  for (int turn = 0; turn < turns; turn++) {
    if (t % 3 == turn % 3) value = __shfl_xor_sync(kAll, value + 100, 1) * 3;
    else value = __shfl_xor_sync(kAll, value, 1) + kept[turn % 4];
    sums[t] = value;
    __syncthreads();
    kept[turn % 4] = sums[63 - t] % 7;
    __syncthreads();
  }
  out[blockIdx.x * 64 + t] = value;
}

TEST(shuffles_that_meet_from_different_branches) {
  const int turns = 6;
  Array<int> out(3 * 64);
  meetApart<<<3, 64>>>(out, turns);
  FINISH();
  int values[64], given[64], kept[64][4];
  for (int t = 0; t < 64; t++)
    for (int i = 0; i < 4; i++) values[t] = t, kept[t][i] = (i + 1) * t;
  for (int turn = 0; turn < turns; turn++) {
    for (int t = 0; t < 64; t++) given[t] = values[t] + (t % 3 == turn % 3 ? 100 : 0);
    for (int t = 0; t < 64; t++) values[t] = t % 3 == turn % 3 ? given[t ^ 1] * 3 : given[t ^ 1] + kept[t][turn % 4];
    for (int t = 0; t < 64; t++) kept[t][turn % 4] = values[63 - t] % 7;
  }
  for (int i = 0; i < 3 * 64; i++) CHECK(out[i] == values[i % 64]);
}

// The lane that gets the lock has to run on while the others of its warp spin.
__global__ void countUnderLock(int *lock, volatile int *counts) {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  while (atomicCAS(lock, 0, 1)) continue;
  counts[0] = counts[0] + t;
  __threadfence();
  atomicExch(lock, 0);
  int others = __popc(__ballot_sync(kAll, t % 4 == 0));
  if (__syncthreads_count(others == 8) == 64 && t == 0) atomicAdd(const_cast<int *>(counts + 1), 1);
}

TEST(a_lock_within_a_warp) {
  for (dim3 shape : {dim3(64), dim3(8, 8)}) {
    Array<int> lock(1), counts(2);
    countUnderLock<<<5, shape>>>(lock, counts);
    FINISH();
    CHECK(counts[0] == 5 * 63 * 32 && counts[1] == 5);
  }
}

} // namespace

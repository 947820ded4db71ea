// Atomics in global and shared memory, from many blocks at once.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

namespace {

struct Totals {
  int sum, difference, least, most, exchanged;
  unsigned unsignedMost, ands, ors, xors, up, down;
  unsigned long long wide, wideLeast;
  float single;
  double twice, product;
};

__global__ void contend(Totals *totals) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&totals->sum, t);
  atomicSub(&totals->difference, 2);
  atomicMin(&totals->least, 50 - t);
  atomicMax(&totals->most, t - 50);
  atomicAdd(&totals->sum, atomicExch(&totals->exchanged, 1));
  atomicMax_system(&totals->unsignedMost, t == 77 ? 0x80000000u : 5u);
  atomicAnd(&totals->ands, ~(1u << t % 16));
  atomicOr(&totals->ors, 1u << t % 20);
  atomicXor(&totals->xors, t < 3 ? 1u << t : 0);
  atomicInc(&totals->up, 999);
  atomicDec(&totals->down, 999);
  atomicAdd(&totals->wide, 1ull << 33);
  atomicMin(&totals->wideLeast, (1ull << 40) + t);
  atomicAdd(&totals->single, 0.5f);
  atomicAdd(&totals->twice, 0.25);
  if (t % 1000 == 0) {
    auto *bits = reinterpret_cast<unsigned long long *>(&totals->product);
    for (unsigned long long seen = 0, old;; seen = old)
      if ((old = atomicCAS(bits, seen, __double_as_longlong(__longlong_as_double(seen) * 2))) == seen) break;
  }
}

TEST(global_atomics) {
  const int n = 200 * 128;
  Array<Totals> totals(1);
  Totals &all = totals[0];
  all.ands = ~0u, all.wideLeast = ~0ull, all.product = 3;
  contend<<<200, 128>>>(totals);
  FINISH();
  CHECK(all.sum == n * (n - 1) / 2 + n - 1 && all.difference == -2 * n && all.least == 51 - n && all.most == n - 51);
  CHECK(all.unsignedMost == 0x80000000 && all.ands == 0xffff0000 && all.ors == 0xfffff && all.xors == 7);
  CHECK(all.up == n % 1000 && all.down == 1000 - n % 1000);
  CHECK(all.wide == (unsigned long long)n << 33 && all.wideLeast == 1ull << 40);
  CHECK(all.single == n / 2 && all.twice == n / 4 && all.product == 3 << 26);
}

__global__ void histogram(unsigned *bins) {
  __shared__ unsigned local[16];
  if (threadIdx.x < 16) local[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&local[threadIdx.x * threadIdx.x % 16], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

TEST(shared_atomics) {
  Array<unsigned> bins(16);
  histogram<<<50, 256>>>(bins);
  FINISH();
  for (int bin = 0; bin < 16; bin++) CHECK(bins[bin] == (bin == 0 || bin == 1 || bin == 4 || bin == 9 ? 50 * 64 : 0));
}

// Each thread waits for the one after it, so none can finish by running alone.
__global__ void relay(int *turn, int *order) {
  int mine = blockDim.x - 1 - threadIdx.x;
  for (bool done = false; !done;)
    if ((done = atomicAdd(turn, 0) == mine)) {
      order[mine] = threadIdx.x;
      __threadfence();
      atomicAdd(turn, 1);
    }
}

TEST(spinning_on_another_thread) {
  Array<int> turn(1), order(48);
  relay<<<1, 48>>>(turn, order);
  FINISH();
  for (int i = 0; i < 48; i++) CHECK(order[i] == 47 - i);
}

} // namespace

// How the CPU device takes turns among threads: lanes rejoin after a branch, and no spin-wait hangs.
//
// RUN: %builtin --offload-arch=cpu -O0 %s -o %t -pthread && env GOFFLOAD_CPU_DEVICES=2 timeout 100 %t
// RUN: %builtin --offload-arch=cpu -O2 %s -o %t -pthread && env GOFFLOAD_CPU_DEVICES=2 timeout 100 %t
// RUN: env GOFFLOAD_CPU_DEVICES=2 GOFFLOAD_CPU_LEVEL=1 timeout 100 %t
// RUN: goffload inspect %t | FileCheck %s --implicit-check-not='one thread'
// CHECK: waitForLastWarp(
// CHECK-NEXT: runs one thread at a time: it may wait for other threads in a function that is recursive, huge or called through a pointer
// CHECK: recurse(
// CHECK-NEXT: runs one thread at a time:
// CHECK: useTable(
// CHECK-NEXT: runs one thread at a time: a thread has more than 16 KiB of local memory
#include "../programs/check.h"

#include <algorithm>
#include <pthread.h>

namespace {

__global__ void takeTickets(int *next, int *served, int count) {
  while (true) {
    int first = 0;
    if (threadIdx.x % 32 == 3) first = atomicAdd(next, 32);
    first = __shfl_sync(__activemask(), first, 3);
    if (first >= count) return;
    served[first + threadIdx.x % 32]++;
  }
}

TEST(activemask_has_the_lanes_that_took_a_branch) {
  Array<int> next(1), served(64000);
  takeTickets<<<2, 64>>>(next, served, 64000);
  FINISH();
  CHECK(std::count(served + 0, served + 64000, 1) == 64000);
}

// Each turn has other lanes at work, and those that skip one must not run ahead.
__global__ void sortWarp(int *values, int count) {
  __shared__ volatile int cells[32];
  int lane = threadIdx.x;
  cells[lane] = values[lane];
  for (int size = 2; size <= count; size *= 2)
    for (int gap = size / 2; gap > 0; gap /= 2) {
      int other = lane ^ gap;
      if (other < lane) continue;
      int mine = cells[lane], theirs = cells[other];
      if ((mine > theirs) == !(lane & size)) cells[lane] = theirs, cells[other] = mine;
    }
  values[lane] = cells[31 - lane];
}

TEST(volatile_shared_memory_rejoins_a_warp) {
  Array<int> values(32);
  for (int i = 0; i < 32; i++) values[i] = (11 * i + 5) % 32;
  sortWarp<<<1, 32>>>(values, 32);
  FINISH();
  for (int i = 0; i < 32; i++) CHECK(values[i] == 31 - i);
}

__global__ void passBaton(int *order) {
  __shared__ volatile int turn;
  turn = 31;
  __syncwarp();
  while (turn != int(threadIdx.x)) continue;
  *order = *order * 3 + threadIdx.x % 2;
  *order %= 1000003;
  turn = threadIdx.x - 1;
}

TEST(lanes_can_still_wait_for_one_another) {
  Array<int> order(1);
  passBaton<<<1, 32>>>(order);
  FINISH();
  int expected = 0;
  for (int lane = 31; lane >= 0; lane--) expected = (expected * 3 + lane % 2) % 1000003;
  CHECK(order[0] == expected);
}

struct Flag {
  __device__ virtual bool raised(int *) = 0;
};
struct AtomicFlag : Flag {
  __device__ bool raised(int *at) override { return atomicOr(at, 0); }
};
struct UncachedFlag : Flag {
  __device__ bool raised(int *at) override { return __ldcv(at); }
};

__global__ void waitForLastWarp(int *flags, int way) {
  AtomicFlag atomic;
  UncachedFlag uncached;
  Flag *volatile flag = way == 0 ? static_cast<Flag *>(&atomic) : &uncached;
  if (threadIdx.x == 32) atomicExch(flags, 1);
  if (threadIdx.x != 0) return;
  if (way < 2) while (!flag->raised(flags)) continue;
  if (way == 2) while (!__ldcv(flags)) continue;
  if (way == 3) while (!__ldcg(flags)) __threadfence_block();
  flags[1] = 7;
}

TEST(a_spin_wait_lets_other_warps_run) {
  for (int way = 0; way < 4; way++) {
    Array<int> flags(2);
    waitForLastWarp<<<1, 64>>>(flags, way);
    FINISH();
    CHECK(flags[1] == 7);
  }
}

__global__ void meetEveryBlock(unsigned *arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < 2 * gridDim.x) continue;
}

TEST(cooperative_grids_on_two_devices_run_at_once) {
  Array<unsigned> arrived(1);
  int blocks;
  OK(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
  void *arguments[] = {&arrived.data};
  for (int device : {1, 0}) OK(cudaSetDevice(device)), OK(cudaLaunchCooperativeKernel((void *)meetEveryBlock, blocks, 1, arguments, 0, 0));
  for (int device : {1, 0}) OK(cudaSetDevice(device)), FINISH();
  CHECK(arrived[0] == 2u * blocks);
}

// The forms from before Volta, which nvcc 12 emits by default.
__global__ void withoutMasks(unsigned *out) {
  if (threadIdx.x % 4 == 0) return;
  unsigned lanes, neighbour;
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 8; vote.ballot.b32 %0, p; }" : "=r"(lanes) : "r"(threadIdx.x));
  asm volatile("shfl.idx.b32 %0, %1, 5, 31;" : "=r"(neighbour) : "r"(threadIdx.x * 1000));
  out[threadIdx.x] = lanes + neighbour;
}

TEST(shuffles_and_votes_without_a_mask) {
  Array<unsigned> out(32);
  withoutMasks<<<1, 32>>>(out);
  FINISH();
  CHECK(out[1] == 0xee + 5000 && out[31] == out[1] && out[4] == 0);
}

// Its wait gives each thread a stack of its own.
__device__ __noinline__ int descend(int *counter, int depth) {
  volatile int trail[40];
  trail[depth % 40] = depth > 0;
  while (atomicCAS(counter, 0, 0)) continue;
  return depth ? descend(counter, depth - 1) + trail[depth % 40] : 0;
}
__global__ void recurse(int *out) { out[1] = descend(out, 1400); }

TEST(a_thread_has_the_stack_that_was_asked_for) {
  Array<int> out(2);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 480 << 10));
  recurse<<<1, 1>>>(out);
  FINISH();
  CHECK(out[1] == 1400);
}

__device__ __noinline__ int fillTable(int index) {
  volatile int table[60000];
  for (int i = 0; i < 60000; i++) table[i] = i + 1;
  return table[index];
}
__global__ void useTable(int *out) { *out = fillTable(*out); }

TEST(a_kernel_stays_off_a_small_stack_of_the_hosts) {
  alignas(4096) static struct { char below[256 << 10], stack[128 << 10]; } memory;
  Array<int> out(1);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, memory.stack, sizeof memory.stack);
  auto launch = [](void *out) -> void * {
    for (int i = 0; i < 50; i++) useTable<<<1, 1>>>(static_cast<int *>(out)), FINISH();
    return nullptr;
  };
  CHECK(pthread_create(&thread, &attributes, launch, out) == 0 && pthread_join(thread, nullptr) == 0);
  CHECK(out[0] == 50 && std::count(memory.below, std::end(memory.below), 0) == sizeof memory.below);
}

}  // namespace

// RUN: %builtin -O2 -lineinfo %wrong && %builtin -O2 -lineinfo %fixed
// RUN: %corpus
#include "Inputs/bugs.h"

// finds: race
// finds: shared memory between warps of a block
// finds: 1 error\n
__global__ void reverse(int *data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x]; // here
  if (FIXED) __syncthreads();
  data[threadIdx.x] = threadIdx.x < 32 ? 0 : tile[63 - threadIdx.x]; // here
}
TEST(hidden_by_the_order_of_warps) { reverse<<<1, 64>>>(Zeros<int>(64)); }

// finds: race
__global__ void inTiles(const int *in, int *out) {
  __shared__ int tile[64];
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < 4; i++) {
    tile[threadIdx.x] = in[64 * i + threadIdx.x] + i; // here
    __syncthreads();
    sum += tile[63 - threadIdx.x]; // here
    if (FIXED) __syncthreads();
  }
  out[globalIndex()] = sum;
}
TEST(a_tile_that_is_written_too_soon) { inTiles<<<3, 64>>>(Zeros<int>(256), Fresh<int>(192)); }

// finds: race
// finds: between lanes of a warp
__global__ void amongLanes(int *out) {
  __shared__ int words[32];
  words[threadIdx.x] = 0;
  __syncwarp();
  words[threadIdx.x] = threadIdx.x + *out; // here
  __syncwarp(FIXED ? ~0u : threadIdx.x < 16 ? 0xffff : 0xffff0000);
  out[1 + threadIdx.x] = words[threadIdx.x ^ 16]; // here
}
TEST(lanes_that_meet_in_halves) { amongLanes<<<1, 32>>>(Zeros<int>(33)); }

// finds: race
// finds: between lanes of a warp
__global__ void asBeforeVolta(int *out) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = 1, sums[32 + threadIdx.x] = 0;
  __syncwarp();
  for (int step = 16; step > 0; step /= 2) {
    int sum = sums[threadIdx.x] + sums[threadIdx.x + step]; // here
    if (FIXED) __syncwarp();
    sums[threadIdx.x] = sum; // here
    if (FIXED) __syncwarp();
  }
  out[threadIdx.x] = sums[0];
}
TEST(volatile_data) { asBeforeVolta<<<1, 32>>>(Fresh<int>(32)); }

// A volatile flag is no race, whoever raises it, and wherever it is looked at.
__global__ void search(volatile int *found, volatile int *turn, int *out) {
  __shared__ int seen;
  if (threadIdx.x == 0) seen = *found;
  __syncthreads();
  if (!seen && threadIdx.x % 7 == 0) *found = 1, out[globalIndex()] = 1;
  while (threadIdx.x == 0 && *turn != int(blockIdx.x)) continue;
  if (threadIdx.x == 0) *turn = blockIdx.x + 1;
}
TEST(volatile_flags) { search<<<4, 64>>>(Zeros<int>(1), Zeros<int>(1), Fresh<int>(256)); }

// finds: race
// finds: global memory between blocks
// finds: an allocation of 4 bytes
__global__ void count(int *total) {
  if (threadIdx.x != 0) return;
  if (FIXED) atomicAdd(total, 1);
  else *total += 1; // here
}
TEST(a_sum_of_blocks) { count<<<50, 32>>>(Zeros<int>(1)); }

// finds: race
__global__ void smooth(const float *in, float *out) { out[globalIndex()] = in[globalIndex() + 1] + 1; } // here
TEST(a_stencil_in_place) {
  Zeros<float> in(257), out(257);
  smooth<<<4, 64>>>(in, FIXED ? out : in);
}

// finds: race
__global__ void oneWriter(int *data, int *out) {
  out[globalIndex()] = *data; // here
  __syncthreads();
  if (globalIndex() == 999) data[FIXED] = 1; // here
}
TEST(many_readers_and_then_a_writer) { oneWriter<<<10, 100>>>(Zeros<int>(2), Fresh<int>(1000)); }

// finds: race
// finds: write of size 1
__global__ void inBytes(char *out) { out[threadIdx.x - (!FIXED && threadIdx.x == 7)] = threadIdx.x; } // here
TEST(bytes_of_one_word) { inBytes<<<1, 64>>>(Fresh<char>(64)); }

// finds: race
__global__ void raise(int *flag) { *flag = FIXED ? 1 : 1 + threadIdx.x % 2; } // here
TEST(all_write_one_value) { raise<<<2, 64>>>(Zeros<int>(1)); }

// finds: race
// finds: scope is too narrow
__global__ void narrow(int *total) { FIXED ? atomicAdd(total, 1) : atomicAdd_block(total, 1); } // here
TEST(an_atomic_of_the_block) { narrow<<<2, 32>>>(Zeros<int>(1)); }

// finds: race
__global__ void resets(int *total) {
  if (threadIdx.x == 0) *total = 5; // here
  if (FIXED) __syncthreads();
  atomicAdd(total, 1);
}
TEST(an_atomic_beside_a_store) { resets<<<1, 64>>>(Zeros<int>(1)); }

enum Fence { NONE, BLOCK, DEVICE };
__device__ void fence(Fence f) {
  if (f == BLOCK) __threadfence_block();
  if (f == DEVICE) __threadfence();
}

// finds: race
// finds: between blocks
__global__ void lastBlockAdds(int *parts, unsigned *done, Fence before, Fence after) {
  __shared__ bool isLast;
  parts[globalIndex()] = 1; // here
  __syncthreads();
  if (threadIdx.x == 0) fence(before), isLast = atomicInc(done, gridDim.x) == gridDim.x - 1, fence(after);
  __syncthreads();
  if (isLast) parts[globalIndex()] += parts[threadIdx.x]; // here
  if (isLast && threadIdx.x == 0) *done = 0;
}
TEST(no_fence_before_the_flag) { lastBlockAdds<<<8, 64>>>(Zeros<int>(512), Zeros<unsigned>(1), FIXED ? DEVICE : NONE, DEVICE); }

// finds: race
TEST(a_fence_of_the_block) { lastBlockAdds<<<8, 64>>>(Zeros<int>(512), Zeros<unsigned>(1), FIXED ? DEVICE : BLOCK, DEVICE); }

// finds: race
// finds: lack a fence
TEST(no_fence_after_the_flag) { lastBlockAdds<<<8, 64>>>(Zeros<int>(512), Zeros<unsigned>(1), DEVICE, FIXED ? DEVICE : NONE); }

// finds: race
__global__ void allFence(int *data, volatile int *ready) {
  if (blockIdx.x == 0) {
    data[threadIdx.x] = 1; // here
    if (FIXED || threadIdx.x != 5) __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) *ready = 1;
  } else {
    while (!*ready) continue;
    __threadfence();
    data[threadIdx.x]++; // here
  }
}
TEST(each_writer_has_its_own_fence) { allFence<<<2, 64>>>(Zeros<int>(64), Zeros<int>(1)); }

// finds: race
__global__ void locked(int *lock, int *total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1; // here
  if (FIXED) __threadfence();
  atomicExch(lock, 0);
}
TEST(a_lock) { locked<<<3, 40>>>(Zeros<int>(1), Zeros<int>(1)); }

// finds: race
__global__ void handOver(int *out) {
  __shared__ int word;
  if (threadIdx.x == 0) word = 0;
  __syncthreads();
  if (threadIdx.x == 0) word = *out + 1; // here
  if (threadIdx.x < 32) asm volatile("bar.arrive 1, 64;" ::: "memory");
  else if (threadIdx.x < 64) asm volatile("bar.sync 1, 64;" ::: "memory");
  if (threadIdx.x == (FIXED ? 40 : 70)) out[1] = word; // here
}
TEST(a_barrier_of_two_warps) { handOver<<<1, 96>>>(Zeros<int>(2)); }

// finds: race
// finds: between streams
__global__ void increment(int *data) { data[threadIdx.x]++; } // here
TEST(two_streams) {
  Zeros<int> data(32);
  cudaStream_t first = newStream(), second = newStream();
  cudaEvent_t done;
  OK(cudaEventCreate(&done));
  increment<<<1, 32, 0, first>>>(data);
  OK(cudaEventRecord(done, first));
  for (volatile int i = 0; i < 1 << 26;) i = i + 1; // so that it has ended, which orders nothing
  if (FIXED) OK(cudaStreamWaitEvent(second, done, 0));
  increment<<<1, 32, 0, second>>>(data);
}

// finds: race
// finds: by a copy in stream
TEST(a_copy_in_another_stream) {
  Zeros<int> data(32);
  cudaStream_t first = newStream(), second = newStream();
  int values[32] = {};
  OK(cudaMemcpyAsync(data, values, sizeof values, cudaMemcpyHostToDevice, first)); // here
  if (FIXED) OK(cudaStreamSynchronize(first));
  increment<<<1, 32, 0, second>>>(data);
}

// finds: race
// finds: in the default stream
TEST(a_stream_that_does_not_block) {
  Zeros<int> data(32);
  int values[32];
  increment<<<1, 32, 0, newStream(FIXED ? cudaStreamDefault : cudaStreamNonBlocking)>>>(data);
  OK(cudaMemcpy(values, data, sizeof values, cudaMemcpyDeviceToHost)); // here
}

// finds: race
// finds: a fill
TEST(a_fill_and_a_copy) {
  Zeros<int> data(32), copy(32);
  cudaStream_t s = newStream();
  OK(cudaMemsetAsync(data + 16, 1, 64, s));
  OK(cudaMemcpyAsync(copy, data, FIXED ? 64 : 65, cudaMemcpyDeviceToDevice, newStream()));
}

// finds: race
// finds: of a graph
TEST(branches_of_a_graph) {
  Zeros<int> data(32);
  cudaStream_t first = newStream(), second = newStream();
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  auto follow = [&](cudaStream_t later, cudaStream_t earlier) { OK(cudaEventRecord(event, earlier)), OK(cudaStreamWaitEvent(later, event, 0)); };
  OK(cudaEventCreate(&event)), OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  follow(second, first);
  increment<<<1, 32, 0, first>>>(data);
  if (FIXED) follow(second, first);
  increment<<<1, 32, 0, second>>>(data);
  follow(first, second);
  OK(cudaStreamEndCapture(first, &graph)), OK(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphLaunch(exec, 0)), OK(cudaGraphLaunch(exec, first));
  increment<<<1, 32, 0, first>>>(data);
}

// Kernels that wait for each other take turns.
__global__ void signalAndAwait(volatile int *flags, int *data, int own) {
  data[own] = 1, __threadfence(), flags[own] = 1;
  while (!flags[!own]) continue;
  __threadfence(), data[2 + own] = data[!own];
}
TEST(kernels_that_run_at_once) {
  Zeros<int> flags(2), data(4);
  for (int own : {0, 1}) signalAndAwait<<<1, 1, 0, newStream()>>>(flags, data, own);
  FINISH();
}

// Shared memory and block barriers.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

namespace {

__device__ unsigned rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

// A barrier in a loop, in a function that is not inlined, over dynamic shared memory.
__device__ __noinline__ int scan(int value) {
  extern __shared__ int sums[];
  unsigned t = rank(), n = blockDim.x * blockDim.y * blockDim.z;
  sums[t] = value;
  for (unsigned step = 1; step < n; step *= 2) {
    __syncthreads();
    int before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
  }
  return sums[t];
}

__global__ void scanBlocks(int *out) {
  __shared__ char fixed[3]; // must not overlap the dynamic part
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  if (rank() == 0) fixed[0] = fixed[2] = 7;
  __syncthreads();
  out[block * blockDim.x * blockDim.y * blockDim.z + rank()] = scan(rank() + block) + fixed[0] - fixed[2];
}

TEST(barrier_in_a_loop) {
  for (dim3 shape : {dim3(1), dim3(33), dim3(1024), dim3(7, 5, 3), dim3(1, 1, 64)}) {
    int n = shape.x * shape.y * shape.z;
    Array<int> out(24 * n);
    scanBlocks<<<dim3(4, 3, 2), shape, n * sizeof(int)>>>(out);
    FINISH();
    for (int block = 0; block < 24; block++)
      for (int t = 0; t < n; t++) CHECK(out[block * n + t] == t * (t + 1) / 2 + (t + 1) * block);
  }
}

constexpr int kTile = 8;

__global__ void multiply(const float *a, const float *b, float *c, int n) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  int row = blockIdx.y * kTile + threadIdx.y, column = blockIdx.x * kTile + threadIdx.x;
  float sum = 0;
  for (int base = 0; base < n; base += kTile) {
    left[threadIdx.y][threadIdx.x] = a[row * n + base + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(base + threadIdx.y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

TEST(tiled_product) {
  const int n = 40;
  Array<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5 - 2;
  multiply<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>(a, b, c, n);
  FINISH();
  for (int i = 0; i < n * n; i++) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[i / n * n + k] * b[k * n + i % n];
    CHECK(c[i] == sum);
  }
}

// Half of the threads leave at each round, and keep a local array until then.
__global__ void dwindle(int *out) {
  __shared__ int values[128];
  int t = threadIdx.x, history[8];
  values[t] = t;
  for (int round = 0, alive = 64; alive > 0; round++, alive /= 2) {
    __syncthreads();
    if (t >= alive) return;
    history[round] = values[t] += values[t + alive];
    out[t] = history[round] - history[round / 2];
  }
}

TEST(barrier_after_threads_return) {
  Array<int> out(128);
  dwindle<<<1, 128>>>(out);
  FINISH();
  auto sum = [](int t, int step) {
    int total = 0;
    for (; t < 128; t += step) total += t;
    return total;
  };
  CHECK(out[0] == sum(0, 1) - sum(0, 8) && out[3] == sum(3, 4) - sum(3, 16) && out[40] == 0);
}

__global__ void count(int *out) {
  int t = threadIdx.x;
  int results[] = {__syncthreads_count(t % 3 == 0), !!__syncthreads_and(t < 100), !!__syncthreads_and(t < 99),
                   !!__syncthreads_or(t == 99), !!__syncthreads_or(t == 100)};
  for (int i = 0; i < 5; i++) atomicAdd(&out[i], results[i]);
}

TEST(reducing_barriers) {
  Array<int> out(5);
  count<<<1, 100>>>(out);
  FINISH();
  CHECK(out[0] == 3400 && out[1] == 100 && out[2] == 0 && out[3] == 100 && out[4] == 0);
}

// Many barriers, each of which may be skipped.
template <int N> __device__ __forceinline__ void rotations(int *ring, unsigned long long steps, int &value) {
  if constexpr (N > 0) {
    if (steps >> (N - 1) & 1) {
      ring[threadIdx.x] = value;
      __syncthreads();
      value = ring[(threadIdx.x + N) % 64];
      __syncthreads();
    }
    rotations<N - 1>(ring, steps, value);
  }
}

__global__ void rotate(int *out, unsigned long long steps) {
  __shared__ int ring[64];
  int value = threadIdx.x;
  rotations<60>(ring, steps, value);
  out[threadIdx.x] = value;
}

TEST(conditional_barriers) {
  Array<int> out(64);
  rotate<<<1, 64>>>(out, 1ull << 59 | 1 << 9 | 1 << 2);
  FINISH();
  for (int t = 0; t < 64; t++) CHECK(out[t] == (t + 60 + 10 + 3) % 64);
}

// A shared variable of a device function, beside those of two kernels that call it.
__device__ __noinline__ int *common() {
  __shared__ int slots[4];
  return slots;
}

template <int N> __global__ void beside(int *out) {
  __shared__ int own[N];
  common()[threadIdx.x] = 100 + threadIdx.x;
  own[threadIdx.x] = N;
  __syncthreads();
  out[threadIdx.x] += common()[3 - threadIdx.x] + own[3 - threadIdx.x];
}

TEST(shared_variables_of_functions) {
  Array<int> out(4);
  beside<4><<<1, 4>>>(out);
  beside<1000><<<1, 4>>>(out);
  FINISH();
  CHECK(out[0] == 2 * 103 + 1004 && out[3] == 2 * 100 + 1004);
}

// One warp produces and another consumes, each at its own pace, while a third stays out of it.
__global__ void handOver(int *out) {
  __shared__ int slots[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int round = 0; round < 5 && warp < 2; round++) {
    if (warp == 0) {
      slots[lane] = lane * round;
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" : : : "memory");
    } else {
      asm volatile("bar.sync 1, 64;" : : : "memory");
      out[lane] += slots[31 - lane];
      asm volatile("bar.arrive 2, 64;" : : : "memory");
    }
  }
  if (warp == 2) asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 5; bar.red.popc.u32 %0, 3, 32, p; }" : "=r"(out[32 + lane]) : "r"(lane));
}

TEST(named_barriers) {
  Array<int> out(64);
  handOver<<<1, 96>>>(out);
  FINISH();
  for (int lane = 0; lane < 32; lane++) CHECK(out[lane] == 10 * (31 - lane) && out[32 + lane] == 5);
}

__device__ __noinline__ int sumRecursively(int *values, int n) {
  __syncthreads();
  if (n == 1) return values[0];
  int own = threadIdx.x;
  if (own < n / 2) values[own] += values[own + n / 2];
  return sumRecursively(values, n / 2) * 2 - sumRecursively(values, 1);
}

__device__ int fromNeighbour(int value) { return __shfl_xor_sync(~0u, value, 1); }
__device__ int (*volatile throughPointer)(int) = fromNeighbour;

__global__ void recurse(int *out) {
  __shared__ int values[64];
  values[threadIdx.x] = threadIdx.x + blockIdx.x;
  out[blockIdx.x * 64 + threadIdx.x] = sumRecursively(values, 64) + throughPointer(threadIdx.x);
}

TEST(waits_in_recursive_and_indirect_calls) {
  Array<int> out(3 * 64);
  recurse<<<3, 64>>>(out);
  FINISH();
  for (int i = 0; i < 3 * 64; i++) CHECK(out[i] == 63 * 32 + i / 64 * 64 + (i % 64 ^ 1));
}

} // namespace

// A block whose threads are sure to meet at the same barriers saves its counters once for each row.
// RUN: %fresh && %builtin -O2 -save-temps %s -o a && ./a && FileCheck %s < lockstep-cuda-cpu.c

#include <assert.h>

typedef unsigned u32;

__device__ u32 own() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

// CHECK-LABEL: /* counts */
// CHECK: REGION({{.*}}, 1);
// CHECK-NOT: CHECK_GUESSES
// CHECK: ALONG_ROW(before_r{{[0-9]+}}, x + 0, 3)
// CHECK-NOT: CHECK_GUESSES
extern "C" __global__ void counts(u32 *out, u32 start, u32 turns) {
  u32 at = start + 3 * threadIdx.x + threadIdx.z;
  for (u32 k = turns; k; k /= 2, at += k + threadIdx.y) {
    if (at < 100) out[own()] += at;
    __syncthreads();
  }
}

// The counter looks the same for all, but only some add to it.
// CHECK-LABEL: /* skips */
// CHECK: REGION({{.*}}, 1);
extern "C" __global__ void skips(u32 *out, u32 start, u32 turns) {
  u32 count = start;
  for (u32 k = turns; k; k /= 2) {
    if (threadIdx.x < k) out[own()] += count++;
    __syncthreads();
  }
}

// CHECK-LABEL: /* leaves */
// CHECK-NOT: REGION({{.*}}, 1);
extern "C" __global__ void leaves(u32 *out, u32 start, u32 turns) {
  for (u32 k = turns; k > threadIdx.y; k /= 2) {
    out[own()] += start + k;
    __syncthreads();
  }
}

int main() {
  enum { X = 37, Y = 3, Z = 2, TURNS = 40 };
  const u32 start = -60; // wraps within a row
  u32 *out;
  cudaMallocManaged(&out, 3 * X * Y * Z * sizeof *out);
  cudaMemset(out, 0, 3 * X * Y * Z * sizeof *out);
  counts<<<1, dim3(X, Y, Z)>>>(out, start, TURNS);
  skips<<<1, dim3(X, Y, Z)>>>(out + X * Y * Z, start, TURNS);
  leaves<<<1, dim3(X, Y, Z)>>>(out + 2 * X * Y * Z, start, TURNS);
  assert(cudaDeviceSynchronize() == cudaSuccess);
  for (u32 i = 0; i < X * Y * Z; i++) {
    u32 x = i % X, y = i / X % Y, at = start + 3 * x + i / X / Y, count = start, want[3] = {};
    for (u32 k = TURNS; k; k /= 2, at += k + y) want[0] += at < 100 ? at : 0, want[1] += x < k ? count++ : 0, want[2] += k > y ? start + k : 0;
    for (u32 kernel = 0; kernel < 3; kernel++) assert(out[kernel * X * Y * Z + i] == want[kernel]);
  }
}

// Launches from device code. For a GPU, nvlink adds NVIDIA's device runtime.
//
// RUN: %api -rdc=true --offload-arch=sm_80,cpu %s -o %t && %t
// RUN: not %toolkit -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: {{needs_rdc_true|-fgpu-rdc|reference to __global__}}
#include "../programs/check.h"

namespace {

struct Odd {
  char letter;
  double number;
};

template <class T> __global__ void add(T *sum, T value) { atomicAdd(sum, value); }
__global__ void unpack(int *out, char first, Odd odd, long last) { *out = first + odd.letter + (int)odd.number + (int)last; }
[[maybe_unused]] __global__ void unpack(int *out) { *out = 0; }
__global__ void doubled(int *sum) { *sum *= 2; }

__global__ void descend(int *sum, int depth) {
  add<<<2, 4>>>(sum, 1);
  if (depth > 1) descend<<<1, 2>>>(sum, depth - 1);
}

__global__ void parent(int *out) {
  doubled<<<1, 1, 0, cudaStreamTailLaunch>>>(out);
  cudaStream_t s;
  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
  descend<<<1, 1, 0, s>>>(out, 3);
  unpack<<<1, 1, 0, s>>>(out + 1, 1, Odd{20, 300}, 4000);
  cudaMemcpyAsync(out + 2, out + 1, sizeof *out, cudaMemcpyDeviceToDevice, s);
  cudaStreamDestroy(s);
  void *memory = nullptr;
  out[3] = cudaGetLastError() || cudaMalloc(&memory, 8) || !memory || cudaFree(memory);
  doubled<<<1, 2000>>>(out);
  out[4] = cudaGetLastError();
}

TEST(launches_from_the_device) {
  Array<int> out(5);
  parent<<<1, 1>>>(out);
  FINISH();
  CHECK(out[0] == 2 * 8 * (1 + 2 + 4) && out[1] == 4321 && out[2] == 4321);
  CHECK(out[3] == cudaSuccess && out[4] == cudaErrorInvalidConfiguration);
}

} // namespace

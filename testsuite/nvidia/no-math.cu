// With no math library, a default build runs on the CPU, and on a GPU says what to install.
//
// REQUIRES: cuda
// RUN: %double && %builtin --goffload-math=none %s -o %t
// RUN: env GOFFLOAD_DEVICE=cpu %t && not %t 2>&1 | FileCheck %s
// CHECK: goffload: kernel store: device code calls sinf, which no installed math library provides for the GPU;
// CHECK-SAME: install a CUDA toolkit or libclc (on Debian: libclc-19) and rebuild, or run with GOFFLOAD_DEVICE=cpu

extern "C" __global__ void store(int *at, int value) { *at = 100 * sinf(value); }

int main() {
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  store<<<1, 1>>>(out, 1);
  return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess || *out != 84;
}

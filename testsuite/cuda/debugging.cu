// A debugger and AddressSanitizer see the lines of a kernel on the CPU device.
//
// REQUIRES: gdb, sanitizers
// RUN: %builtin -O2 -G %s -o %t
// RUN: gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' -ex 'break debugging.cu:27' -ex run -ex backtrace \
// RUN:   -ex 'condition 1 threadIdx.x == 5' -ex continue -ex 'print threadIdx' -ex 'print blockIdx' -ex 'print blockDim.x' %t \
// RUN:   | FileCheck %s --check-prefix=GDB
// GDB: Breakpoint 1{{.*}} at {{.*}}debugging.cu:27
// GDB: #0 {{.*}}copy{{.*}} at {{.*}}debugging.cu:27
// GDB: $1 = {x = 5, y = 0, z = 0}
// GDB: $2 = {x = 0, y = 0, z = 0}
// GDB: $3 = 32
//
// RUN: %builtin -g -O2 -fsanitize=address %s -o %t && %t
// RUN: not %t device 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not %t shared 2>&1 | FileCheck %s --check-prefix=SHARED
// DEVICE: AddressSanitizer: heap-buffer-overflow
// DEVICE: #0 {{.*}}debugging.cu:27
// SHARED: AddressSanitizer: use-after-poison
// SHARED: #0 {{.*}}debugging.cu:25
#include <cstring>

__global__ void copy(int *out, int sharedShift, int deviceShift) {
  __shared__ int first[32], second[32];
  first[threadIdx.x + sharedShift] = threadIdx.x;
  second[threadIdx.x] = 1, __syncthreads();
  out[threadIdx.x + deviceShift] = first[31 - threadIdx.x] + second[31 - threadIdx.x];
}

int main(int argc, char **argv) {
  const char *fault = argc > 1 ? argv[1] : "";
  int *out, first;
  cudaMalloc(&out, 32 * sizeof *out);
  copy<<<1, 32>>>(out, !std::strcmp(fault, "shared"), !std::strcmp(fault, "device"));
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  return cudaFree(out) != cudaSuccess || first != 32;
}

// Thrust's kernels are marked hidden, and stay so in a library that exports its own.
// REQUIRES: cuda
// RUN: %fresh && %toolkit -O1 -fvisibility=hidden -fPIC -shared %s -o libsum.so
// RUN: llvm-nm -DC --defined-only libsum.so | FileCheck %s --implicit-check-not=cub::
// CHECK: __device_stub__fill(int*)
// RUN: echo 'int sum(void); int main(void) { return sum() != 4950; }' > main.c && goffload main.c ./libsum.so -o main && ./main

#include <thrust/device_vector.h>
#include <thrust/reduce.h>

__global__ void fill(int *x) { x[threadIdx.x] = threadIdx.x; }

extern "C" __attribute__((visibility("default"))) int sum() {
  thrust::device_vector<int> values(100);
  fill<<<1, 100>>>(values.data().get());
  return thrust::reduce(values.begin(), values.end());
}

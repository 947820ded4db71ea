// RUN: %builtin -O2 %s -o %t && %t | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %if cuda %{ %toolkit -g --offload-arch=sm_80,cpu %s -o %t && %t | FileCheck %s --match-full-lines --strict-whitespace %}
#include <cstdio>

__global__ void print(const char *text) {
  char small = 'x';
  short negative = -2;
  printf("%c %hd %u %lld %#lx %zu%%\n", small, negative, 3000000000u, -5000000000ll, 0xabcdef012ul, sizeof(double));
  printf("[%5.2f] [%-*d] [%.*f] %g %s\n", 1.5f, 4, 7, 1, 0.25, 1e100, text);
  printf("no arguments\n");
}

__global__ void count() { printf("thread %d of block %d\n", threadIdx.x, blockIdx.x); }

int main() {
  char *text;
  cudaMalloc(&text, 6);
  cudaMemcpy(text, "hello", 6, cudaMemcpyHostToDevice);
  puts("before");
  print<<<1, 1>>>(text);
  count<<<2, 2>>>();
  return cudaDeviceSynchronize();
}

//      CHECK:before
// CHECK-NEXT:x -2 3000000000 -5000000000 0xabcdef012 8%
// CHECK-NEXT:[ 1.50] [7   ] [0.2] 1e+100 hello
// CHECK-NEXT:no arguments
//  CHECK-DAG:thread 0 of block 0
//  CHECK-DAG:thread 1 of block 0
//  CHECK-DAG:thread 0 of block 1
//  CHECK-DAG:thread 1 of block 1

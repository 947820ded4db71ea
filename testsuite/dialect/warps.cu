// Shuffles and votes with no mask. nvcc 12 has them at its default architecture, and goffload at any.
// REQUIRES: cuda
// RUN: %builtin -O2 %s -o %t && %t | FileCheck %s
// RUN: %toolkit -O0 --offload-arch=sm_80,cpu %s -o %t && %t | FileCheck %s
#include <cstdio>

__global__ void kernel() {
  int lane = threadIdx.x, sum = lane;
  for (int by = 16; by; by /= 2) sum += __shfl_down(sum, by);
  double wide = __shfl_xor(lane + 0.5, 3) + __shfl(lane, 1, 8) + __shfl_up(lane, 1);
  unsigned some = 0, above = 0, odd;
  if (lane % 4 == 0) some = __ballot(lane < 16) + __all(lane < 30) + __any(lane == 1);
  asm volatile("{ .reg .pred p, q; setp.lt.s32 p, %2, 4; setp.ne.s32 q, %3, 0;\n"
               "@p shfl.down.b32 %0, %2, 1, 31; vote.ballot.b32 %1, q; }"
               : "+r"(above), "=r"(odd) : "r"(lane), "r"(lane & 1));
  if (lane == 0) printf("%d %.1f %x %u %x\n", sum, wide, some, above, odd);
}
// CHECK: 496 4.5 1112 1 aaaaaaaa

int main() {
  kernel<<<1, 32>>>();
  return cudaDeviceSynchronize();
}

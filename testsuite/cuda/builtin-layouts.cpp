// The built-in headers agree with NVIDIA's on layouts and constants, and the
// runtime with NVIDIA's on the names of errors. Plain C++ can include them.
//
// REQUIRES: cuda
// RUN: %fresh && python3 %S/Inputs/layouts.py %root/headers/include/cuda/driver_types.h > shown.inc
// RUN: goffload++ -I. --cuda-path=builtin %s -o %t.ours && %t.ours > %t.ours.txt
// RUN: clang++ -w -I. -I %cuda/targets/x86_64-linux/include %s -L %cuda/targets/x86_64-linux/lib -lcudart_static -o %t.theirs
// RUN: %t.theirs > %t.theirs.txt && diff %t.ours.txt %t.theirs.txt
// RUN: echo '#include <cuda_runtime.h>' > %t.c && %builtin -std=c99 -pedantic -fsyntax-only %t.c
#include <cstdio>
#include <cuda_runtime.h>

#define SHOW(...) std::printf(#__VA_ARGS__ " %ld\n", (long)(__VA_ARGS__));
#define TYPE(T) SHOW(sizeof(T)) SHOW(alignof(T))
#define VECTORS(name) TYPE(name##1) TYPE(name##2) TYPE(name##3) TYPE(name##4)

int main() {
  VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long)
  VECTORS(ulong) VECTORS(longlong) VECTORS(ulonglong) VECTORS(float) VECTORS(double) TYPE(dim3)
  SHOW(CUDART_VERSION)
#include "shown.inc"
  std::puts(cudaGetErrorName(static_cast<cudaError_t>(1001)));
}

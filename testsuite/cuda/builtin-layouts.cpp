// The built-in headers agree with NVIDIA's on layouts and constants, and the
// runtime with NVIDIA's on the names of errors. Plain C++ can include them.
//
// REQUIRES: cuda
// RUN: goffload++ --cuda-path=builtin %s -o %t.ours && %t.ours > %t.ours.txt
// RUN: clang++ -I %cuda/targets/x86_64-linux/include %s -L %cuda/targets/x86_64-linux/lib -lcudart_static -o %t.theirs
// RUN: %t.theirs > %t.theirs.txt && diff %t.ours.txt %t.theirs.txt
// RUN: echo '#include <cuda_runtime.h>' > %t.c && %builtin -std=c99 -pedantic -fsyntax-only %t.c
#include <cstdio>
#include <cuda_runtime.h>
#include <initializer_list>

#define SHOW(value) std::printf(#value " %ld\n", (long)(value));
#define TYPE(T) SHOW(sizeof(T)) SHOW(alignof(T))
#define VECTORS(name) TYPE(name##1) TYPE(name##2) TYPE(name##3) TYPE(name##4)

int main() {
  VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long)
  VECTORS(ulong) VECTORS(longlong) VECTORS(ulonglong) VECTORS(float) VECTORS(double) TYPE(dim3)
  TYPE(cudaDeviceProp) TYPE(cudaFuncAttributes) TYPE(cudaError_t)
  SHOW(offsetof(cudaDeviceProp, totalGlobalMem)) SHOW(offsetof(cudaDeviceProp, major))
  SHOW(offsetof(cudaDeviceProp, multiProcessorCount)) SHOW(offsetof(cudaDeviceProp, surfaceAlignment))
  SHOW(offsetof(cudaDeviceProp, managedMemory)) SHOW(offsetof(cudaDeviceProp, reservedSharedMemPerBlock))
  SHOW(offsetof(cudaFuncAttributes, preferredShmemCarveout))
  SHOW(cudaMemcpyDefault) SHOW(cudaStreamPerThread) SHOW(cudaStreamNonBlocking) SHOW(cudaEventDisableTiming)
  SHOW(cudaHostAllocWriteCombined) SHOW(cudaMemAttachHost) SHOW(cudaComputeModeExclusiveProcess)
  SHOW(cudaDevAttrComputeCapabilityMinor) SHOW(cudaFuncAttributeMaxDynamicSharedMemorySize) SHOW(CUDART_VERSION)
  for (int code : {0,   1,   2,   3,   4,   9,   12,  13,  16,  17,  21,  34,  35,  46,  52,  98,  100, 101, 200, 201,
                   209, 214, 215, 216, 217, 218, 221, 222, 223, 300, 301, 302, 303, 304, 400, 401, 500, 600, 700, 701,
                   702, 704, 705, 708, 709, 710, 712, 713, 714, 715, 716, 717, 718, 719, 720, 800, 801, 802, 803, 804, 999, 1001})
    std::printf("%d %s\n", code, cudaGetErrorName(static_cast<cudaError_t>(code)));
}

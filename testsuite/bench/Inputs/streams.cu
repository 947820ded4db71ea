// Streaming kernels, or with -x c++ -fopenmp the loops that they stand for.
#include <stdlib.h>
#include <sys/mman.h>

#include "timing.h"

enum { N = (1 << 22) - 3 };

#ifdef __CUDACC__
#define LOOP(name, statement)                                              \
  __global__ void name##_kernel(float *a, const float *b, const float *c, float k, int n) { \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                         \
    if (i < n) statement;                                                  \
  }                                                                        \
  void name(float *a, const float *b, const float *c, float k, int n) {    \
    name##_kernel<<<(n + 255) / 256, 256>>>(a, b, c, k, n);                \
    cudaDeviceSynchronize();                                               \
  }
__global__ void strided_kernel(float *a, const float *b, const float *c, float k, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) a[i] = b[i] + k * c[i];
}
void strided(float *a, const float *b, const float *c, float k, int n) {
  strided_kernel<<<256, 256>>>(a, b, c, k, n);
  cudaDeviceSynchronize();
}
float *allocate() {
  float *p;
  return cudaMallocManaged(&p, N * sizeof *p), p;
}
#else
#define LOOP(name, statement)                                           \
  void name(float *a, const float *b, const float *c, float k, int n) { \
    _Pragma("omp parallel for simd") for (int i = 0; i < n; i++) statement; \
  }
LOOP(strided, a[i] = b[i] + k * c[i])
float *allocate() { // with large pages, as the device has them
  void *p = aligned_alloc(2 << 20, (N + 3) * sizeof(float));
  return madvise(p, (N + 3) * sizeof(float), MADV_HUGEPAGE), (float *)p;
}
#endif

LOOP(scale, a[i] = k * b[i])
LOOP(add, a[i] = b[i] + c[i])
LOOP(triad, a[i] = b[i] + k * c[i])

int main() {
  float *a = allocate(), *b = allocate(), *c = allocate();
  for (int i = 0; i < N; i++) a[i] = 0, b[i] = i % 7, c[i] = i % 5;
  auto sum = [&] {
    double total = 0;
    for (int i = 0; i < N; i++) total += a[i], a[i] = 0;
    return total;
  };
  MEASURE("scale", sum(), scale(a, b, c, 3, N));
  MEASURE("add", sum(), add(a, b, c, 3, N));
  MEASURE("triad", sum(), triad(a, b, c, 3, N));
  MEASURE("grid-stride", sum(), strided(a, b, c, 3, N));
}

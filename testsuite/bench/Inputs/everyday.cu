// Kernels of the kinds that ML and HPC code is made of, or with -x c++ -fopenmp the loops that a CPU's programmer would write.
// An argument chooses one by name.
#include <algorithm>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "timing.h"

enum { ROWS = 4096, COLUMNS = 1024, N = ROWS * COLUMNS, BODIES = 4096, SIDE = 512, TOKENS = 512, HEAD = 64, HEADS = 4, PIECE = 1024, PATHS = 1 << 16 };
struct Quantised { float scale; signed char values[32]; };

#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif

BOTH inline int escape(float a, float b) {
  int turns = 0;
  for (float x = 0, y = 0; turns < 200 && x * x + y * y < 4; turns++) {
    float next = x * x - y * y + a;
    y = 2 * x * y + b, x = next;
  }
  return turns;
}

BOTH inline float uniform(unsigned &state) { return ((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24f + 0x1p-25f; }
BOTH inline float step(unsigned &state) {
  float radius = sqrtf(-2 * logf(uniform(state)));
  return expf(0.001f + 0.02f * radius * cosf(6.2831853f * uniform(state)));
}

#ifdef __CUDACC__
#include "everyday_kernels.h"
template <class T> T *allocate(size_t count) {
  T *p;
  return cudaMallocManaged(&p, count * sizeof *p), p;
}
#else
#include "everyday_loops.h"
template <class T> T *allocate(size_t count) { // with large pages, as the device has them
  size_t size = (count * sizeof(T) + (2 << 20) - 1) & -(2 << 20);
  void *p = aligned_alloc(2 << 20, size);
  return madvise(p, size, MADV_HUGEPAGE), (T *)p;
}
#endif

int main(int argc, char **argv) {
  float *a = allocate<float>(N), *b = allocate<float>(N), *out = allocate<float>(N);
  int *keys = allocate<int>(N), *starts = allocate<int>(N / 64 + 1), *numbers = allocate<int>(N);
  Quantised *weights = allocate<Quantised>(N / 8);
  unsigned state = 1;
  for (int i = 0; i < N; i++) a[i] = uniform(state), b[i] = uniform(state), keys[i] = int(uniform(state) * 65535);
  for (int i = 0; i <= N / 64; i++) starts[i] = i ? starts[i - 1] + 16 + keys[i] % 64 : 0;
  for (int i = 0; i < 4 * N; i++) weights[i / 32].scale = a[i / 32], weights[i / 32].values[i % 32] = keys[i % N] % 200 - 50;
  auto digest = [&] {
    double sum = 0;
    for (int i = 0; i < N; i++) sum += (fabs(out[i]) + numbers[i]) * (i % 7 + 1);
    return sum;
  };
#define CASE(name, ...)                                    \
  if (argc == 1 || !strcmp(argv[1], #name)) {              \
    memset(out, 0, N * sizeof *out), memset(numbers, 0, N * sizeof *numbers); \
    MEASURE(#name, digest(), name(__VA_ARGS__); FINISH()); \
  }
  CASE(normalise, out, a, COLUMNS)
  CASE(softmax, out, a, COLUMNS)
  CASE(dot, out, a, b, N)
  CASE(mandelbrot, numbers, SIDE)
  CASE(nbody, out, a, BODIES)
  CASE(product, out, a, b, SIDE)
  CASE(attention, out, a, b, a + N / 2, TOKENS)
  CASE(layernorm, out, a, b, COLUMNS)
  CASE(quantised, out, weights, 4 * COLUMNS / 32)
  CASE(sparse, out, starts, keys, a, b, N / 64)
  CASE(scan, numbers, keys, N)
  CASE(sort, numbers, keys, N / 16)
  CASE(convolution, out, a, b, 1024)
  CASE(histogram, numbers, keys, N)
  CASE(montecarlo, out, 32)
  CASE(single, out, a, b, N)
}

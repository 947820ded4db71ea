// What nvcc lets pass with a warning, or without.
// REQUIRES: cuda
// RUN: goffload -w --cuda-path=%cuda -arch=sm_80 %s -o %t && %t | FileCheck %s
#include <cstdio>
#include <utility>

#define OF " of "__FILE_NAME__
#define AFTER(p, n) (p + n)

struct Late;
template <class T> __device__ T valueOf(const Late *late) { return late->value; }
struct Late {
  int value;
};

template <class T> __device__ T scaled(std::pair<T, T> *unused, T x, int by, int plus);
template <class T> __device__ T scaled(std::pair<T, T> *, T x, int by = 3, int plus = int(1 + 1)) { return x * by + plus; }

__device__ int first(__device__ int *p, __constant__ const int *q) { return q == '\0' ? *p : 0; }

extern "C"__global__ void kernel(void *memory, unsigned long long pair) {
  if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y) return;
  int *numbers = (int *)memory;
  for (int i = 0; i < 4; i++) numbers[i] = 10 + i;
  const void *third = memory;
  third += 3 * sizeof(int);
  third -= 4;
  unsigned low, high;
  asm("mov.b64 {%0, %1}, %2;" : "=r"((unsigned)low), "=r"(high) : "l"(pair));
  Late late = {7};
  printf("%d %d %d %d\n", *static_cast<int *>(AFTER(memory, 4)), *AFTER(numbers, 3), *(const int *)third, *(const int *)(third - 2 * 4));
  printf("%u %u %d %d %d\n", low, high, valueOf<int>(&late), scaled<int>(nullptr, 5), first(numbers, nullptr));
  printf("%u %u %u %u\n", gridDim.x, gridDim.y, blockDim.x, blockDim.y);
}
// CHECK:      11 13 12 10
// CHECK-NEXT: 1 2 7 17 10
// CHECK-NEXT: 2 3 4 5

#ifdef __CUDA_ARCH__
__device__ int doubled(int x) { return 2 * x; }
#else
#define doubled(x) (2 * (x))
#endif
const int evens[] = {doubled(1), doubled(2)};

typedef struct {
  static int one() { return 1; }
  int count = one();
} Counter;

template <class T> class Box;
template <class T> int operator<<(Box<T> box, int by);
template <class T> class Box {
  T value = 3;
  friend int operator<<<T>(Box<T> box, int by);
};
template <class T> int operator<<(Box<T> box, int by) { return box.value << by; }

static inline unsigned long long __rdtsc() { return 42; }

int main() {
  void *memory;
  if (cudaMalloc(&memory, 32)) return 2;
  kernel<<<{2, 3}, {4, 5}, {}>>>(2 * 8 + memory, 2ull << 32 | 1);
  if (cudaDeviceSynchronize() || __rdtsc() != 42) return 1;
  printf("%d %d %d\n", evens[1] + doubled(3), Counter().count, Box<int>() << 2);
  // CHECK-NEXT: 10 1 12
  puts("the end"OF);
  // CHECK-NEXT: the end of sloppy.cu
}

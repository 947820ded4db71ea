// Kernels are vectorized across threads, give what they do without that, and run on any x86-64.
// REQUIRES: qemu
// RUN: %fresh && python3 %S/Inputs/kernels.py 1 24 > random.cu
// RUN: %builtin -w -O2 random.cu -o random && env GOFFLOAD_CPU_LEVEL=1 ./random > want && count 24 < want
// RUN: ./random | diff want - && env GOFFLOAD_CPU_LEVEL=3 ./random | diff want -

// RUN: %builtin -O2 %s -o any && ./any && qemu-x86_64 -cpu qemu64 ./any
// RUN: python3 %S/../nvidia/Inputs/carve.py any > any.so && llvm-objdump -d any.so | FileCheck %s --check-prefix=ANY
// ANY-DAG: vfmadd{{...}}ps {{.*}}%ymm
// ANY-DAG: vfmadd{{...}}ps {{.*}}%zmm
// ANY-DAG: fmaf@plt
// ANY-DAG: prefetcht0

// RUN: %builtin -O2 -march=x86-64-v3 -c %s -o v3.o && python3 %S/../nvidia/Inputs/carve.py v3.o > v3.so
// RUN: llvm-objdump -d v3.so | FileCheck %s --check-prefix=V3 --implicit-check-not=fmaf@plt
// V3: vfmadd{{...}}ps {{.*}}%ymm

#include <assert.h>
#include <sys/mman.h>

// Neither condition can be foreseen, so the accesses are masked. They must not touch what lies beyond.
__global__ void masked(float *x, const float *wanted, const float *absent) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (wanted[i] > 0) x[i] = x[i] * 2 + 1;
  if (wanted[i] < 0) x[i] = absent[i];
}

__global__ void strided(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = x[i] * 2 + 1;
}

// The last block's next tile is past the end.
__global__ void tiled(float *x, int width) { x[threadIdx.y * width + blockIdx.x * blockDim.x + threadIdx.x] += blockIdx.x; }

int main() {
  enum { N = 1003, PAGE = 4096 };
  char *pages = (char *)mmap(nullptr, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(mprotect(pages + PAGE, PAGE, PROT_NONE) == 0);
  float *x = (float *)(pages + PAGE) - N, wanted[1024];
  for (int i = 0; i < 1024; i++) wanted[i] = i < N;
  for (int i = 0; i < N; i++) x[i] = i;
  masked<<<4, 256>>>(x, wanted, nullptr);
  strided<<<3, 64>>>(x, N);
  assert(cudaDeviceSynchronize() == cudaSuccess);
  for (int i = 0; i < N; i++) assert(x[i] == 4 * i + 3);

  tiled<<<4, dim3(16, 8)>>>(x + N - 512, 64);
  assert(cudaDeviceSynchronize() == cudaSuccess);
  for (int i = N - 512, column = 0; i < N; i++, column++) assert(x[i] == 4 * i + 3 + column % 64 / 16);
}

#include "timing.h"

__global__ void count(int *x) { ++*x; }

int main() {
  int *x, result;
  cudaMalloc(&x, sizeof *x), cudaMemset(x, 0, sizeof *x);
#define RESULT (cudaMemcpy(&result, x, sizeof result, cudaMemcpyDeviceToHost), result)
  MEASURE("queued", RESULT, for (int i = 0; i < 10000; i++) count<<<1, 1>>>(x); cudaDeviceSynchronize());
  MEASURE("awaited", RESULT, for (int i = 0; i < 10000; i++) count<<<1, 1>>>(x), cudaDeviceSynchronize());
  return cudaGetLastError();
}

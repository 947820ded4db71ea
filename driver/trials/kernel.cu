/* goffload doctor builds this. It exits with zero if its kernel gives the right result. */
#include <math.h>
#include <stdio.h>

__global__ void power(float *x) { *x = powf(*x, 2.5f); }

int main() {
  float x = 4, *copy = nullptr;
  cudaMalloc(&copy, sizeof x);
  cudaMemcpy(copy, &x, sizeof x, cudaMemcpyHostToDevice);
  power<<<1, 1>>>(copy);
  cudaMemcpy(&x, copy, sizeof x, cudaMemcpyDeviceToHost);
  if (x > 31.9f && x < 32.1f) return 0;
  fprintf(stderr, "the kernel gave %g, not 32: %s\n", x, cudaGetErrorString(cudaGetLastError()));
  return 1;
}

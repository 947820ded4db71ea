// Has a bug: its grid is rounded up, and the last threads write past the array.
#include <cstdio>

__global__ void fill(float *x) {
  x[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

int main() {
  const int count = 1000;
  float *x;
  cudaMalloc(&x, count * sizeof *x);
  fill<<<(count + 255) / 256, 256>>>(x);
  std::printf("stray: %s\n", cudaGetErrorString(cudaDeviceSynchronize()));
  return cudaFree(x);
}

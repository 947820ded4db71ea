#include <cstdio>
#include <cstring>
#include <cuda_runtime.h>

void amplify(int *), increment(int *);
extern "C" int offloads();
extern "C" const char scale_cl[];

int main() {
  int *device, host = 1;
  cudaMalloc(&device, sizeof host);
  cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice);
  increment(device);
  amplify(device);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  std::printf("amplified to %d\n", host);
  return cudaGetLastError() || host < 6 || !offloads() || !std::strstr(scale_cl, "kernel void scale");
}

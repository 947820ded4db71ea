// Has a bug: it passes here, and may fail on a GPU. "goffload check" finds it.
#include <cstdio>

__global__ void runningSum(int *data) {
  __shared__ int tile[64];
  int i = threadIdx.x;
  tile[i] = data[i];
  // __syncthreads() belongs here.
  data[i] = i < 32 ? tile[i] : tile[i] + tile[i - 32];
}

int main() {
  int *data;
  cudaMallocManaged(&data, 64 * sizeof(int));
  for (int i = 0; i < 64; i++) data[i] = i;
  runningSum<<<1, 64>>>(data);
  cudaDeviceSynchronize();
  std::printf("race: the last sum is %d: %s\n", data[63], data[63] == 94 ? "ok" : "wrong");
  return cudaFree(data);
}

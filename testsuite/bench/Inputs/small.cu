#include <cmath>
#include <vector>

__global__ void wave(float *out, const float *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = sqrtf(in[i]) * /* KERNEL */ 2 + expf(-in[i]);
}

float run(const std::vector<float> &host) {
  float *in, *out, first;
  size_t bytes = host.size() * sizeof(float);
  cudaMalloc(&in, bytes), cudaMalloc(&out, bytes);
  cudaMemcpy(in, host.data(), bytes, cudaMemcpyHostToDevice);
  wave<<<(host.size() + 255) / 256, 256>>>(out, in, host.size());
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  cudaFree(in), cudaFree(out);
  return std::fabs(first) + /* HOST */ 2;
}

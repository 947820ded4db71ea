#include <vector>

#define KERNEL __global__ void
#define GLOBAL
#define SHARED __shared__
#define SYNC __syncthreads
#define ADD atomicAdd
#define TX threadIdx.x
#define TY threadIdx.y
#define BX blockIdx.x
#define BY blockIdx.y
#define WIDTH (int)blockDim.x
#define BLOCKS gridDim.x
#include "cases.h"
#include "kernels.h"

int main() {
  std::vector<float> host(ELEMENTS);
  float *in, *out;
  size_t bytes = ELEMENTS * sizeof(float);
  for (int i = 0; i < ELEMENTS; i++) host[i] = input(i);
  cudaMalloc(&in, bytes), cudaMalloc(&out, bytes);
  cudaMemcpy(in, host.data(), bytes, cudaMemcpyHostToDevice);
#define RUN(kernel, bx, by, tx, ty, n)                                                               \
  cudaMemset(out, 0, bytes);                                                                         \
  MEASURE(#kernel, (cudaMemcpy(host.data(), out, bytes, cudaMemcpyDeviceToHost), checksum(host.data())), \
          kernel<<<dim3(bx, by), dim3(tx, ty)>>>(out, in, n); cudaDeviceSynchronize());
  EACH_CASE(RUN)
  return cudaGetLastError();
}

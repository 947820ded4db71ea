static __device__ int total;

static __global__ void sum() {
  __shared__ int parts[64];
  parts[threadIdx.x] = threadIdx.x;
  for (unsigned half = 32; __syncthreads(), half; half /= 2)
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
  if (threadIdx.x == 0) total = parts[0];
}

extern "C" int whole() {
  int result = 0;
  sum<<<1, 64>>>();
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  return result;
}

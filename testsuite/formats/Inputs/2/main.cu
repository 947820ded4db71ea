__managed__ int sums[2];

__global__ void sum(int scale) {
  int x = threadIdx.x * scale;
  for (int gap = 16; gap > 0; gap /= 2) x += __shfl_xor_sync(~0u, x, gap);
  __syncthreads();
  if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x > 0], x);
}

int main() {
  sum<<<3, 64>>>(2);
  return cudaDeviceSynchronize() != cudaSuccess || sums[0] != 4032 || sums[1] != 8064;
}

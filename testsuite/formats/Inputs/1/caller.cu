__device__ int next(int);

__global__ void step(int *x) { *x = next(*x); }

extern "C" int relocatable() {
  int *x;
  cudaMallocManaged(&x, sizeof *x);
  *x = 42;
  step<<<1, 1>>>(x);
  cudaDeviceSynchronize();
  return *x;
}

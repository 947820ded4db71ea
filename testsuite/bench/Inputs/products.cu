// One matrix product four ways: by cuBLAS, by the OpenBLAS under that, by tensor cores, and by plain FMAs.
#include "timing.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;
const int N = 512, TILE = 64, DEPTH = 16;

// Both kernels take the same tiles of halves through shared memory. B is stored by columns.
__device__ void stage(half (*to)[DEPTH], const half *from, int first, int k) {
  for (int i = threadIdx.x; i < TILE * DEPTH; i += blockDim.x) to[i / DEPTH][i % DEPTH] = from[(first + i / DEPTH) * N + k + i % DEPTH];
}

__global__ void byFMAs(const half *a, const half *b, float *c) {
  __shared__ float as[DEPTH][TILE], bs[DEPTH][TILE];
  float sums[4][4] = {};
  int row = threadIdx.x / 16 * 4, column = threadIdx.x % 16 * 4;
  for (int k = 0; k < N; k += DEPTH) {
    for (int i = threadIdx.x; i < TILE * DEPTH; i += blockDim.x) {
      as[i % DEPTH][i / DEPTH] = a[(blockIdx.y * TILE + i / DEPTH) * N + k + i % DEPTH];
      bs[i % DEPTH][i / DEPTH] = b[(blockIdx.x * TILE + i / DEPTH) * N + k + i % DEPTH];
    }
    __syncthreads();
    for (int l = 0; l < DEPTH; l++)
#pragma unroll
      for (int i = 0; i < 16; i++) sums[i / 4][i % 4] += as[l][row + i / 4] * bs[l][column + i % 4];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 16; i++) c[(blockIdx.y * TILE + row + i / 4) * N + blockIdx.x * TILE + column + i % 4] = sums[i / 4][i % 4];
}

__global__ void byTensorCores(const half *a, const half *b, float *c) {
  __shared__ __align__(32) half as[TILE][DEPTH], bs[TILE][DEPTH];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  int row = threadIdx.x / 32 * 16;
  for (auto &sum : sums) wmma::fill_fragment(sum, 0);
  for (int k = 0; k < N; k += DEPTH) {
    stage(as, a, blockIdx.y * TILE, k), stage(bs, b, blockIdx.x * TILE, k), __syncthreads();
    wmma::load_matrix_sync(x, as[row], DEPTH);
#pragma unroll
    for (int j = 0; j < 4; j++) wmma::load_matrix_sync(y, bs[16 * j], DEPTH), wmma::mma_sync(sums[j], x, y, sums[j]);
    __syncthreads();
  }
#pragma unroll
  for (int j = 0; j < 4; j++) wmma::store_matrix_sync(c + (blockIdx.y * TILE + row) * N + blockIdx.x * TILE + 16 * j, sums[j], N, wmma::mem_row_major);
}

int main() {
  half *h;
  float *a, *c, one = 1, zero = 0;
  cudaMallocManaged(&h, N * N * sizeof *h), cudaMallocManaged(&a, N * N * sizeof *a), cudaMallocManaged(&c, N * N * sizeof *c);
  for (int i = 0; i < N * N; i++) h[i] = a[i] = i % 7 - 3;
  const dim3 grid(N / TILE, N / TILE);
  MEASURE("fma", c[N + 9], byFMAs<<<grid, 256>>>(h, h, c), cudaDeviceSynchronize());
  float expected = c[N + 9];
  MEASURE("mma", c[N + 9], byTensorCores<<<grid, 128>>>(h, h, c), cudaDeviceSynchronize());
  bool agree = c[N + 9] == expected;

  cublasHandle_t handle;
  if (cublasCreate(&handle)) return 1;
  auto gemm = (void (*)(const char *, const char *, ...))dlsym(dlopen("libopenblas.so.0", RTLD_NOW), "sgemm_");
  MEASURE("openblas", c[N + 9], gemm("T", "N", &N, &N, &N, &one, a, &N, a, &N, &zero, c, &N));
  MEASURE("cublas", c[N + 9], cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, N, N, N, &one, a, N, a, N, &zero, c, N), cudaDeviceSynchronize());
  return !agree || c[N + 9] != expected;
}

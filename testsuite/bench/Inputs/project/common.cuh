// The one header of a tensor library's back end. Every source begins with it.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

[[noreturn]] void fail(const char *what, const char *file, int line);
#define REQUIRE(condition) ((condition) ? void() : fail(#condition, __FILE__, __LINE__))

enum class Type { f32, f16, bf16 };

struct Tensor {
  Type type;
  std::array<int64_t, 4> sizes, strides;
  std::string name;
  void *data;
};

struct Context {
  cudaStream_t stream;
  cublasHandle_t blas;
  std::unordered_map<std::string, std::unique_ptr<Tensor>> tensors;
  std::vector<void *> pool;
};

static constexpr __host__ __device__ int warpsOf(int threads) { return (threads + 31) / 32; }

struct Sum {
  static __device__ __forceinline__ float identity() { return 0; }
  static __device__ __forceinline__ float join(float a, float b) { return a + b; }
};

struct Max {
  static __device__ __forceinline__ float identity() { return -FLT_MAX; }
  static __device__ __forceinline__ float join(float a, float b) { return fmaxf(a, b); }
};

template <class Op> static __device__ __forceinline__ float reduceWarp(float x) {
#pragma unroll
  for (int offset = 16; offset > 0; offset /= 2) x = Op::join(x, __shfl_xor_sync(0xffffffff, x, offset));
  return x;
}

template <class Op, int threads> static __device__ __forceinline__ float reduceBlock(float x) {
  x = reduceWarp<Op>(x);
  if constexpr (threads > 32) {
    __shared__ float partial[32];
    __syncthreads();
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = x;
    __syncthreads();
    x = reduceWarp<Op>(threadIdx.x % 32 < warpsOf(threads) ? partial[threadIdx.x % 32] : Op::identity());
  }
  return x;
}

static __device__ __forceinline__ int dot4(int a, int b, int sum) {
#if __CUDA_ARCH__ >= 610
  return __dp4a(a, b, sum);
#else
  for (int i = 0; i < 32; i += 8) sum += int8_t(a >> i) * int8_t(b >> i);
  return sum;
#endif
}

#include "../../programs/check.h"

template <class V> __device__ unsigned digits(V v) { return 100 * v.x + 10 * v.y + v.z; }
__device__ __noinline__ unsigned byReference(const uint3 &v) { return digits(v); }
template <class V> __device__ __noinline__ unsigned byDeducedReference(const V &v) { return digits(v); }

__global__ void readAll(unsigned *out) {
  auto [x, y, z] = threadIdx;
  const auto &[column, row, layer] = blockIdx;
  if (x != 3 || y != 2 || z != 1 || column != 1 || row != 2 || layer != 0) return;
  auto changed = threadIdx;
  changed.x += 2, changed.z = 0;
  dim3 converted = blockIdx;
  uint3 extent = blockDim;
  out[0] = digits(threadIdx);
  out[1] = byReference(threadIdx);
  out[2] = byDeducedReference(gridDim);
  out[3] = byDeducedReference(changed);
  out[4] = digits(converted);
  out[5] = digits(extent);
}

TEST(copies_and_references) {
  Array<unsigned> out(6);
  readAll<<<dim3(2, 3), dim3(4, 3, 2)>>>(out);
  FINISH();
  CHECK(out[0] == 321 && out[1] == 321 && out[2] == 231 && out[3] == 520 && out[4] == 120 && out[5] == 432);
}

/* Clang takes this for a use by the host, and may then define the variables. */
inline __host__ __device__ unsigned onEitherSide() {
#ifdef __CUDA_ARCH__
  return threadIdx.x + blockDim.x;
#else
  return 0;
#endif
}

__global__ void readOnEitherSide(unsigned *out) { atomicMax(out, onEitherSide() + 1000 * byReference(threadIdx)); }

TEST(named_by_a_function_of_both_sides) {
  Array<unsigned> out(1);
  readOnEitherSide<<<1, 4>>>(out);
  FINISH();
  CHECK(out[0] == 300007 && onEitherSide() == 0);
}

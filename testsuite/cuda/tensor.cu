// Tensor cores through wmma and through PTX, and cuda::barrier. The layouts of mma are those of the PTX manual.
//
// REQUIRES: cuda
// RUN: %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t && env GOFFLOAD_CPU_LEVEL=1 %t
#include "../programs/check.h"

#include <cuda/barrier>
#include <cuda_bf16.h>
#include <mma.h>

namespace {

using namespace nvcuda::wmma;

// Small whole numbers, so that every type has them and every sum is exact.
__host__ __device__ int left(int row, int k) { return (row * 5 + k * 3) % 7 - 3; }
__host__ __device__ int right(int k, int column) { return (k * 2 + column * 7 + k / 4) % 9 - 4; }
__host__ __device__ int given(int row, int column) { return row * 3 - column; }

void checkProduct(const int *out, int m, int n, int k) {
  FINISH();
  for (int row = 0; row < m; row++)
    for (int column = 0; column < n; column++) {
      int sum = given(row, column);
      for (int i = 0; i < k; i++) sum += left(row, i) * right(i, column);
      CHECK(out[row * n + column] == sum);
    }
}

template <int M, int N, int K, class Fragment, class Element, class Sum, class ALayout, class BLayout> __global__ void viaWMMA(int *out, layout_t order) {
#ifdef __CUDA_ARCH__
  enum { STRIDE = 48 };
  __shared__ __align__(32) Element a[32 * STRIDE], b[32 * STRIDE];
  __shared__ __align__(32) Sum c[32 * STRIDE];
  auto at = [](bool byRows, int row, int column) { return byRows ? row * STRIDE + column : column * STRIDE + row; };
  for (int i = 0, j = threadIdx.x; i < 32; i++) {
    a[at(__is_same(ALayout, row_major), i, j)] = float(left(i, j)), b[at(__is_same(BLayout, row_major), i, j)] = float(right(i, j));
    c[at(order == mem_row_major, i, j)] = float(given(i, j));
  }
  __syncthreads();
  fragment<matrix_a, M, N, K, Fragment, ALayout> x;
  fragment<matrix_b, M, N, K, Fragment, BLayout> y;
  fragment<accumulator, M, N, K, Sum> sums;
  load_matrix_sync(x, a, STRIDE), load_matrix_sync(y, b, STRIDE), load_matrix_sync(sums, c, STRIDE, order);
  mma_sync(sums, x, y, sums);
  store_matrix_sync(c, sums, STRIDE, order == mem_row_major ? mem_col_major : mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < M * N; i += 32) out[i] = float(c[at(order != mem_row_major, i / N, i % N)]);
#else
  (void)out, (void)order;
#endif
}

template <int M, int N, int K, class Element, class Sum, class A = row_major, class B = col_major, class Fragment = Element> void checkWMMA() {
  for (layout_t order : {mem_row_major, mem_col_major}) {
    Array<int> out(M * N);
    viaWMMA<M, N, K, Fragment, Element, Sum, A, B><<<1, 32>>>(out, order);
    checkProduct(out, M, N, K);
  }
}

TEST(wmma_products) {
  checkWMMA<16, 16, 16, half, float>();
  checkWMMA<32, 8, 16, half, half, col_major, row_major>();
  checkWMMA<8, 32, 16, __nv_bfloat16, float, row_major, row_major>();
  checkWMMA<16, 16, 16, signed char, int>();
  checkWMMA<8, 8, 4, double, double>();
  checkWMMA<16, 16, 8, float, float, col_major, col_major, precision::tf32>();
}

// ldmatrix gives mma its fragments: four squares of A, and two of B, which it transposes.
__global__ void viaPTX(int *out, bool isBytes) {
#ifdef __CUDA_ARCH__
  __shared__ __align__(16) half a[16][16], b[16][8];
  int lane = threadIdx.x, row = lane / 4, column = lane % 4 * 2, sums[4];
  unsigned x[4] = {}, y[2] = {};
  for (int i = 0; i < 4; i++) sums[i] = given(row + i / 2 * 8, column + i % 2);
  if (isBytes) {
    for (int i = 0; i < 16; i++) x[i / 4] |= (left(row + i / 4 % 2 * 8, lane % 4 * 4 + i % 4 + i / 8 * 16) & 255u) << i % 4 * 8;
    for (int i = 0; i < 8; i++) y[i / 4] |= (right(lane % 4 * 4 + i % 4 + i / 4 * 16, row) & 255u) << i % 4 * 8;
    asm volatile("mma.sync.aligned.m16n8k32.row.col.satfinite.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]) : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  } else {
    for (int i = lane; i < 256; i += 32) a[i / 16][i % 16] = left(i / 16, i % 16), b[i / 16][i % 8] = right(i / 16, i % 8);
    __syncwarp();
    float f[] = {float(sums[0]), float(sums[1]), float(sums[2]), float(sums[3])};
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %1, %2, %3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "l"(&a[lane % 16][lane / 16 * 8]) : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(y[0]), "=r"(y[1]) : "r"(unsigned(__cvta_generic_to_shared(b[lane % 16]))) : "memory");
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
    for (int i = 0; i < 4; i++) sums[i] = f[i];
  }
  for (int i = 0; i < 4; i++) out[(row + i / 2 * 8) * 8 + column + i % 2] = sums[i];
#else
  (void)out, (void)isBytes;
#endif
}

TEST(mma_products) {
  for (bool isBytes : {false, true}) {
    Array<int> out(16 * 8);
    viaPTX<<<1, 32>>>(out, isBytes);
    checkProduct(out, 16, 8, isBytes ? 32 : 16);
  }
}

// Half of the threads drop out after the first phase.
__global__ void passAround(int *out) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ __align__(8) char room[sizeof(Barrier)];
  __shared__ int cells[96];
  Barrier &barrier = reinterpret_cast<Barrier &>(room);
  int t = threadIdx.x, value = t;
  if (t == 0) init(&barrier, 96);
  __syncthreads();
  cells[t] = t;
  if (t % 2) return barrier.arrive_and_drop();
  for (int round = 0; round < 3; round++) {
    barrier.wait(barrier.arrive());
    value += cells[(t + 34 + (round == 0)) % 96];
    barrier.arrive_and_wait();
    cells[t] = round;
  }
  out[t] = value;
}

TEST(barriers_in_shared_memory) {
  Array<int> out(96);
  passAround<<<2, 96>>>(out);
  FINISH();
  for (int t = 0; t < 96; t += 2) CHECK(out[t] == t + (t + 35) % 96 + 1);
}

} // namespace

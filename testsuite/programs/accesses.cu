// Loads and stores in the patterns that lanes make, of each width, in each kind of memory, by all lanes and by some.
//
// RUN: %builtin -O2 %s -o %t && %t && env GOFFLOAD_CPU_LEVEL=3 %t
#include "check.h"

namespace {

enum { kThreads = 80, kElements = 1500, kPatterns = 10 };

// No two threads have the same index, unless the pattern is above 7.
__host__ __device__ inline int indexOf(int pattern, unsigned t, int n) {
  const unsigned indices[] = {t, 2 * t + 1, 3 * t, 17 * t, 99 - t, t ^ 5, t % 16 + t / 16 * 40, t / n * 50 + t % n, t / 4, unsigned(n)};
  return indices[pattern];
}

__host__ __device__ inline bool takesPart(unsigned t, int some) { return !some || (t % 5 != 0 && t > 2); }

template <class T, int Pattern> __global__ void access(const T *in, T *out, int n, int some) {
  __shared__ T cells[kElements];
  int t = threadIdx.x, at = indexOf(Pattern, t, n);
  for (int i = t; i < kElements; i += blockDim.x) cells[i] = in[i] + 1;
  __syncthreads();
  T x = 0;
  if (takesPart(t, some)) x = in[at] + 2 * cells[at];
  __syncthreads();
  if (takesPart(t, some) && Pattern <= 7) out[at] = x, cells[at] = t;
  __syncthreads();
  for (int i = t; i < kElements; i += blockDim.x) out[kElements + i] = cells[i];
  out[2 * kElements + t] = x;
}

template <class T, int Pattern = 0> void checkPatterns() {
  for (int some : {0, 1}) {
    Array<T> in(kElements), out(3 * kElements);
    std::vector<T> wanted(3 * kElements);
    for (int i = 0; i < kElements; i++) in[i] = T(i * 7), wanted[kElements + i] = in[i] + 1;
    access<T, Pattern><<<1, kThreads>>>(in, out, 40, some);
    FINISH();
    for (int t = 0; t < kThreads; t++) {
      int at = indexOf(Pattern, t, 40);
      if (takesPart(t, some)) wanted[2 * kElements + t] = in[at] + 2 * T(in[at] + 1);
      if (takesPart(t, some) && Pattern <= 7) wanted[at] = wanted[2 * kElements + t], wanted[kElements + at] = t;
    }
    CHECK(std::memcmp(out.data, wanted.data(), wanted.size() * sizeof(T)) == 0);
  }
  if constexpr (Pattern + 1 < kPatterns) checkPatterns<T, Pattern + 1>();
}

TEST(patterns_of_bytes) { checkPatterns<unsigned char>(); }
TEST(patterns_of_floats) { checkPatterns<float>(); }
TEST(patterns_of_longs) { checkPatterns<long long>(); }

template <class T, int N> struct alignas(N == 3 ? sizeof(T) : N * sizeof(T)) Fields { T values[N]; };

template <class T, int N> __global__ void rotateFields(Fields<T, N> *all, int some) {
  if (!takesPart(threadIdx.x, some)) return;
  Fields<T, N> before = all[threadIdx.x], after;
  for (int i = 0; i < N; i++) after.values[i] = before.values[(i + 1) % N] + i;
  all[threadIdx.x] = after;
}

template <class T, int N> void checkFields() {
  for (int some : {0, 1}) {
    Array<T> values((kThreads + 1) * N);
    for (int i = 0; i < (kThreads + 1) * N; i++) values[i] = i;
    rotateFields<<<1, kThreads>>>(reinterpret_cast<Fields<T, N> *>(values.data), some);
    FINISH();
    for (int i = 0; i < (kThreads + 1) * N; i++) CHECK(values[i] == T(i < kThreads * N && takesPart(i / N, some) ? i / N * N + (i + 1) % N + i % N : i));
  }
}

TEST(structures) { checkFields<float, 4>(), checkFields<int, 3>(), checkFields<double, 2>(), checkFields<short, 2>(), checkFields<unsigned char, 4>(); }

// The index of the first lanes has wrapped, and theirs are not accessed.
__global__ void lookBack(const int *in, int *out, unsigned back) {
  unsigned at = threadIdx.x - back;
  if (at < kThreads) out[threadIdx.x] = in[at];
}

TEST(an_index_that_wraps_within_a_warp) {
  Array<int> in(kThreads), out(kThreads);
  for (int i = 0; i < kThreads; i++) in[i] = i + 1;
  lookBack<<<1, kThreads>>>(in, out, 3);
  FINISH();
  for (int t = 0; t < kThreads; t++) CHECK(out[t] == (t < 3 ? 0 : t - 2));
}

union Mixed { unsigned char bytes[32]; unsigned words[8]; unsigned long long longs[4]; };

__host__ __device__ inline unsigned mix(unsigned t, unsigned n) {
  Mixed own;
  for (unsigned i = 0; i < 8; i++) own.words[i] = t * 0x01020304 + i;
  own.bytes[(t + n) % 32] = 77, own.bytes[n] = 5, own.longs[t % 4] += n;
  return own.words[t / 3 % 8] + own.bytes[t % 32] + own.words[n % 8];
}

__global__ void mixLocally(unsigned *out, unsigned n) { out[threadIdx.x] = mix(threadIdx.x, n); }

TEST(local_memory_in_several_widths) {
  Array<unsigned> out(kThreads);
  mixLocally<<<1, kThreads>>>(out, 13);
  FINISH();
  for (unsigned t = 0; t < kThreads; t++) CHECK(out[t] == mix(t, 13));
}

} // namespace

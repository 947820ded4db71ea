// What the program from instructions.py needs.
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using Operands = u64[5]; // and the result
enum Kind { BITS16, BITS32, BITS64, N, F16, BF16, F16X2, BF16X2, F32, F64 };

template <class T> __device__ T as(u64 bits) {
  T x;
  return memcpy(&x, &bits, sizeof x), x;
}
template <class T> __device__ u64 bits(T x) {
  u64 all = 0;
  return memcpy(&all, &x, sizeof x), all;
}
template <class T> __device__ T nonzero(T x) { return x ? x : 7; }

struct Format { int width, fraction; };
inline Format formatOf(Kind kind) { return kind == F64 ? Format{64, 52} : kind == F32 ? Format{32, 23} : Format{16, kind == F16 || kind == F16X2 ? 10 : 7}; }

// Floats are mostly near 1, or near the limits of integers and of their own range.
inline u64 operand(Kind kind, std::mt19937_64 &random) {
  u64 any = random(), sparse = random() % 2 ? any : any & random() & random() & random();
  if (kind == N) return any % 70;
  if (kind == F16X2 || kind == BF16X2) {
    u64 low = operand(Kind(kind - 2), random);
    return low | operand(Kind(kind - 2), random) << 16;
  }
  if (kind < N) {
    int width = 16 << kind;
    u64 choices[] = {any, sparse, any >> (sparse % 64), any % 5 - 2, (1ull << (width - 1)) + any % 3 - 1};
    return choices[random() % 5] & ~0ull >> (64 - width);
  }
  auto [width, fraction] = formatOf(kind);
  u64 most = (1ull << (width - 1 - fraction)) - 1, bias = most / 2;
  u64 exponents[] = {bias + any % 5 - 2, bias + any % 5 - 2, bias + 14 + any % 3, bias + 30 + any % 3, bias + 62 + any % 3, any, any % 3, most - any % 2};
  u64 exponent = exponents[random() % 8] & most, digits = random() % 4 ? sparse >> (64 - fraction) : 0;
  return (any >> 8 & 1) << (width - 1) | exponent << fraction | digits;
}

// Devices differ in the bits of a NaN.
inline u64 canonical(Kind kind, u64 x) {
  if (kind < F16) return x;
  if (kind == F16X2 || kind == BF16X2) return canonical(Kind(kind - 2), x & 0xffff) | canonical(Kind(kind - 2), x >> 16) << 16;
  auto [width, fraction] = formatOf(kind);
  u64 magnitude = ~0ull >> (65 - width);
  return (x & magnitude) > magnitude >> fraction << fraction ? magnitude : x;
}

struct Case {
  const char *name;
  void (*kernel)(Operands *);
  Kind result;
  std::vector<Kind> sources;
  static inline std::vector<Case> *all = nullptr;
  Case(const char *name, void (*kernel)(Operands *), Kind result, std::vector<Kind> sources) : name(name), kernel(kernel), result(result), sources(sources) {
    (all ? all : all = new std::vector<Case>)->push_back(*this);
  }
};

int main(int argc, char **argv) {
  enum { COUNT = 2048 };
  Operands *rows;
  cudaMallocManaged(&rows, COUNT * sizeof *rows);
  for (const Case &c : *Case::all) {
    if (argc > 1 && std::strcmp(argv[1], c.name)) continue;
    std::mt19937_64 random;
    std::memset(rows, 0, COUNT * sizeof *rows);
    for (int i = 0; i < COUNT; i++)
      for (size_t at = 0; at < c.sources.size(); at++) rows[i][at] = operand(c.sources[at], random);
    c.kernel<<<COUNT / 64, 64>>>(rows);
    if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
    u64 digest = 0;
    for (int i = 0; i < COUNT; i++) {
      const u64 *x = rows[i], y = canonical(c.result, x[4]);
      digest = (digest ^ digest >> 31) * 1000003 + y;
      if (argc > 1) std::printf("%llx %llx %llx %llx: %llx\n", x[0], x[1], x[2], x[3], y);
    }
    std::printf("%s %016llx\n", c.name, digest);
  }
}

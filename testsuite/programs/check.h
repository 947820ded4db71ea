// The programs in this folder check their own results, on the CPU device under
// lit and on real hardware in the GPU pack, which links them all together.
//
// With no argument a program runs its tests; with a name, that one; with --list
// it prints their names.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_STATUS(expected, ...) checkStatus(expected, (__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) CHECK_STATUS(cudaSuccess, __VA_ARGS__)

inline void check(bool holds, const char *what, const char *file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
  std::exit(1);
}

inline void checkStatus(cudaError_t expected, cudaError_t got, const char *what, const char *file, int line) {
  if (got != expected) std::fprintf(stderr, "got %s, expected %s\n", cudaGetErrorName(got), cudaGetErrorName(expected));
  check(got == expected, what, file, line);
}

// The error is returned, then held for the thread until it is asked for.
#define FAILS(error, ...)                              \
  (CHECK_STATUS(error, __VA_ARGS__), CHECK_STATUS(error, cudaPeekAtLastError()), CHECK_STATUS(error, cudaGetLastError()), OK(cudaGetLastError()))

// Waits for a launch, which has to succeed.
#define FINISH() (OK(cudaGetLastError()), OK(cudaDeviceSynchronize()))

// Zeroed memory that both sides can use.
template <class T> struct Array {
  T *data;
  explicit Array(size_t count) {
    OK(cudaMallocManaged(&data, count * sizeof(T)));
    std::memset(static_cast<void *>(data), 0, count * sizeof(T));
  }
  Array(const Array &) = delete;
  ~Array() { OK(cudaFree(data)); }
  operator T *() const { return data; }
};

struct Test {
  const char *name;
  void (*run)();
};

inline std::vector<Test> &tests() {
  static std::vector<Test> all;
  return all;
}

#define TEST(name)                                                                    \
  static void test_##name();                                                          \
  static const bool added_##name = (tests().push_back({#name, test_##name}), true);   \
  static void test_##name()

__attribute__((weak)) int main(int argc, char **argv) {
  bool list = argc > 1 && std::strcmp(argv[1], "--list") == 0, found = false;
  for (const Test &test : tests()) {
    if (list) std::puts(test.name);
    else if (argc == 1 || std::strcmp(argv[1], test.name) == 0) test.run(), found = true;
  }
  return !list && !found;
}

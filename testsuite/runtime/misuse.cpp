// Every function of the CUDA API answers null, stale and made-up arguments with a code, and never with a crash.
//
// RUN: %fresh && sed -n 's/^cudaError_t \(cuda[A-Za-z0-9_]*\)(.*/TRY(\1)/p' %root/headers/include/cuda/cuda_runtime_api.h > all.inc
// RUN: %builtin --driver-mode=g++ -I. %s -o misuse && ./misuse 2> log | FileCheck %s
// CHECK: {{[1-9]....}} calls, {{[1-9]...+}} refused
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <tuple>
#include <type_traits>

template <class T> T pick(std::initializer_list<T> choices) { return choices.begin()[rand() % choices.size()]; }

static cudaStream_t streams[2];
static cudaEvent_t events[2];
static void *memory[2];

// A pointer that the runtime may follow has to lead somewhere, as under NVIDIA's.
template <class T> T any() {
  alignas(64) static char rooms[8][4096];
  static unsigned next;
  if constexpr (std::is_same_v<T, cudaStream_t>) return pick<T>({nullptr, streams[0], streams[1], T(0x1230), T(events[1])});
  else if constexpr (std::is_same_v<T, cudaEvent_t>) return pick<T>({nullptr, events[0], events[1], T(0x1230), T(streams[1])});
  else if constexpr (std::is_same_v<T, dim3>) return dim3(pick({0u, 1u, 1u << 31}));
  else if constexpr (std::is_function_v<std::remove_pointer_t<T>> || std::is_class_v<T>) return T{};
  else if constexpr (std::is_pointer_v<T>) return T(pick<void *>({nullptr, memset(rooms[next++ % 8], 0, sizeof *rooms), memory[1]}));
  else if constexpr (std::is_same_v<T, size_t>) return pick<T>({0, 1, 4});
  else return T(pick({0, 1, 2, 3, 4, 99, -1}));
}

static int calls, refused;

template <class... Parameters> void misuse(const char *name, cudaError_t (*function)(Parameters...)) {
  fprintf(stderr, "%s\n", name);
  for (int round = 0; round < 150; round++) {
    cudaDeviceReset();
    for (int i = 0; i < 2; i++) cudaStreamCreate(&streams[i]), cudaEventCreate(&events[i]), cudaMalloc(&memory[i], 4096);
    cudaStreamDestroy(streams[0]), cudaEventDestroy(events[0]), cudaFree(memory[0]), memset(memory[1], 0, 4096);
    calls++, refused += std::apply(function, std::tuple<Parameters...>{any<Parameters>()...}) != cudaSuccess;
    cudaDeviceSynchronize();
  }
}

int main() {
#define TRY(function) misuse(#function, function);
#include "all.inc"
  printf("%d calls, %d refused\n", calls, refused);
}

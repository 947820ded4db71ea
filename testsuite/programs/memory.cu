// The kinds of memory, copies in two and three dimensions, and several devices.
//
// RUN: %builtin -O2 %s -o %t && %t && env GOFFLOAD_CPU_DEVICES=3 %t devices
// RUN: not env GOFFLOAD_CPU_DEVICES=none %t devices 2>&1 | FileCheck %s
// CHECK: GOFFLOAD_CPU_DEVICES is "none"; set it to a number from 1 to 16
// RUN: %if cuda-13 %{ %toolkit13 -O2 -fgpu-default-stream=per-thread %s -o %t && %t %}
#include "check.h"

namespace {

__global__ void twice(int *values) { values[threadIdx.x] *= 2; }
__device__ int perDevice;

TEST(two_dimensions) {
  char host[5][7], back[5][9] = {}, *rows;
  size_t pitch;
  for (int i = 0; i < 35; i++) host[i / 7][i % 7] = char(i + 1);
  OK(cudaMallocPitch(&rows, &pitch, 6, 5));
  OK(cudaMemcpy2D(rows, pitch, host, 7, 6, 5, cudaMemcpyHostToDevice));
  OK(cudaMemset2DAsync(rows + pitch + 2, pitch, 99, 3, 2));
  OK(cudaMemcpy2DAsync(back, 9, rows, pitch, 6, 5, cudaMemcpyDeviceToHost));
  FINISH();
  for (int y = 0; y < 5; y++)
    for (int x = 0; x < 9; x++) CHECK(back[y][x] == (x >= 6 ? 0 : y >= 1 && y < 3 && x >= 2 && x < 5 ? 99 : host[y][x]));
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(rows, pitch, host, 5, 6, 5, cudaMemcpyHostToDevice));
  OK(cudaFree(rows));
}

TEST(three_dimensions) {
  char host[3][4][5], back[4][5][6];
  for (int i = 0; i < 60; i++) host[i / 20][i / 5 % 4][i % 5] = char(i + 1);
  cudaPitchedPtr box;
  OK(cudaMalloc3D(&box, make_cudaExtent(6, 5, 4)));
  OK(cudaMemset3D(box, 100, make_cudaExtent(6, 5, 4)));
  OK(cudaMemset3D(box, 101, make_cudaExtent(1, 2, 3)));
  cudaMemcpy3DParms in = {}, out = {};
  in.srcPtr = make_cudaPitchedPtr(host, 5, 5, 4), in.srcPos = make_cudaPos(1, 0, 1);
  in.dstPtr = box, in.dstPos = make_cudaPos(2, 1, 2);
  in.extent = make_cudaExtent(4, 3, 2), in.kind = cudaMemcpyHostToDevice;
  out.srcPtr = box, out.dstPtr = make_cudaPitchedPtr(back, 6, 6, 5);
  out.extent = make_cudaExtent(6, 5, 4), out.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3DAsync(&in));
  OK(cudaMemcpy3D(&out));
  for (int i = 0; i < 120; i++) {
    int z = i / 30, y = i / 6 % 5, x = i % 6;
    CHECK(back[z][y][x] == (x >= 2 && y >= 1 && y < 4 && z >= 2 ? host[z - 1][y - 1][x - 1] : x < 1 && y < 2 && z < 3 ? 101 : 100));
  }
  OK(cudaFree(box.ptr));
}

cudaPointerAttributes about(const void *address) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, address));
  return attributes;
}

TEST(kinds_of_memory) {
  alignas(4096) static int page[1024] = {21};
  int *global, *pinned, *mapped;
  unsigned flags;
  Array<int> managed(8);
  OK(cudaMalloc(&global, 32));
  OK(cudaHostAlloc(&pinned, 32, cudaHostAllocMapped));
  OK(cudaHostGetFlags(&flags, pinned));
  CHECK(flags & cudaHostAllocMapped);
  CHECK(about(global + 1).type == cudaMemoryTypeDevice && about(global + 1).devicePointer == global + 1 && !about(global).hostPointer);
  CHECK(about(pinned).type == cudaMemoryTypeHost && about(pinned).hostPointer == pinned);
  CHECK(about(managed).type == cudaMemoryTypeManaged && about(managed).device == 0 && about(page).type == cudaMemoryTypeUnregistered);

  OK(cudaHostRegister(page, sizeof page, cudaHostRegisterMapped));
  FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(page, sizeof page, 0));
  OK(cudaHostGetDevicePointer(&mapped, page, 0));
  twice<<<1, 1>>>(mapped);
  FINISH();
  CHECK(page[0] == 42 && about(page).type == cudaMemoryTypeHost);
  OK(cudaHostUnregister(page));
  FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(page));
  OK(cudaFree(global));
  OK(cudaFreeHost(pinned));
}

TEST(hints_and_ordered_memory) {
  cudaStream_t stream;
  Array<int> managed(8);
  int *ordered;
  OK(cudaStreamCreate(&stream));
  managed[7] = 4;
#if CUDART_VERSION >= 13000
  OK(cudaMemAdvise(managed, 32, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeHost, 0}));
  OK(cudaMemPrefetchAsync(managed.data, 32, {cudaMemLocationTypeDevice, 0}, 0, stream));
  FAILS(cudaErrorInvalidDevice, cudaMemPrefetchAsync(managed.data, 32, {cudaMemLocationTypeDevice, 99}, 0, stream));
#else
  OK(cudaMemAdvise(managed, 32, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  OK(cudaMemPrefetchAsync(managed, 32, 0, stream));
  FAILS(cudaErrorInvalidDevice, cudaMemPrefetchAsync(managed, 32, 99, stream));
#endif
  OK(cudaStreamAttachMemAsync(stream, managed.data, 0, cudaMemAttachSingle));
  OK(cudaMallocAsync(&ordered, 32, stream));
  OK(cudaMemcpyAsync(ordered, managed, 32, cudaMemcpyDefault, stream));
  twice<<<1, 8, 0, stream>>>(ordered);
  OK(cudaMemcpyAsync(managed, ordered, 32, cudaMemcpyDefault, stream));
  OK(cudaFreeAsync(ordered, stream));
  OK(cudaStreamSynchronize(stream));
  CHECK(managed[7] == 8);
  OK(cudaStreamDestroy(stream));
}

// A value is doubled on each device in turn. Each has its own variables.
TEST(devices) {
  int count, value = 1;
  OK(cudaGetDeviceCount(&count));
  if (const char *asked = std::getenv("GOFFLOAD_CPU_DEVICES")) CHECK(count == std::atoi(asked));
  std::vector<int *> memory(count);
  for (int i = 0; i < count; i++) {
    OK(cudaSetDevice(i));
    OK(cudaMalloc(&memory[i], 4));
    OK(cudaMemcpyToSymbol(perDevice, &i, 4));
    CHECK(about(memory[i]).device == i);
    OK(i ? cudaMemcpyPeer(memory[i], i, memory[i - 1], i - 1, 4) : cudaMemcpy(memory[i], &value, 4, cudaMemcpyDefault));
    twice<<<1, 1>>>(memory[i]);
  }
  OK(cudaMemcpy(&value, memory.back(), 4, cudaMemcpyDefault));
  CHECK(value == 1 << count);
  for (int i = count; i--;) {
    int reaches;
    OK(cudaSetDevice(i));
    OK(cudaMemcpyFromSymbol(&value, perDevice, 4));
    OK(cudaDeviceCanAccessPeer(&reaches, i, 0));
    CHECK(value == i && !(reaches && i == 0));
    if (reaches) {
      OK(cudaDeviceEnablePeerAccess(0, 0));
      FAILS(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(0, 0));
      OK(cudaDeviceDisablePeerAccess(0));
    }
    OK(cudaFree(memory[i]));
  }
}

} // namespace

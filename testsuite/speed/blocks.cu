// However blocks are grouped and dealt out, each runs once, and may wait for an earlier one.
// RUN: %builtin -O2 %s -o %t && %t

#include <assert.h>
#include <thread>
#include <vector>

extern "C" __global__ void mark(unsigned *out) {
  unsigned block = blockIdx.y * gridDim.x + blockIdx.x, thread = threadIdx.z * blockDim.x + threadIdx.x;
  out[block * blockDim.x * blockDim.z + threadIdx.z * blockDim.x + threadIdx.x] += 100 * block + thread + 1;
}

__global__ void relay(volatile unsigned *sums) {
  while (!sums[blockIdx.x]) {}
  sums[blockIdx.x + 1] = sums[blockIdx.x] + 1;
}

unsigned *zeros(size_t count) {
  unsigned *p;
  assert(cudaMallocManaged(&p, count * sizeof *p) == cudaSuccess);
  for (size_t i = 0; i < count; i++) p[i] = 0;
  return p;
}

int main() {
  int cores;
  cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, 0);
  for (unsigned width : {1, 33, 256 * cores - 1, 256 * cores, 300 * cores + 7})
    for (dim3 block : {dim3(1), dim3(37), dim3(5, 1, 2)}) {
      unsigned threads = block.x * block.z, all = 3 * width * threads, *out = zeros(all + 1000);
      mark<<<dim3(width, 3), block>>>(out);
      assert(cudaDeviceSynchronize() == cudaSuccess);
      for (unsigned i = 0; i < all + 1000; i++) assert(out[i] == (i < all ? 100 * (i / threads) + i % threads + 1 : 0));
      cudaFree(out);
    }

  // The grids compete for helpers, so some get none.
  std::vector<std::thread> hosts;
  for (unsigned blocks : {3, 40, 700})
    hosts.emplace_back([=] {
      for (int round = 0; round < 10; round++) {
        unsigned *sums = zeros(blocks + 1);
        sums[0] = 1;
        relay<<<blocks, 1, 0, cudaStreamPerThread>>>(sums);
        assert(cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess && sums[blocks] == blocks + 1);
      }
    });
  for (auto &host : hosts) host.join();
}

// Sums four million numbers on the device, and checks the sum on the host.
//
//     goffload -O2 reduce.cu -o reduce && ./reduce
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kThreads = 256;

// Each block reduces its share in shared memory, the last warp finishes with
// shuffles, and one thread adds the block's sum to the total.
template <class T> __global__ void reduce(const T *values, int count, T *total) {
  __shared__ T partial[kThreads];
  T sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += values[i];
  partial[threadIdx.x] = sum;
  __syncthreads();

  for (unsigned half = kThreads / 2; half >= warpSize; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x >= warpSize) return;

  sum = partial[threadIdx.x];
  for (int offset = warpSize / 2; offset > 0; offset /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "reduce: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

int main() {
  using Number = unsigned long long;
  const int count = 4000003;
  std::vector<Number> values(count);
  Number expected = 0;
  for (int i = 0; i < count; i++) expected += values[i] = Number(i) * 2654435761u % 1000;

  Number *deviceValues, *deviceTotal, total;
  check(cudaMalloc(&deviceValues, count * sizeof(Number)));
  check(cudaMalloc(&deviceTotal, sizeof(Number)));
  check(cudaMemcpy(deviceValues, values.data(), count * sizeof(Number), cudaMemcpyHostToDevice));
  check(cudaMemset(deviceTotal, 0, sizeof(Number)));
  reduce<<<1024, kThreads>>>(deviceValues, count, deviceTotal);
  check(cudaGetLastError());
  check(cudaMemcpy(&total, deviceTotal, sizeof(Number), cudaMemcpyDeviceToHost));
  check(cudaFree(deviceValues));
  check(cudaFree(deviceTotal));

  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("reduce: %d numbers sum to %llu on %s: %s\n", count, total, device.name, total == expected ? "ok" : "WRONG");
  return total != expected;
}

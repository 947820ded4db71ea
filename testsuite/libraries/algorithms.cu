// Thrust and CUB, against the C++ library on the host. The inputs span many blocks, so
// the scans and the radix sort wait for earlier ones.
//
// REQUIRES: cuda
// RUN: %toolkit -O2 %s -o %t && %t && goffload check %t
#include "../programs/check.h"

#include <algorithm>
#include <cub/cub.cuh>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/uninitialized_fill.h>

namespace {

using Numbers = std::vector<int>;

Numbers scattered(int count) {
  Numbers all(count);
  unsigned state = 1;
  for (int &n : all) state = state * 1664525 + 1013904223, n = int(state >> 22) - 500;
  return all;
}

Numbers fetch(const thrust::device_vector<int> &from) {
  Numbers all(from.size());
  thrust::copy(from.begin(), from.end(), all.begin());
  return all;
}

struct Odd {
  __host__ __device__ bool operator()(int n) const { return n & 1; }
};
struct Triple {
  __host__ __device__ int operator()(int n) const { return 3 * n; }
};
struct Nearer {
  __host__ __device__ bool operator()(int a, int b) const { return a * a < b * b; }
};

// It tells whether it was made by construction or by assignment.
struct Made {
  int copies = 0;
  Made() = default;
  __host__ __device__ Made(const Made &) : copies(1) {}
  __host__ __device__ void operator=(const Made &) { copies = -1; }
};

TEST(uninitialized) {
  Made *made;
  CHECK(!cudaMallocManaged(&made, 2 * sizeof *made));
  thrust::uninitialized_fill_n(thrust::device, made, 1, Made());
  thrust::uninitialized_copy_n(thrust::device, made, 1, made + 1);
  CHECK(!cudaDeviceSynchronize() && made[0].copies == 1 && made[1].copies == 1 && !cudaFree(made));
}

TEST(thrust) {
  Numbers host = scattered(100003), expected(host.size());
  thrust::device_vector<int> in(host.begin(), host.end()), out(in.size());
  CHECK(thrust::reduce(in.begin(), in.end(), 7) == std::accumulate(host.begin(), host.end(), 7));
  CHECK(thrust::inner_product(in.begin(), in.end(), in.begin(), 0L) == std::inner_product(host.begin(), host.end(), host.begin(), 0L));

  thrust::transform(in.begin(), in.end(), out.begin(), Triple());
  std::transform(host.begin(), host.end(), expected.begin(), Triple());
  CHECK(fetch(out) == expected);

  thrust::inclusive_scan(in.begin(), in.end(), out.begin());
  std::partial_sum(host.begin(), host.end(), expected.begin());
  CHECK(fetch(out) == expected);

  out.resize(thrust::copy_if(in.begin(), in.end(), out.begin(), Odd()) - out.begin());
  expected.erase(std::copy_if(host.begin(), host.end(), expected.begin(), Odd()), expected.end());
  CHECK(fetch(out) == expected);

  thrust::stable_sort(out.begin(), out.end(), Nearer()); // a merge sort
  std::stable_sort(expected.begin(), expected.end(), Nearer());
  CHECK(fetch(out) == expected);

  thrust::sort(in.begin(), in.end()); // a radix sort
  std::sort(host.begin(), host.end());
  CHECK(fetch(in) == host);
}

constexpr int kThreads = 128;

__global__ void collectives(const int *in, int *warpSums, int *warpScan, int *blockSum, int *blockScan, int *sorted) {
  using WarpReduce = cub::WarpReduce<int>;
  using WarpScan = cub::WarpScan<int>;
  using Reduce = cub::BlockReduce<int, kThreads>;
  using Scan = cub::BlockScan<int, kThreads>;
  using Sort = cub::BlockRadixSort<int, kThreads, 1>;
  __shared__ WarpReduce::TempStorage forWarpReduce[kThreads / 32];
  __shared__ WarpScan::TempStorage forWarpScan[kThreads / 32];
  __shared__ Reduce::TempStorage forReduce;
  __shared__ Scan::TempStorage forScan;
  __shared__ Sort::TempStorage forSort;
  int i = threadIdx.x, mine[1] = {in[i]};
  int ofWarp = WarpReduce(forWarpReduce[i / 32]).Sum(in[i]), ofBlock = Reduce(forReduce).Sum(in[i]);
  if (i % 32 == 0) warpSums[i / 32] = ofWarp;
  if (i == 0) *blockSum = ofBlock;
  WarpScan(forWarpScan[i / 32]).InclusiveSum(in[i], warpScan[i]);
  Scan(forScan).InclusiveSum(in[i], blockScan[i]);
  Sort(forSort).Sort(mine);
  sorted[i] = mine[0];
}

TEST(cub_collectives) {
  Numbers host = scattered(kThreads);
  Array<int> in(kThreads), warpSums(kThreads / 32), warpScan(kThreads), blockSum(1), blockScan(kThreads), sorted(kThreads);
  std::copy(host.begin(), host.end(), in.data);
  collectives<<<1, kThreads>>>(in, warpSums, warpScan, blockSum, blockScan, sorted);
  FINISH();
  std::sort(host.begin(), host.end());
  for (int i = 0, ofWarp = 0, ofBlock = 0; i < kThreads; i++) {
    ofWarp = (i % 32 ? ofWarp : 0) + in[i], ofBlock += in[i];
    CHECK(warpScan[i] == ofWarp && blockScan[i] == ofBlock && sorted[i] == host[i]);
    CHECK(i % 32 < 31 || warpSums[i / 32] == ofWarp);
  }
  CHECK(*blockSum == blockScan[kThreads - 1]);
}

TEST(cub_device) {
  const int count = 50001;
  Numbers host = scattered(count), expected(10);
  Array<int> in(count), bins(10), least(1);
  std::copy(host.begin(), host.end(), in.data);
  size_t bytes = 1 << 22;
  Array<char> scratch(bytes);
  OK(cub::DeviceHistogram::HistogramEven(scratch, bytes, in.data, bins.data, 11, 0, 500, count));
  OK(cub::DeviceReduce::Min(scratch, bytes, in.data, least.data, count));
  FINISH();
  for (int n : host)
    if (n >= 0 && n < 500) expected[n / 50]++;
  CHECK(Numbers(bins.data, bins.data + 10) == expected && *least == *std::min_element(host.begin(), host.end()));
}

} // namespace

// Blocks that wait for one another, clusters, and alloca.
//
// RUN: %api --offload-arch=sm_90,cpu %s -o %t && %t && env GOFFLOAD_CPU_LEVEL=1 %t
#include "../programs/check.h"

#include <cooperative_groups.h>

namespace {
namespace cg = cooperative_groups;

template <class K> int capacity(K kernel, int threads) {
  int each, cores;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0)), OK(cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, 0));
  CHECK(each > 1);
  return each * cores;
}

__global__ void rotate(int *values) {
  for (int turn = 0; turn < 3; turn++) {
    int next = values[(blockIdx.x + 1) % gridDim.x];
    cg::this_grid().sync();
    if (threadIdx.x == 0) values[blockIdx.x] = next;
    cg::this_grid().sync();
  }
}

TEST(cooperative_launch_fills_the_device) {
  int blocks = capacity(rotate, 128);
  Array<int> values(blocks + 1);
  for (int i = 0; i < blocks; i++) values[i] = i;
  void *arguments[] = {&values.data};
  FAILS(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel((void *)rotate, blocks + 1, 128, arguments));
  OK(cudaLaunchCooperativeKernel((void *)rotate, blocks, 128, arguments)), FINISH();
  for (int i = 0; i < blocks; i++) CHECK(values[i] == (i + 3) % blocks);
}

__global__ void meet(unsigned *arrived) {
  if (threadIdx.x == 0)
    for (atomicAdd(arrived, 1); *(volatile unsigned *)arrived < gridDim.x;) {}
}

TEST(resident_blocks_wait_for_one_another) {
  Array<unsigned> arrived(1);
  meet<<<capacity(meet, 256), 256>>>(arrived);
  FINISH();
  CHECK(*arrived == (unsigned)capacity(meet, 256));
}

__global__ void exchange(int *out) {
#if __CUDA_ARCH__ >= 900
  __shared__ int own[64], total;
  cg::cluster_group cluster = cg::this_cluster();
  int block = blockIdx.y * gridDim.x + blockIdx.x, next = (cluster.block_rank() + 1) % cluster.num_blocks();
  own[threadIdx.x] = 100 * block + threadIdx.x, total = 0;
  cluster.sync();
  int *theirs = cluster.map_shared_rank(own, next), seen = theirs[63 - threadIdx.x];
  atomicAdd(cluster.map_shared_rank(&total, 0), cluster.query_shared_rank(theirs));
  cluster.sync();
  if (threadIdx.x == 3) out[2 * block] = seen, out[2 * block + 1] = total;
#endif
}

TEST(clusters_share_memory) {
  int supported;
  OK(cudaDeviceGetAttribute(&supported, cudaDevAttrClusterLaunch, 0));
  if (!supported) return; // an older GPU
  const int columns = 6, rows = 40;
  Array<int> out(2 * columns * rows);
  cudaLaunchAttribute shape = {cudaLaunchAttributeClusterDimension};
  shape.val.clusterDim = {2, 2, 1};
  cudaLaunchConfig_t config = {dim3(columns, rows), 64, 0, 0, &shape, 1};
  OK(cudaLaunchKernelEx(&config, exchange, out.data)), FINISH();
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) {
      int rank = y % 2 * 2 + x % 2, next = (rank + 1) % 4, block = y * columns + x;
      CHECK(out[2 * block] == 100 * ((y - y % 2 + next / 2) * columns + x - x % 2 + next % 2) + 60);
      CHECK(out[2 * block + 1] == (rank == 0 ? 64 * 6 : 0));
    }
  config.gridDim.x = 5;
  FAILS(cudaErrorInvalidClusterSize, cudaLaunchKernelEx(&config, exchange, out.data));
}

__global__ void sumOnStack(int *out) {
  int count = threadIdx.x + 1, *numbers = (int *)alloca(count * sizeof(int)), *more = (int *)alloca(count * sizeof(int));
  for (int i = 0; i < count; i++) numbers[i] = i, more[i] = out[threadIdx.x];
  for (int i = 0; i < count; i++) out[threadIdx.x] += numbers[(i + more[i]) % count];
}

TEST(alloca_of_each_thread) {
  Array<int> out(40);
  sumOnStack<<<1, 40>>>(out);
  FINISH();
  for (int i = 0; i < 40; i++) CHECK(out[i] == i * (i + 1) / 2);
}

} // namespace

// A tile of several warps meets in shared memory that the GPU sets aside.
__global__ void inWideTiles(int *out) {
  auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  out[threadIdx.x] = tile.shfl(int(threadIdx.x), 40);
}

TEST(tiles_of_two_warps) {
  Array<int> out(128);
  inWideTiles<<<1, 128>>>(out);
  FINISH();
  for (int i = 0; i < 128; i++) CHECK(out[i] == i / 64 * 64 + 40);
}

#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

struct Scale {
  __host__ __device__ int operator()(int x) const { return x * /* KERNEL */ 2; }
};

int run(thrust::device_vector<int> &values) {
  thrust::sort(values.begin(), values.end());
  return thrust::transform_reduce(values.begin(), values.end(), Scale(), /* HOST */ 2, thrust::plus<int>());
}

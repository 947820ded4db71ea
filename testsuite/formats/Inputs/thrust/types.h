#include <cub/util_type.cuh>
#include <thrust/device_ptr.h>

int current(cub::DoubleBuffer<int> &buffers, thrust::device_ptr<int> other);

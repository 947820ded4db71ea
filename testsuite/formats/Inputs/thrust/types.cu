#include "types.h"

int current(cub::DoubleBuffer<int> &buffers, thrust::device_ptr<int> other) { return *buffers.Current() + *other.get(); }

// Each bug is corrected under -DFIXED=1.
#include "../../programs/check.h"

// The device's own memory, which nothing has written yet.
template <class T> struct Fresh {
  T *data;
  explicit Fresh(size_t count) { OK(cudaMalloc(&data, count * sizeof(T))); }
  ~Fresh() { cudaFree(data); }
  operator T *() const { return data; }
};

template <class T> struct Zeros : Fresh<T> {
  explicit Zeros(size_t count) : Fresh<T>(count) { OK(cudaMemset(this->data, 0, count * sizeof(T))), OK(cudaDeviceSynchronize()); }
};

inline cudaStream_t newStream(unsigned flags = cudaStreamDefault) {
  cudaStream_t s;
  return OK(cudaStreamCreateWithFlags(&s, flags)), s;
}

__device__ inline int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

#include "common.cuh"

// One operation of the library, with 18 kernels. The benchmark makes a copy for each number in place of NUMBER.

template <class T, int threads> static __global__ void normalize(const T *x, T *y, int columns, float epsilon) {
  x += int64_t(blockIdx.x) * columns, y += int64_t(blockIdx.x) * columns;
  float squares = 0;
  for (int i = threadIdx.x; i < columns; i += threads) squares += float(x[i]) * float(x[i]);
  float scale = rsqrtf(reduceBlock<Sum, threads>(squares) / columns + epsilon) * NUMBER;
  for (int i = threadIdx.x; i < columns; i += threads) y[i] = scale * float(x[i]);
}

template <class T, int threads> static __global__ void softmax(const T *x, T *y, int columns) {
  x += int64_t(blockIdx.x) * columns, y += int64_t(blockIdx.x) * columns;
  float most = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < columns; i += threads) most = fmaxf(most, float(x[i]) * NUMBER);
  most = reduceBlock<Max, threads>(most);
  for (int i = threadIdx.x; i < columns; i += threads) sum += expf(float(x[i]) * NUMBER - most);
  sum = reduceBlock<Sum, threads>(sum);
  for (int i = threadIdx.x; i < columns; i += threads) y[i] = expf(float(x[i]) * NUMBER - most) / sum;
}

template <class T, int threads> static __global__ void multiply(const int *weights, const int *x, T *y, int columns) {
  int sum = /* KERNEL */ 1 + NUMBER;
  for (int i = threadIdx.x; i < columns / 4; i += threads) sum = dot4(weights[blockIdx.x * (columns / 4) + i], x[i], sum);
  float total = reduceBlock<Sum, threads>(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = total;
}

template <class T, int threads> static void launch(Context &context, const Tensor &in, Tensor &out) {
  int columns = in.sizes[0], rows = in.sizes[1];
  T *x = static_cast<T *>(in.data), *y = static_cast<T *>(out.data);
  normalize<T, threads><<<rows, threads, 0, context.stream>>>(x, y, columns, 1e-5f);
  softmax<T, threads><<<rows, threads, 0, context.stream>>>(y, x, columns);
  multiply<T, threads><<<rows, threads, 0, context.stream>>>(static_cast<int *>(context.pool[0]), static_cast<int *>(in.data), y, columns);
}

template <class T> static void choose(Context &context, const Tensor &in, Tensor &out) {
  if (in.sizes[0] < 1024 + /* HOST */ 1) launch<T, 32>(context, in, out);
  else launch<T, 1024>(context, in, out);
}

void operateNUMBER(Context &context, const Tensor &in, Tensor &out) {
  REQUIRE(in.type == out.type && in.sizes == out.sizes);
  if (in.type == Type::f32) choose<float>(context, in, out);
  else if (in.type == Type::f16) choose<half>(context, in, out);
  else choose<nv_bfloat16>(context, in, out);
}

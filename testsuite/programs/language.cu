// Variables, arguments and the C++ that kernels are written in.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

namespace {

__constant__ float coefficients[4] = {1, 2};
__device__ int counter = 40;
__device__ int table[3] = {5, 6, 7};
__device__ int *middle = &table[1];

__global__ void useVariables(float *out) {
  out[0] = coefficients[0] + 10 * coefficients[1] + 100 * coefficients[2] + 1000 * coefficients[3];
  counter += (*middle)++;
}

TEST(device_and_constant_variables) {
  Array<float> out(1);
  float three = 3;
  OK(cudaMemcpyToSymbol(coefficients, &three, sizeof three, 2 * sizeof(float)));
  useVariables<<<1, 1>>>(out);
  FINISH();
  int count, copy[3];
  OK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  CHECK(out[0] == 321 && count == 46);

  void *address;
  size_t size;
  OK(cudaGetSymbolAddress(&address, table));
  OK(cudaGetSymbolSize(&size, table));
  OK(cudaMemcpy(copy, address, size, cudaMemcpyDeviceToHost));
  CHECK(size == sizeof copy && copy[0] == 5 && copy[1] == 7);
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(counter, copy, sizeof copy));
  CHECK_STATUS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(count, copy, sizeof count));
  cudaGetLastError();
}

struct Mixed {
  char tag;
  double weight;
  short3 position;
  float4 colour;
  int many[300];
};

__device__ __noinline__ Mixed doubled(Mixed m) {
  m.weight *= 2, m.many[m.tag + 0] = -1;
  return m;
}

__global__ void takeArguments(signed char small, Mixed m, bool flag, short negative, Mixed *out) {
  m.position.y = small + negative + flag + threadIdx.x; // each thread has its own copy
  out[threadIdx.x] = doubled(m);
}

TEST(structs_by_value) {
  Mixed m = {9, 1.25, make_short3(1, 2, 3), make_float4(4, 5, 6, 7), {}};
  m.many[299] = 8;
  Array<Mixed> out(2);
  takeArguments<<<1, 2>>>(-3, m, true, -400, out);
  FINISH();
  for (int t = 0; t < 2; t++) {
    CHECK(out[t].tag == 9 && out[t].weight == 2.5 && out[t].position.y == -402 + t && out[t].position.z == 3);
    CHECK(out[t].colour.w == 7 && out[t].many[9] == -1 && out[t].many[299] == 8);
  }
}

template <class F> __global__ void forEach(int count, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) f(i);
}

TEST(templates_and_lambdas) {
  Array<long> out(1000);
  long *data = out, offset = -7;
  forEach<<<8, 128>>>(999, [=] __device__(int i) { data[i] = (i + offset) * (i + offset) / 3 % 1001; });
  FINISH();
  for (int i = 0; i < 1000; i++) CHECK(out[i] == (i < 999 ? (i - 7) * (i - 7) / 3 % 1001 : 0));
}

struct Shape {
  __device__ virtual int corners() const { return 0; }
  __device__ virtual ~Shape() {}
};
struct Polygon : Shape {
  int sides;
  __device__ explicit Polygon(int sides) : sides(sides) {}
  __device__ int corners() const override { return sides; }
};

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int negate(int n) { return -n; }
__device__ int (*functions[])(int) = {fibonacci, negate};

__global__ void dispatch(int *out) {
  int t = threadIdx.x;
  Shape *shape = t % 2 ? new Polygon(t) : new Shape;
  out[3 * t] = shape->corners();
  delete shape;
  out[3 * t + 1] = functions[t % 2](t);
  switch (t) {
  case 0: out[2] = fibonacci(t + 5); break;
  case 1: out[5] = out[3] + 20; break;
  case 2: out[8] = out[7] * 9; break;
  case 3: out[11] = out[10] - 1; break;
  case 4: out[14] = functions[0](t + 3); break;
  case 5: out[17] = out[16] << 1; break;
  default: out[3 * t + 2] = 1;
  }
}

TEST(calls_and_branches) {
  Array<int> out(3 * 12);
  dispatch<<<1, 12>>>(out);
  FINISH();
  CHECK(out[3 * 7] == 7 && out[3 * 8] == 0 && out[3 * 10 + 1] == 55 && out[3 * 11 + 1] == -11);
  CHECK(out[2] == 5 && out[5] == 21 && out[8] == 9 && out[11] == -4 && out[14] == 13 && out[17] == -10 && out[20] == 1);
}

__device__ __noinline__ int get(const int *from) { return *from; }
__device__ __noinline__ void put(int *to, int value) { *to = value; }
__device__ __noinline__ int lend(int value) { return get(&value); }
__device__ __noinline__ int borrow(int value) {
  int own = 5;
  put(&own, value);
  return own;
}
__device__ __noinline__ int lendAfterWaiting(int value, int depth) {
  __syncthreads();
  return depth ? lendAfterWaiting(value + 1, depth - 1) ^ get(&value) : borrow(value);
}

__global__ void passLocals(int *out, int value) { out[0] = lend(value), out[1] = borrow(value); }
__global__ void passLocalsOnFibers(int *out, int value) {
  int own = 5;
  put(&own, lendAfterWaiting(value, 1));
  out[2] = own;
}

TEST(pointers_to_a_callers_locals) {
  Array<int> out(3);
  passLocals<<<1, 1>>>(out, 37);
  passLocalsOnFibers<<<1, 1>>>(out, 37);
  FINISH();
  CHECK(out[0] == 37 && out[1] == 37 && out[2] == (38 ^ 37));
}

} // namespace

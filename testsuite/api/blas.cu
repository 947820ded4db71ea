// cuBLAS and cuBLASLt, against loops. The numbers are small and whole, so every type holds them exactly.
//
// RUN: %api %s -lcublas -lcublasLt -o %t && %t
// RUN: env GOFFLOAD_BLAS=/nowhere/libblas.so not %t 2>&1 | FileCheck %s
// CHECK: cuBLAS on the CPU device needs OpenBLAS ({{.*}}nowhere{{.*}}); install
#include "../programs/check.h"

#include <cmath>
#include <cublasLt.h>
#include <cublas_v2.h>

namespace {

#define BLAS(...) CHECK((__VA_ARGS__) == CUBLAS_STATUS_SUCCESS)

struct Handle {
  cublasHandle_t handle;
  Handle() { BLAS(cublasCreate(&handle)); }
  ~Handle() { BLAS(cublasDestroy(handle)); }
  operator cublasHandle_t() const { return handle; }
};

int pattern(int i) { return i * 7 % 5 - 2 + i % 3; }

template <class T> struct Numbers : Array<T> {
  explicit Numbers(int count) : Array<T>(count) {
    for (int i = 0; i < count; i++) this->data[i] = T(float(pattern(i)));
  }
};

const int m = 16, n = 12, k = 8;

// Of A transposed, and B, which lie some elements into their patterns.
float product(int i, int j, int a = 0, int b = 0) {
  float sum = 0;
  for (int l = 0; l < k; l++) sum += pattern(a + i * k + l) * pattern(b + j * k + l);
  return sum;
}

__global__ void assign(float *at, float value) { *at = value; }

TEST(blas_vectors) {
  Handle h;
  Numbers<float> x(9), y(9);
  float two = 2, dot, expected = 0;
  int largest;
  for (int i = 0; i < 4; i++) expected += pattern(2 * i) * (2 * pattern(2 * i) + pattern(i));
  BLAS(cublasSaxpy(h, 4, &two, x, 2, y, 1));
  two = 0;
  BLAS(cublasSdot(h, 4, x, 2, y, 1, &dot)), BLAS(cublasIsamax(h, 9, x, 1, &largest));
  CHECK(dot == expected && largest == 3);

  Array<float> scalars(2);
  BLAS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
  assign<<<1, 1>>>(scalars, -3);
  BLAS(cublasSscal(h, 2, scalars, x, 1)), BLAS(cublasSasum(h, 2, x, 1, scalars + 1)), FINISH();
  CHECK(scalars[1] == 9);
}

TEST(blas_matrices) {
  Handle h;
  Numbers<double> a(m * k), b(k * n), c(m * n), t(m * m), out(m * n);
  double one = 1, two = 2;
  BLAS(cublasDgemm(h, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, k, b, k, &two, c, m)), FINISH();
  for (int i = 0; i < m * n; i++) CHECK(c[i] == product(i % m, i / m) + 2 * pattern(i));
  CHECK(cublasDgemm(h, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, k - 1, b, k, &two, c, m) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(cublasDgemv(h, CUBLAS_OP_N, m, k, &one, a, m, b, 0, &one, c, 1) == CUBLAS_STATUS_INVALID_VALUE);

  BLAS(cublasDtrmm(h, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, m, n, &one, t, m, c, m, out, m));
  BLAS(cublasDtrsm(h, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_UNIT, m, n, &one, t, m, out, m));
  BLAS(cublasDgeam(h, CUBLAS_OP_N, CUBLAS_OP_N, m, n, &two, out, m, &one, c, m, out, m)), FINISH();
  for (int i = 0; i < m * n; i++) CHECK(out[i] == 3 * c[i]);
}

TEST(blas_inverts) {
  Handle h;
  Array<float> a(4), inverse(4);
  Array<float *> lists(2);
  Array<int> numbers(3);
  a[1] = 2, a[2] = 4, a[3] = 8, lists[0] = a, lists[1] = inverse;
  BLAS(cublasSgetrfBatched(h, 2, lists, 2, numbers, numbers + 2, 1)), BLAS(cublasSgetriBatched(h, 2, lists, 2, numbers, lists + 1, 2, numbers + 2, 1)), FINISH();
  CHECK(numbers[0] == 2 && numbers[2] == 0 && inverse[0] == -1 && inverse[1] == 0.25f && inverse[2] == 0.5f && inverse[3] == 0);
}

template <class In, class Out, class Scalar> void checkBatch(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  Handle h;
  Numbers<In> a(2 * m * k), b(k * n);
  Numbers<Out> c(2 * m * n);
  Scalar one = 1.f;
  BLAS(cublasGemmStridedBatchedEx(h, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, in, k, m * k, b, in, k, 0, &one, c, out, m, m * n, 2, compute, CUBLAS_GEMM_DEFAULT));
  FINISH();
  for (int i = 0; i < 2 * m * n; i++) CHECK(float(c[i]) == product(i % m, i / m % n, i / (m * n) * m * k) + pattern(i));
}

TEST(blas_mixed_types) {
  checkBatch<half, half, half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  checkBatch<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  checkBatch<nv_bfloat16, nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  checkBatch<int8_t, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  checkBatch<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
}

TEST(blas_halves) {
  Handle h;
  Numbers<half> a(k * m), b(k * n + k), c(m * n);
  Numbers<float> y(4 * m);
  half one = 1, zero = 0;
  float factor = 1, two = 2;
  BLAS(cublasHgemm(h, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, k, b, k, &zero, c, m));
  BLAS(cublasHSSgemvStridedBatched(h, CUBLAS_OP_T, k, m, &factor, a, k, 0, b, 1, k, &two, y, -2, 2 * m, 2)), FINISH();
  for (int i = 0; i < m * n; i++) CHECK(float(c[i]) == product(i % m, i / m));
  for (int i = 0; i < 4 * m; i++) CHECK(y[i] == (i % 2 ? pattern(i) : product(m - 1 - i / 2 % m, i / 2 / m) + 2 * pattern(i)));

  BLAS(cublasHSHgemvStridedBatched(h, CUBLAS_OP_N, m, k, &factor, a, m, 0, b, -3, 0, &(two = 0), c, 1, 0, 1)), FINISH();
  for (int i = 0; i < m; i++) {
    float sum = 0;
    for (int l = 0; l < k; l++) sum += pattern(l * m + i) * pattern(3 * (k - 1 - l));
    CHECK(float(c[i]) == sum);
  }
}

TEST(blas_in_a_graph) {
  Handle h;
  Numbers<float> x(1);
  cudaStream_t s;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  float two = 2;
  OK(cudaStreamCreate(&s)), BLAS(cublasSetStream(h, s)), OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  BLAS(cublasSscal(h, 1, &two, x, 1));
  OK(cudaStreamEndCapture(s, &graph)), OK(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphLaunch(exec, s)), OK(cudaGraphLaunch(exec, s)), FINISH();
  CHECK(*x == 4 * pattern(0));
}

void matmul(cublasLtEpilogue_t epilogue, float *a, float *b, float *d, float *bias, float *aux) {
  cublasLtHandle_t h;
  cublasLtMatmulDesc_t desc;
  cublasLtMatrixLayout_t layoutA, layoutB, layoutD;
  cublasOperation_t transposes = epilogue == CUBLASLT_EPILOGUE_BGRADB ? CUBLAS_OP_N : CUBLAS_OP_T, other = transposes == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
  int64_t leading = m;
  float one = 1, zero = 0;
  BLAS(cublasLtCreate(&h)), BLAS(cublasLtMatmulDescCreate(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
#define SET(name, value) BLAS(cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_##name, &value, sizeof value))
  SET(TRANSA, transposes), SET(TRANSB, other), SET(EPILOGUE, epilogue), SET(BIAS_POINTER, bias), SET(EPILOGUE_AUX_POINTER, aux), SET(EPILOGUE_AUX_LD, leading);
  BLAS(transposes ? cublasLtMatrixLayoutCreate(&layoutA, CUDA_R_32F, k, m, k) : cublasLtMatrixLayoutCreate(&layoutA, CUDA_R_32F, m, k, m));
  BLAS(transposes ? cublasLtMatrixLayoutCreate(&layoutB, CUDA_R_32F, k, n, k) : cublasLtMatrixLayoutCreate(&layoutB, CUDA_R_32F, n, k, n));
  BLAS(cublasLtMatrixLayoutCreate(&layoutD, CUDA_R_32F, m, n, m));
  BLAS(cublasLtMatmul(h, desc, &one, a, layoutA, b, layoutB, &zero, d, layoutD, d, layoutD, nullptr, nullptr, 0, 0)), FINISH();
  BLAS(cublasLtMatmulDescDestroy(desc)), BLAS(cublasLtDestroy(h));
}

float gelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

TEST(blas_epilogues) {
  Numbers<float> a(m * k), b(k * n), d(m * n), bias(m), aux(m * n);
  matmul(CUBLASLT_EPILOGUE_RELU_BIAS, a, b, d, bias, nullptr);
  for (int i = 0; i < m * n; i++) CHECK(d[i] == std::fmax(product(i % m, i / m) + pattern(i % m), 0));
  matmul(CUBLASLT_EPILOGUE_GELU_AUX_BIAS, a, b, d, bias, aux);
  for (int i = 0; i < m * n; i++) CHECK(aux[i] == product(i % m, i / m) + pattern(i % m) && std::fabs(d[i] - gelu(aux[i])) < 2e-3f);
  matmul(CUBLASLT_EPILOGUE_DGELU, a, b, d, nullptr, aux);
  for (int i = 0; i < m * n; i++) CHECK(std::fabs(d[i] - product(i % m, i / m) * (gelu(aux[i] + 0.01) - gelu(aux[i] - 0.01)) / 0.02f) < 0.05f);
  matmul(CUBLASLT_EPILOGUE_BGRADB, a, b, d, bias, nullptr);
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int l = 0; l < k; l++) sum += pattern(l * n + j);
    CHECK(bias[j] == sum);
  }
}

} // namespace

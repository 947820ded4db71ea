// With a GPU, the runtime's structures reach the driver in that one's layouts, and the
// libraries that goffload stands in for are NVIDIA's own, found where the program's rpath says.
//
// REQUIRES: cuda
// RUN: %double && rm -rf %t.lib && mkdir %t.lib
// RUN: echo 'int cublasSgemm_v2(long h, int a, int b, int m, int n, int k, long alpha, long x, int lda) { return 100 * m + lda; }' > %t.c
// RUN: clang -shared -fPIC %t.c -o %t.lib/libcublas.so.12
// RUN: %toolkit --offload-arch=sm_80 %s -lcuda -lcublas -Wl,-rpath,%t.lib -o %t && %t | FileCheck %s
#include "../programs/check.h"

#include <cublas_v2.h>
#include <cuda.h>

extern "C" __global__ void store(int *at, int value) { *at = value; }

TEST(structures) {
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<short2>();
  // CHECK: cuArray3DCreate_v2: 5 by 6 by 7, format 0x9, 2 channels, flags 1
  OK(cudaMalloc3DArray(&array, &format, {5, 6, 7}, cudaArrayLayered));

  cudaResourceDesc resource = {};
  cudaTextureDesc how = {};
  cudaTextureObject_t texture;
  resource.resType = cudaResourceTypePitch2D, resource.res.pitch2D = {&how, format, 8, 9, 64};
  how.addressMode[1] = cudaAddressModeBorder, how.normalizedCoords = 1, how.mipmapLevelBias = 1.5, how.borderColor[3] = 2.5;
  // CHECK: format 0x9, 2 channels, 8 by 9, pitch 64
  // CHECK: mode 3, flags 0x3, bias 1.5, border 2.5
  OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));

  auto add = [](cudaGraphNodeType type, auto fill) {
    cudaGraphNode_t node;
    cudaGraphNodeParams p = {};
    p.type = type, fill(p);
    OK(cudaGraphAddNode(&node, (cudaGraph_t)&node, nullptr, 0, &p));
    CHECK(type != cudaGraphNodeTypeConditional || p.conditional.phGraph_out);
  };
  // CHECK: store, 3 blocks, shared 44
  add(cudaGraphNodeTypeKernel, [](auto &p) { p.kernel = {(void *)store, dim3(3), dim3(1), 44, nullptr, nullptr}; });
  // CHECK: 12 bytes to byte 8 of row 1, from pitch 16
  add(cudaGraphNodeTypeMemcpy, [&](auto &p) { p.memcpy.copyParams = {nullptr, {}, {&how, 16, 3, 1}, array, {2, 1, 0}, {}, {3, 1, 1}, cudaMemcpyDefault}; });
  // CHECK: 10 of 77
  add(cudaGraphNodeTypeMemset, [&](auto &p) { p.memset = {&how, 0, 77, 4, 10, 1}; });
  add(cudaGraphNodeTypeConditional, [](auto &) {});

  CUdevice device;
  CHECK(cuDeviceGet(&device, 0) == CUDA_SUCCESS && device == 40);
  CHECK((int)cublasSgemm(nullptr, CUBLAS_OP_N, CUBLAS_OP_N, 3, 0, 0, nullptr, nullptr, 21, nullptr, 0, nullptr, nullptr, 0) == 321);
}

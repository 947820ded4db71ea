// Arrays, textures and surfaces. The expected values follow from the programming guide's formulas.
//
// RUN: %api %s -o %t && %t
#include "../programs/check.h"

#include <cmath>

namespace {

template <class F, class T> __global__ void evaluate(F f, T *out) { *out = f(); }

template <class T = float, class F> T onDevice(F f) {
  Array<T> result(1);
  evaluate<<<1, 1>>>(f, result.data);
  FINISH();
  return *result.data;
}

template <class T> void fill(cudaArray_t array, std::vector<T> values, cudaExtent size) {
  cudaMemcpy3DParms p = {};
  p.srcPtr = {values.data(), size.width * sizeof(T), size.width, size.height ? size.height : 1}, p.dstArray = array, p.kind = cudaMemcpyHostToDevice;
  p.extent = {size.width, p.srcPtr.ysize, size.depth ? size.depth : 1};
  OK(cudaMemcpy3D(&p));
}

template <class T> cudaResourceDesc arrayOf(std::vector<T> values, cudaExtent size, unsigned flags = 0) {
  cudaResourceDesc r = {};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  OK(cudaMalloc3DArray(&r.res.array.array, &format, size, flags));
  return fill(r.res.array.array, values, size), r;
}

cudaTextureObject_t texture(cudaResourceDesc r, cudaTextureFilterMode filter, cudaTextureAddressMode mode = cudaAddressModeClamp,
                            bool normalized = false, cudaTextureReadMode read = cudaReadModeElementType) {
  cudaTextureDesc how = {};
  how.addressMode[0] = how.addressMode[1] = how.addressMode[2] = mode, how.filterMode = how.mipmapFilterMode = filter;
  how.normalizedCoords = normalized, how.readMode = read, how.borderColor[0] = -1, how.maxMipmapLevelClamp = 9;
  cudaTextureObject_t t;
  OK(cudaCreateTextureObject(&t, &r, &how, nullptr));
  return t;
}

TEST(texture_addressing) {
  cudaResourceDesc r = arrayOf<float>({10, 20, 30, 40}, {4, 0, 0});
  const struct { cudaTextureAddressMode mode; float below, above; } modes[] = {
      {cudaAddressModeClamp, 10, 40}, {cudaAddressModeBorder, -1, -1}, {cudaAddressModeWrap, 30, 20}, {cudaAddressModeMirror, 20, 30}};
  for (auto m : modes) {
    cudaTextureObject_t t = texture(r, cudaFilterModePoint, m.mode, true);
    CHECK(onDevice([=] __device__ { return tex1D<float>(t, -0.375f); }) == m.below);
    CHECK(onDevice([=] __device__ { return tex1D<float>(t, 1.375f); }) == m.above);
    OK(cudaDestroyTextureObject(t));
  }
  OK(cudaFreeArray(r.res.array.array));
}

TEST(texture_filtering) {
  cudaTextureObject_t flat = texture(arrayOf<float>({0, 256, 1024, 2048}, {2, 2, 0}, cudaArrayTextureGather), cudaFilterModeLinear);
  CHECK(onDevice([=] __device__ { return tex2D<float>(flat, 0.75f, 0.5f); }) == 64);
  CHECK(onDevice([=] __device__ { return tex2D<float>(flat, 1, 1); }) == 832);
  CHECK(onDevice([=] __device__ { return tex2D<float>(flat, 0.5f + 3.2f / 256, 0); }) == 3); // a weight has eight bits
  float4 corners = onDevice<float4>([=] __device__ { return tex2Dgather<float4>(flat, 1, 1, 0); });
  CHECK(corners.x == 1024 && corners.y == 2048 && corners.z == 256 && corners.w == 0);

  cudaTextureObject_t pairs = texture(arrayOf<float2>({{1, 2}, {3, 4}, {5, 6}, {7, 8}}, {2, 2, 0}), cudaFilterModePoint);
  CHECK(onDevice([=] __device__ { return 10 * tex2D<float2>(pairs, 0.9f, 1.1f).y + tex2D<float2>(pairs, 2, -1).x; }) == 63);

  cudaTextureObject_t solid = texture(arrayOf<float>({1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2}), cudaFilterModeLinear);
  CHECK(onDevice([=] __device__ { return tex3D<float>(solid, 1, 1, 1); }) == 4.5f);
  cudaTextureObject_t layers = texture(arrayOf<float>({1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2}, cudaArrayLayered), cudaFilterModeLinear);
  CHECK(onDevice([=] __device__ { return tex2DLayered<float>(layers, 1, 1, 1); }) == 6.5f);
  cudaTextureObject_t cube = texture(arrayOf<float>({0, 1, 2, 3, 4, 5}, {1, 1, 6}, cudaArrayCubemap), cudaFilterModePoint, cudaAddressModeClamp, true);
  CHECK(onDevice([=] __device__ { return 10 * texCubemap<float>(cube, -2, 1, 0) + texCubemap<float>(cube, 0, 1, 3); }) == 14);
}

TEST(texture_formats) {
  cudaResourceDesc r = arrayOf<uchar4>({{0, 51, 255, 102}}, {1, 1, 0});
  cudaTextureObject_t whole = texture(r, cudaFilterModePoint), scaled = texture(r, cudaFilterModePoint, cudaAddressModeClamp, false, cudaReadModeNormalizedFloat);
  CHECK(onDevice([=] __device__ { return (float)tex2D<uchar4>(whole, 0, 0).w; }) == 102);
  CHECK(std::fabs(onDevice([=] __device__ { return tex2D<float4>(scaled, 0, 0).y; }) - 0.2f) < 1e-6f);
  cudaTextureDesc how = {};
  how.filterMode = cudaFilterModeLinear;
  FAILS(cudaErrorInvalidFilterSetting, cudaCreateTextureObject(&whole, &r, &how, nullptr));
  cudaChannelFormatDesc odd = cudaCreateChannelDesc(8, 16, 0, 0, cudaChannelFormatKindSigned);
  FAILS(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&r.res.array.array, &odd, 4));

  Array<short> numbers(3);
  numbers[2] = -7, r.resType = cudaResourceTypeLinear, r.res.linear = {numbers, cudaCreateChannelDesc<short>(), 6};
  cudaTextureObject_t buffer = texture(r, cudaFilterModePoint);
  CHECK(onDevice([=] __device__ { return tex1Dfetch<short>(buffer, 2) + 100.f * tex1Dfetch<short>(buffer, 3); }) == -7);
}

TEST(texture_levels) {
  cudaResourceDesc r = {cudaResourceTypeMipmappedArray};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  OK(cudaMallocMipmappedArray(&r.res.mipmap.mipmap, &format, {4, 4, 0}, 3));
  for (size_t i = 0, side = 4; i < 3; i++, side /= 2) {
    cudaArray_t level;
    OK(cudaGetMipmappedArrayLevel(&level, r.res.mipmap.mipmap, i));
    fill(level, std::vector<float>(side * side, 8.f * i), {side, side, 0});
  }
  cudaTextureObject_t t = texture(r, cudaFilterModeLinear, cudaAddressModeClamp, true);
  CHECK(onDevice([=] __device__ { return tex2DLod<float>(t, 0.5f, 0.5f, 1.5f); }) == 12);
  CHECK(std::fabs(onDevice([=] __device__ { return tex2DGrad<float>(t, 0.5f, 0.5f, {0.5f, 0}, {0, 0.5f}); }) - 8) < 0.5f);
  OK(cudaFreeMipmappedArray(r.res.mipmap.mipmap));
}

__global__ void mirror(cudaSurfaceObject_t s) {
  int2 texel = surf2Dread<int2>(s, 8 * threadIdx.x, 0, cudaBoundaryModeClamp);
  surf2Dwrite(make_int2(texel.y, texel.x + surf2Dread<int>(s, 0, 5, cudaBoundaryModeZero)), s, 8 * threadIdx.x, 1, cudaBoundaryModeZero);
}

TEST(surfaces) {
  cudaResourceDesc r = arrayOf<int2>({{1, 2}, {3, 4}, {}, {}}, {2, 2, 0}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t s;
  OK(cudaCreateSurfaceObject(&s, &r));
  mirror<<<1, 32>>>(s);
  int row[4];
  OK(cudaMemcpy2DFromArray(row, sizeof row, r.res.array.array, 0, 1, sizeof row, 1, cudaMemcpyDeviceToHost));
  CHECK(row[0] == 2 && row[1] == 1 && row[2] == 4 && row[3] == 3);
  FAILS(cudaErrorInvalidValue, cudaMemcpy2DFromArray(row, sizeof row, r.res.array.array, 8, 1, sizeof row, 1, cudaMemcpyDeviceToHost));
  OK(cudaDestroySurfaceObject(s));
}

} // namespace

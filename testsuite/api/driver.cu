// The driver API, beside the runtime's. The program does not depend on NVIDIA's driver.
//
// RUN: %api %s -lcuda -o %t && %t && llvm-readelf -d %t | not grep libcuda
#include "../programs/check.h"

#include <cuda.h>

namespace {

#define DRIVER(...) CHECK((__VA_ARGS__) == CUDA_SUCCESS)

const char ptx[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 offset = 5;
.visible .entry store(.param .u64 at, .param .u32 value) {
  .reg .u64 %a; .reg .u32 %v, %o;
  ld.param.u64 %a, [at]; ld.param.u32 %v, [value]; ld.global.u32 %o, [offset];
  add.u32 %v, %v, %o; st.u32 [%a], %v;
  ret;
})";

__global__ void increment(int *at) { ++*at; }

int read(CUdeviceptr at) {
  int value;
  DRIVER(cuMemcpyDtoH(&value, at, sizeof value));
  return value;
}

TEST(driver_runs_ptx_in_its_own_context) {
  CUdevice device;
  CUcontext context, popped;
  CUmodule module;
  CUfunction store;
  struct { CUdeviceptr at; int value; } arguments = {0, 30};
  DRIVER(cuInit(0)), DRIVER(cuDeviceGet(&device, 0)), DRIVER(cuCtxCreate(&context, 0, device));
  CHECK(cuModuleLoadData(&module, "no code") != CUDA_SUCCESS);
  DRIVER(cuModuleLoadData(&module, ptx)), DRIVER(cuModuleGetFunction(&store, module, "store")), DRIVER(cuMemAlloc(&arguments.at, 4));
  CHECK(cuModuleGetFunction(&store, module, "other") == CUDA_ERROR_NOT_FOUND);
  DRIVER(cuModuleGetFunction(&store, module, "store"));
  size_t size = 12;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  DRIVER(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra));
  increment<<<1, 1>>>((int *)arguments.at);
  CHECK(read(arguments.at) == 36);
  DRIVER(cuCtxPopCurrent(&popped)), CHECK(popped == context), DRIVER(cuCtxDestroy(context));
}

TEST(memory_needs_no_current_context) {
  CUcontext context;
  CUdeviceptr memory;
  DRIVER(cuInit(0)), DRIVER(cuDevicePrimaryCtxRetain(&context, 0)), DRIVER(cuCtxSetCurrent(context));
  CUstream stream;
  size_t total = 0;
  DRIVER(cuMemGetInfo(nullptr, &total)), CHECK(total > 0);
  DRIVER(cuMemAllocManaged(&memory, 16, CU_MEM_ATTACH_GLOBAL)), DRIVER(cuStreamCreate(&stream, 0)), DRIVER(cuCtxSetCurrent(nullptr));
  int value = 7;
  CUDA_MEMCPY3D_PEER copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = &value;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = memory, copy.dstContext = context;
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = sizeof value, copy.Height = copy.Depth = 1;
  DRIVER(cuMemcpy3DPeerAsync(&copy, stream)), DRIVER(cuStreamSynchronize(stream)), CHECK(*(int *)memory == 7);
  DRIVER(cuMemFree(memory)), DRIVER(cuCtxSetCurrent(context));
  CHECK(cuMemFree(memory) == CUDA_ERROR_INVALID_VALUE);
}

TEST(device_by_its_bus) {
  int domain, bus, slot;
  DRIVER(cuInit(0)), DRIVER(cuDeviceGetAttribute(&domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0));
  DRIVER(cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0));
  DRIVER(cuDeviceGetAttribute(&slot, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0));
  for (const char *format : {"%x:%x:%x.0", "%08X:%02X:%02X"}) {
    char id[32];
    CUdevice found = -1;
    snprintf(id, sizeof id, format, domain, bus, slot);
    DRIVER(cuDeviceGetByPCIBusId(&found, id)), CHECK(found == 0);
  }
}

TEST(runtime_launches_a_librarys_kernel) {
  Array<int> out(1);
  cudaLibrary_t library;
  cudaKernel_t store;
  int value = 2;
  void *arguments[] = {&out.data, &value};
  OK(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0)), OK(cudaLibraryGetKernel(&store, library, "store"));
  OK(cudaLaunchKernel((void *)store, 1, 1, arguments)), FINISH();
  CHECK(*out == 7);
  OK(cudaLibraryUnload(library));
}

TEST(virtual_memory_maps_twice) {
  OK(cudaFree(nullptr));
  CUmemAllocationProp prop = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {prop.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle;
  CUdeviceptr start;
  size_t size;
  DRIVER(cuMemGetAllocationGranularity(&size, &prop, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CHECK(cuMemCreate(&handle, size - 1, &prop, 0) == CUDA_ERROR_INVALID_VALUE);
  DRIVER(cuMemCreate(&handle, size, &prop, 0)), DRIVER(cuMemAddressReserve(&start, 2 * size, 0, 0, 0));
  DRIVER(cuMemMap(start, size, 0, handle, 0)), DRIVER(cuMemMap(start + size, size, 0, handle, 0)), DRIVER(cuMemRelease(handle));
  DRIVER(cuMemSetAccess(start, 2 * size, &access, 1)), DRIVER(cuMemsetD32(start + size - 4, 41, 2));
  increment<<<1, 1>>>((int *)start);
  CHECK(read(start + size) == 42 && read(start + 2 * size - 4) == 41);
  DRIVER(cuMemUnmap(start, 2 * size)), DRIVER(cuMemAddressFree(start, 2 * size));
}

TEST(functions_by_name) {
  decltype(&cuMemGetInfo) info;
  CUdriverProcAddressQueryResult found;
  size_t available, total;
  const char *name;
  OK(cudaFree(nullptr));
  DRIVER(cuGetProcAddress("cuMemGetInfo", (void **)&info, 12000, 0, &found)), DRIVER(info(&available, &total));
  CHECK(total > 1 << 20 && available <= total);
  cuGetProcAddress("cuNothing", (void **)&info, 12000, 0, &found);
  CHECK(!info && found == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  DRIVER(cuGetErrorName(CUDA_ERROR_NOT_FOUND, &name)), CHECK(std::strcmp(name, "CUDA_ERROR_NOT_FOUND") == 0);
}

TEST(stream_waits_for_a_value) {
  Array<int> words(2);
  cudaStream_t waiter, writer;
  OK(cudaStreamCreateWithFlags(&waiter, cudaStreamNonBlocking)), OK(cudaStreamCreateWithFlags(&writer, cudaStreamNonBlocking));
  increment<<<1, 1>>>(words + 1), FINISH(); // a GPU loads a kernel only while it is idle
  int *flag;
  OK(cudaMalloc(&flag, 4)), OK(cudaMemset(flag, 0, 4)), FINISH();
  DRIVER(cuStreamWaitValue32(waiter, (CUdeviceptr)flag, 3, CU_STREAM_WAIT_VALUE_GEQ));
  increment<<<1, 1, 0, waiter>>>(words + 1);
  CHECK(cudaStreamQuery(waiter) == cudaErrorNotReady);
  DRIVER(cuStreamWriteValue32(writer, (CUdeviceptr)flag, 4, 0)), FINISH();
  CHECK(words[1] == 2);
}

} // namespace

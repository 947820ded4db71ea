// usage: compare SOURCE PTX OPTIONS X Y [KERNEL...]
//
// Runs each kernel of an OpenCL source with the machine's OpenCL, and its image for NVIDIA through CUDA's driver API, and
// compares all memory afterwards. The range is two by two groups of X by Y, or two of X if Y is 1. Buffers are filled
// by their types, and integer arguments are X. With SOURCE as -, the named kernels run from the image alone, with one buffer.
// A source may have one sampler, a constant. Its images hold float4.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cuda.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#define TRY(call) (void)((call) == 0 || (std::printf("line %d: %s failed\n", __LINE__, #call), std::exit(1), 0))

#include "pictures.h"

constexpr size_t bufferSize = 1 << 20, localSize = 8 << 10;
using Bytes = std::vector<unsigned char>;

static std::string contents(const char *path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

// Calls visit with a value of the element type that a name such as "uint4*" begins with. A structure counts as floats.
template <class F> static auto withType(const std::string &name, F visit) {
  auto is = [&](const char *kind) { return std::regex_search(name, std::regex(std::string("^(u|unsigned )?") + kind + "\\d*\\*?$")); };
  return is("char") ? visit(char()) : is("short") ? visit(short()) : is("int") ? visit(int()) : is("long") ? visit(long()) : is("double") ? visit(double()) : visit(float());
}

struct Argument {
  cl_kernel_arg_address_qualifier space;
  std::string type;
  Bytes bytes;
  cl_mem buffer;
  CUdeviceptr address;
  Picture picture = {};
};

static Bytes filled(const std::string &type, size_t size, int constant) {
  static std::mt19937 random(1);
  return withType(type, [&](auto zero) {
    std::vector<decltype(zero)> values(size / sizeof zero);
    bool isWhole = std::is_integral_v<decltype(zero)>;
    for (auto &value : values) value = constant ? constant * (isWhole ? 1 : 0.0625) : isWhole ? random() % 16 : 0.5 + random() % 1024 / 1024.0;
    return Bytes((unsigned char *)values.data(), (unsigned char *)values.data() + size);
  });
}

static void launch(CUmodule module, const std::string &name, std::vector<Argument> &arguments, unsigned x, unsigned y) {
  CUfunction function;
  int staticSize;
  TRY(cuModuleGetFunction(&function, module, name.c_str()));
  TRY(cuFuncGetAttribute(&staticSize, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
  size_t shared = (staticSize + 127) / 128 * 128;
  std::vector<void *> pointers;
  for (Argument &a : arguments) {
    if (a.picture.array) a.address = a.picture.handle;
    else if (a.space == CL_KERNEL_ARG_ADDRESS_LOCAL) a.address = shared, shared += localSize;
    else if (a.space != CL_KERNEL_ARG_ADDRESS_PRIVATE) TRY(cuMemAlloc(&a.address, bufferSize)), TRY(cuMemcpyHtoD(a.address, a.bytes.data(), bufferSize));
    pointers.push_back(a.space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? (void *)a.bytes.data() : &a.address);
  }
  TRY(cuLaunchKernel(function, 2, y > 1 ? 2 : 1, 1, x, y, 1, shared - staticSize, nullptr, pointers.data(), nullptr));
  for (Argument &a : arguments)
    if (a.picture.array) a.picture.copy(a.bytes.data(), false);
    else if (a.space == CL_KERNEL_ARG_ADDRESS_GLOBAL) TRY(cuMemcpyDtoH(a.bytes.data(), a.address, bufferSize));
}

static bool agree(const std::string &kernel, int number, const Argument &ours, const Bytes &theirs) {
  return withType(ours.type, [&](auto zero) {
    auto *a = (const decltype(zero) *)ours.bytes.data(), *b = (const decltype(zero) *)theirs.data();
    for (size_t i = 0; i < bufferSize / sizeof zero; i++) {
      double tolerance = std::is_integral_v<decltype(zero)> ? -1 : sizeof zero == 4 ? 1e-4 : 1e-11;
      if (a[i] != b[i] && !(std::isnan(a[i]) && std::isnan(b[i])) && !(std::fabs(1.0 * a[i] - b[i]) <= tolerance * std::max(1.0, std::fabs(1.0 * b[i]))))
        return std::printf("%s: argument %d has %.17g at %zu, and should have %.17g\n", kernel.c_str(), number, 1.0 * a[i], i, 1.0 * b[i]), false;
    }
    return true;
  });
}

int main(int count, char **words) {
  // These stand in for NVIDIA's OpenCL driver, which tells a kernel its range in registers, and places its local arguments.
  std::string ptx = std::regex_replace(contents(words[2]), std::regex("%envreg[0-5]"), "0");
  for (int d = 0; d < 3; d++) ptx = std::regex_replace(ptx, std::regex("%envreg" + std::to_string(6 + d)), std::string("%nctaid.") + "xyz"[d]);
  CUDA_TEXTURE_DESC sampler = samplerIn(ptx);
  ptx = withHandles(ptx);
  CUcontext current;
  CUmodule module;
  CUfunction function;
  TRY(cuInit(0)), TRY(cuDevicePrimaryCtxRetain(&current, 0)), TRY(cuCtxSetCurrent(current)), TRY(cuModuleLoadData(&module, ptx.c_str()));
  size_t x = std::stoi(words[4]), y = std::stoi(words[5]);
  std::vector<std::string> names(words + 6, words + count);
  if (std::strcmp(words[1], "-") == 0) {
    for (const std::string &name : names) {
      std::vector<Argument> arguments = {{CL_KERNEL_ARG_ADDRESS_GLOBAL, "", Bytes(bufferSize), nullptr, 0}};
      launch(module, name, arguments, x, y);
    }
    return 0;
  }

  cl_platform_id platform;
  cl_device_id device;
  TRY(clGetPlatformIDs(1, &platform, nullptr)), TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::string source = contents(words[1]);
  const char *text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  TRY(clBuildProgram(program, 1, &device, (std::string("-w -cl-kernel-arg-info ") + words[3]).c_str(), nullptr, nullptr));
  static char answer[1 << 16];
  TRY(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof answer, answer, nullptr));
  std::istringstream all(names.empty() ? answer : "");
  for (std::string name; std::getline(all, name, ';');) names.push_back(name);

  size_t agreed = 0;
  for (const std::string &name : names) {
    cl_kernel kernel = clCreateKernel(program, name.c_str(), nullptr);
    cl_uint number;
    TRY(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof number, &number, nullptr));
    std::vector<Argument> arguments(number);
    for (cl_uint i = 0; i < number; i++) {
      Argument &a = arguments[i];
      TRY(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof a.space, &a.space, nullptr));
      TRY(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof answer, answer, nullptr));
      a.type = answer;
      if (a.type.find("image") == 0) {
        cl_kernel_arg_access_qualifier access;
        TRY(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, nullptr));
        a.bytes = filled(a.type, bufferSize, 0);
        a.buffer = a.picture.create(context, a.type, a.bytes.data(), access == CL_KERNEL_ARG_ACCESS_READ_ONLY ? &sampler : nullptr);
        TRY(clSetKernelArg(kernel, i, sizeof a.buffer, &a.buffer));
      } else if (a.space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        TRY(clSetKernelArg(kernel, i, localSize, nullptr));
      } else if (a.space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        a.bytes = filled(a.type, 4096, x);
        size_t offset, size;
        TRY(cuModuleGetFunction(&function, module, name.c_str())), TRY(cuFuncGetParamInfo(function, i, &offset, &size));
        TRY(clSetKernelArg(kernel, i, size, a.bytes.data()));
      } else {
        a.bytes = filled(a.type, bufferSize, 0);
        a.buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bufferSize, a.bytes.data(), nullptr);
        TRY(clSetKernelArg(kernel, i, sizeof a.buffer, &a.buffer));
      }
    }
    size_t range[] = {2 * x, 2 * y}, group[] = {x, y};
    TRY(clEnqueueNDRangeKernel(queue, kernel, y > 1 ? 2 : 1, nullptr, range, group, 0, nullptr, nullptr)), TRY(clFinish(queue));
    launch(module, name, arguments, x, y);
    bool isSame = true;
    for (cl_uint i = 0; i < number; i++) {
      Bytes theirs = arguments[i].bytes;
      const size_t origin[3] = {}, *size = arguments[i].picture.size;
      if (arguments[i].picture.array) TRY(clEnqueueReadImage(queue, arguments[i].buffer, CL_TRUE, origin, size, 0, 0, theirs.data(), 0, nullptr, nullptr));
      else if (arguments[i].space != CL_KERNEL_ARG_ADDRESS_GLOBAL) continue;
      else TRY(clEnqueueReadBuffer(queue, arguments[i].buffer, CL_TRUE, 0, bufferSize, theirs.data(), 0, nullptr, nullptr));
      isSame &= agree(name, i, arguments[i], theirs);
    }
    agreed += isSame;
  }
  std::printf("%zu of %zu kernels agree\n", agreed, names.size());
  return agreed != names.size();
}

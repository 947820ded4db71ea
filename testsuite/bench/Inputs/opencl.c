#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "cases.h"

extern const char kernels_cl[];
static float host[ELEMENTS];

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &(const char *){kernels_cl}, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL)) return 1;
  for (int i = 0; i < ELEMENTS; i++) host[i] = input(i);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL), out = clCreateBuffer(context, 0, sizeof host, NULL, NULL);
  cl_kernel kernel;
#define RUN(name, bx, by, tx, ty, n)                                                                          \
  kernel = clCreateKernel(program, #name, NULL);                                                              \
  clSetKernelArg(kernel, 0, sizeof out, &out), clSetKernelArg(kernel, 1, sizeof in, &in);                     \
  clSetKernelArg(kernel, 2, sizeof(int), &(int){n});                                                          \
  clEnqueueFillBuffer(queue, out, &(float){0}, sizeof(float), 0, sizeof host, 0, NULL, NULL);                 \
  MEASURE(#name, (clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL), checksum(host)), \
          clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){bx * tx, by * ty}, (size_t[]){tx, ty}, 0, NULL, NULL); clFinish(queue));
  EACH_CASE(RUN)
}

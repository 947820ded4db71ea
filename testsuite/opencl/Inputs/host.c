/* usage: host cpu|gpu [OPTIONS]
 * Runs scale.cl and prints its kernels, its route and its results. It exits with zero if
 * those are three times the inputs, and with 77 if there is no such device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <goffload/opencl.h>
#include <stdio.h>

GOFFLOAD_CL_DECLARE(scale);

int main(int count, char **arguments) {
  cl_platform_id platforms[8];
  cl_uint found = 0;
  cl_device_id device = NULL;
  clGetPlatformIDs(8, platforms, &found);
  for (cl_uint i = 0; i < found && i < 8 && !device; i++)
    clGetDeviceIDs(platforms[i], arguments[1][0] == 'g' ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  if (!device) return 77;

  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  struct goffload_cl_report report;
  cl_program program = goffload_cl_build(context, device, &scale_cl_bundle, count > 2 ? arguments[2] : NULL, &report);
  if (!program) {
    printf("error %d from %s: %s\n", report.status, report.image, report.log ? report.log : "");
    free(report.log);
    return 1;
  }
  char names[256] = "";
  clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);

  int x[4] = {4, 3, 2, 1};
  size_t size = 4;
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
  cl_kernel kernel = clCreateKernel(program, "scale", NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof x, NULL);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL);
  printf("kernels %s\nfrom %s: %d %d %d %d\n", names, report.image, x[0], x[1], x[2], x[3]);
  return x[0] != 3 || x[1] != 6 || x[2] != 9 || x[3] != 12;
}

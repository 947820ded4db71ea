/* Blurs an image with the kernel in blur.cl, and checks every pixel on the host.
 *
 *     goffload -O2 host.c blur.cl -lOpenCL -o blur && ./blur */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "blur.h"

extern const char blur_cl[];

enum { WIDTH = 320, HEIGHT = 200 };
static unsigned char in[HEIGHT][WIDTH], out[HEIGHT][WIDTH];

static void check(cl_int status, const char *action) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "blur: cannot %s: OpenCL error %d\n", action, status);
  exit(1);
}

static void blur_on(cl_device_id device) {
  cl_int status, width = WIDTH, height = HEIGHT;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "create a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "create a queue");

  const char *source = blur_cl;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "create the program");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
  cl_kernel kernel = clCreateKernel(program, "blur", &status);
  check(status, "find the kernel");

  cl_mem from = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in, &status);
  check(status, "create a buffer");
  cl_mem to = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, NULL, &status);
  check(status, "create a buffer");
  check(clSetKernelArg(kernel, 0, sizeof from, &from), "set an argument");
  check(clSetKernelArg(kernel, 1, sizeof to, &to), "set an argument");
  check(clSetKernelArg(kernel, 2, sizeof width, &width), "set an argument");
  check(clSetKernelArg(kernel, 3, sizeof height, &height), "set an argument");
  check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, 0, NULL, NULL), "launch");
  check(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL), "read the result");

  clReleaseMemObject(from);
  clReleaseMemObject(to);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

static int inside(int at, int size) { return at < 0 ? 0 : at < size ? at : size - 1; }

static int expected(int x, int y) {
  static const int weights[] = WEIGHTS;
  int sum = 0;
  for (int row = 0; row <= 2 * RADIUS; row++)
    for (int column = 0; column <= 2 * RADIUS; column++)
      sum += weights[row] * weights[column] * in[inside(y + row - RADIUS, HEIGHT)][inside(x + column - RADIUS, WIDTH)];
  return (sum + 128) / 256;
}

int main(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) in[y][x] = (unsigned char)(x * y ^ x * 7);

  cl_platform_id platform;
  cl_device_id device;
  char name[256];
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL), "name the platform");
  blur_on(device);

  int wrong = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) wrong += out[y][x] != expected(x, y);
  printf("blur: %d of %d pixels differ on %s: %s\n", wrong, WIDTH * HEIGHT, name, wrong ? "WRONG" : "ok");
  return wrong != 0;
}

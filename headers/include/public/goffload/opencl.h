/* Builds the OpenCL program of a .cl file that goffload has compiled. For C and C++.
 *
 *     GOFFLOAD_CL_DECLARE(scale);   // for scale.cl, outside any function
 *     cl_program program = goffload_cl_build(context, device, &scale_cl_bundle, "", NULL);
 */
#ifndef GOFFLOAD_OPENCL_H
#define GOFFLOAD_OPENCL_H

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

/* Objects hold these, so they may only grow at the end. */
enum goffload_cl_format { GOFFLOAD_CL_AMDGCN = 1, GOFFLOAD_CL_PTX, GOFFLOAD_CL_SPIRV };

struct goffload_cl_image {
  unsigned format;
  unsigned sm; /* of PTX */
  const char *arch;
  const unsigned char *data;
  size_t size;
};

struct goffload_cl_bundle {
  unsigned version, image_count;
  const struct goffload_cl_image *images; /* the best first */
  /* The source is given the macros and the options that the images were compiled with. */
  const char *macros, *source, *options;
};

#ifdef __cplusplus
#define GOFFLOAD_CL_DECLARE(name) extern "C" const struct goffload_cl_bundle name##_cl_bundle
#else
#define GOFFLOAD_CL_DECLARE(name) extern const struct goffload_cl_bundle name##_cl_bundle
#endif

struct goffload_cl_report {
  cl_int status;
  const char *image; /* the last that was tried: its architecture, or "source" */
  char *log;         /* if that failed to build, the driver's log, for the caller to free; else null */
};

static inline int goffload_cl_fits_(const struct goffload_cl_image *image, cl_device_id device) {
  const cl_device_info il_version = 0x105B, nvidia_major = 0x4000, nvidia_minor = 0x4001;
  char text[1024] = "";
  cl_uint major = 0, minor = 0;
  size_t length = strlen(image->arch);
  switch (image->format) {
  case GOFFLOAD_CL_AMDGCN: /* features may follow the name, as in gfx90a:xnack- */
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text - 1, text, NULL);
    return strncmp(text, image->arch, length) == 0 && (text[length] == 0 || text[length] == ':');
  case GOFFLOAD_CL_PTX:
    return clGetDeviceInfo(device, nvidia_major, sizeof major, &major, NULL) == CL_SUCCESS &&
           clGetDeviceInfo(device, nvidia_minor, sizeof minor, &minor, NULL) == CL_SUCCESS && 10 * major + minor >= image->sm;
  case GOFFLOAD_CL_SPIRV:
    clGetDeviceInfo(device, il_version, sizeof text - 1, text, NULL);
    return strstr(text, "SPIR-V") != NULL;
  }
  return 0;
}

/* The extension's function is there whichever version of OpenCL the program was linked for. */
static inline cl_program goffload_cl_from_image_(cl_context context, cl_device_id device, const struct goffload_cl_image *image, cl_int *status) {
  cl_program (*from_il)(cl_context, const void *, size_t, cl_int *);
  const unsigned char *data = image->data;
  cl_platform_id platform = NULL;
  void *address;
  if (image->format != GOFFLOAD_CL_SPIRV) return clCreateProgramWithBinary(context, 1, &device, &image->size, &data, NULL, status);
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  address = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
  memcpy(&from_il, &address, sizeof address);
  *status = CL_INVALID_OPERATION;
  return address ? from_il(context, data, image->size, status) : NULL;
}

/* Builds a program that may be null. If that fails, it releases it and keeps the log. */
static inline cl_program goffload_cl_finish_(cl_program program, cl_device_id device, const char *options, struct goffload_cl_report *report) {
  size_t size = 0;
  free(report->log);
  report->log = NULL;
  if (!program) return NULL;
  report->status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (report->status == CL_SUCCESS) return program;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  report->log = (char *)calloc(size + 1, 1);
  if (report->log) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, report->log, NULL);
  clReleaseProgram(program);
  return NULL;
}

/* Returns the program, built for the device, or null. It tries the device's own image, then
 * SPIR-V, then the source. With any options it goes straight to the source, since they could not
 * change an image. options and report may be null. */
static inline cl_program goffload_cl_build(cl_context context, cl_device_id device, const struct goffload_cl_bundle *bundle,
                                           const char *options, struct goffload_cl_report *report) {
  struct goffload_cl_report outcome = {CL_OUT_OF_HOST_MEMORY, "source", NULL};
  const char *extra = options ? options + strspn(options, " \t\r\n") : "";
  size_t own = strlen(bundle->options), more = strlen(extra);
  char *all = (char *)malloc(own + more + 2);
  cl_program program = NULL;
  unsigned i;
  if (all) {
    memcpy(all, bundle->options, own);
    all[own] = ' ';
    memcpy(all + own + 1, extra, more + 1);
  }
  for (i = 0; all && !more && !program && i < bundle->image_count; i++) {
    const struct goffload_cl_image *image = &bundle->images[i];
    if (!goffload_cl_fits_(image, device)) continue;
    outcome.image = image->arch;
    program = goffload_cl_finish_(goffload_cl_from_image_(context, device, image, &outcome.status), device, all, &outcome);
  }
  if (all && !program) {
    const char *parts[2];
    parts[0] = bundle->macros, parts[1] = bundle->source, outcome.image = "source";
    program = goffload_cl_finish_(clCreateProgramWithSource(context, 2, parts, NULL, &outcome.status), device, all, &outcome);
  }
  free(all);
  if (report) *report = outcome;
  else free(outcome.log);
  return program;
}

#endif

/* The CUDA runtime API. What is written out here has to work without the core. */
#include "loader.h"

#include <stddef.h>

enum { INITIALIZATION_ERROR = 3, MISSING_CONFIGURATION = 52 };

static int failure(void) { return INITIALIZATION_ERROR; }

#ifndef EXPORTS
#define EXPORTS "cuda_exports.inc"
#endif
#include EXPORTS

static void enqueue(enum goffload_registration_kind kind, void *module, const void *host, const char *name) {
  goffload_front_register((struct goffload_registration){kind, (uintptr_t)module, (uintptr_t)host, (uintptr_t)name});
}

/* The wrapper of a fatbinary serves as its handle. */
EXPORT void *__cudaRegisterFatBinary(void *wrapper) {
  enqueue(GOFFLOAD_ADD_CUDA_MODULE, wrapper, NULL, NULL);
  return wrapper;
}

/* Modules load when first used, so there is nothing to finish. */
EXPORT void __cudaRegisterFatBinaryEnd(void *module) { (void)module; }

EXPORT void __cudaUnregisterFatBinary(void *module) { enqueue(GOFFLOAD_REMOVE_CUDA_MODULE, module, NULL, NULL); }

/* These take further arguments, which say nothing that the image does not. */
EXPORT int __cudaRegisterFunction(void *module, const void *stub, const char *name) {
  enqueue(GOFFLOAD_ADD_CUDA_KERNEL, module, stub, name);
  return 0;
}

EXPORT void __cudaRegisterVar(void *module, const void *shadow, const char *name) {
  enqueue(GOFFLOAD_ADD_CUDA_VARIABLE, module, shadow, name);
}

EXPORT void __cudaRegisterManagedVar(void *module, void **pointer, const char *name) {
  enqueue(GOFFLOAD_ADD_CUDA_MANAGED, module, pointer, name);
}

struct dim3 {
  unsigned x, y, z;
};

/* <<<...>>> pushes, the arguments are evaluated, and the kernel's stub pops. An
 * argument may launch a kernel itself. One that throws leaves its entry behind,
 * so the stack is a ring, in which such entries are overwritten in time. */
enum { NESTED_LAUNCHES = 16 };
static _Thread_local struct {
  struct configuration {
    struct dim3 grid, block;
    size_t shared;
    void *stream;
  } ring[NESTED_LAUNCHES];
  unsigned top, held;
} launches;

EXPORT unsigned __cudaPushCallConfiguration(struct dim3 grid, struct dim3 block, size_t shared, void *stream) {
  launches.ring[launches.top++ % NESTED_LAUNCHES] = (struct configuration){grid, block, shared, stream};
  launches.held += launches.held < NESTED_LAUNCHES;
  return 0;
}

/* Clang's stubs ignore the result. An empty grid makes their launch fail. */
EXPORT int __cudaPopCallConfiguration(struct dim3 *grid, struct dim3 *block, size_t *shared, void **stream) {
  struct configuration c = {0};
  int status = MISSING_CONFIGURATION;
  if (launches.held) c = launches.ring[--launches.top % NESTED_LAUNCHES], launches.held--, status = 0;
  *grid = c.grid, *block = c.block, *shared = c.shared, *stream = c.stream;
  return status;
}

static const struct error {
  int code;
  const char *name, *text;
} errors[] = {
    {0, "cudaSuccess", "no error"},
#define ERROR(code, name, text) {code, "cudaError" #name, text},
#include "cuda_errors.inc"
};

static struct error find_error(int code) {
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
    if (errors[i].code == code) return errors[i];
  return (struct error){code, "unrecognized error code", "unrecognized error code"};
}

EXPORT const char *cudaGetErrorName(int code) { return find_error(code).name; }
EXPORT const char *cudaGetErrorString(int code) { return find_error(code).text; }

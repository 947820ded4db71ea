/* A double of NVIDIA's driver, compiled against NVIDIA's cuda.h so that its
 * names and signatures are the real ones. It checks what it is given, and logs
 * the calls that do work to stdout.
 *
 * DOUBLE_GPUS, DOUBLE_SM and DOUBLE_VERSION describe the machine. DOUBLE_FAIL is
 * "function:code". With DOUBLE_EXITS, an exit handler shuts it down. Any attribute not listed below is 1000 plus its number. It
 * runs one kernel, store(int *at, int value). Of OpenMP's it shows what they are given. */
#define _GNU_SOURCE
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "libcuda: %s: not true: %s\n", __func__, #condition), abort()))
#define LOG(format, ...) printf("%s: " format "\n", __func__, ##__VA_ARGS__)

/* Every function begins with one of these. */
#define ENTER                                                  \
  REQUIRE(initialized || strcmp(__func__, "cuInit") == 0);     \
  if (gone) return CUDA_ERROR_DEINITIALIZED;                   \
  if (injected(__func__)) return injected(__func__)
#define ENTER_CONTEXT \
  ENTER;              \
  REQUIRE(current && current->retained)

enum { FIRST_HANDLE = 40 }; /* so that an ordinal is not a CUdevice */
enum kind { STREAM = 0x5717, EVENT, MODULE, FUNCTION };

struct CUctx_st { int retained; unsigned flags; CUfunc_cache cache; size_t limits[CU_LIMIT_MAX]; int device; };
struct CUstream_st { enum kind kind; int number; unsigned flags; int priority; };
struct CUevent_st { enum kind kind; int recorded; };
struct CUmod_st { enum kind kind; CUcontext context; const char *entries; uint64_t size; int variable; struct global *globals; };
struct CUlib_st { const void *image; int variable; };
struct CUfunc_st { enum kind kind; CUmodule module; char *name; };

static int initialized, gone, streams;
static struct CUctx_st contexts[5]; /* the last is for cuCtxCreate */
static _Thread_local CUcontext current;
static CUdeviceptr managed, shared; /* the last variable whose name begins so, of a module and of a library */

static int setting(const char *name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

static CUresult injected(const char *function) {
  const char *fail = getenv("DOUBLE_FAIL");
  size_t length = strlen(function);
  return fail && strncmp(fail, function, length) == 0 && fail[length] == ':' ? (CUresult)atoi(fail + length + 1) : CUDA_SUCCESS;
}

static int ordinal(CUdevice device) {
  REQUIRE(device >= FIRST_HANDLE && device < FIRST_HANDLE + setting("DOUBLE_GPUS", 1));
  return device - FIRST_HANDLE;
}

static int number(CUstream stream) {
  if (stream == NULL || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) return 0;
  REQUIRE(stream->kind == STREAM);
  return stream->number;
}

#define NEW(pointer, ...) (*(pointer) = malloc(sizeof **(pointer)), **(pointer) = (__typeof__(**(pointer))){__VA_ARGS__})
#define DONE return CUDA_SUCCESS

static void shut_down(void) { gone = 1; }

CUresult cuInit(unsigned flags) {
  ENTER;
  REQUIRE(flags == 0);
  if (!initialized++ && setting("DOUBLE_EXITS", 0)) atexit(shut_down);
  DONE;
}
CUresult cuDriverGetVersion(int *version) { ENTER; *version = setting("DOUBLE_VERSION", 13000); DONE; }
CUresult cuDeviceGetCount(int *count) { ENTER; *count = setting("DOUBLE_GPUS", 1); DONE; }
CUresult cuDeviceGet(CUdevice *device, int n) { ENTER; ordinal(*device = FIRST_HANDLE + n); DONE; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { ENTER; snprintf(name, (size_t)size, "Double %d", ordinal(device)); DONE; }
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) { ENTER; memset(uuid, 7 + ordinal(device), sizeof *uuid); DONE; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { ENTER; *bytes = (size_t)(5 + ordinal(device)) << 32; DONE; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER;
  ordinal(device);
  if (attribute >= CU_DEVICE_ATTRIBUTE_MAX) return CUDA_ERROR_INVALID_VALUE;
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? setting("DOUBLE_SM", 80) / 10
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? setting("DOUBLE_SM", 80) % 10
                                                                       : 1000 + (int)attribute;
  DONE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER;
  LOG("device %d", ordinal(device));
  *context = &contexts[ordinal(device)];
  (*context)->retained++, (*context)->device = device;
  DONE;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { ENTER; REQUIRE(contexts[ordinal(device)].retained-- == 1); DONE; }
CUresult cuDevicePrimaryCtxReset(CUdevice device) { ENTER; LOG("device %d", ordinal(device)); DONE; }
CUresult cuCtxSetCurrent(CUcontext context) { ENTER; REQUIRE(!context || (context >= contexts && context < contexts + 5)); current = context; DONE; }
CUresult cuCtxGetCurrent(CUcontext *context) { ENTER; *context = current; DONE; }
CUresult cuCtxGetDevice(CUdevice *device) { ENTER_CONTEXT; *device = current->device; DONE; }
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) { ENTER; *id = (unsigned long long)(context - contexts); DONE; }
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
  ENTER;
  *(*context = current = &contexts[4]) = (struct CUctx_st){.retained = 1, .flags = flags, .device = device};
  DONE;
}
CUresult cuCtxSynchronize(void) { ENTER_CONTEXT; LOG("device %td", current - contexts); DONE; }
CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) { ENTER; contexts[ordinal(device)].flags = flags; DONE; }
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  ENTER;
  *flags = contexts[ordinal(device)].flags, *active = contexts[ordinal(device)].retained;
  DONE;
}
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { ENTER_CONTEXT; LOG("%d is %zu", limit, value); current->limits[limit] = value; DONE; }
CUresult cuCtxGetLimit(size_t *value, CUlimit limit) { ENTER_CONTEXT; *value = current->limits[limit]; DONE; }
CUresult cuCtxSetCacheConfig(CUfunc_cache cache) { ENTER_CONTEXT; current->cache = cache; DONE; }
CUresult cuCtxGetCacheConfig(CUfunc_cache *cache) { ENTER_CONTEXT; *cache = current->cache; DONE; }
CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) { ENTER; *can = ordinal(device) < ordinal(peer); DONE; }
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { ENTER_CONTEXT; REQUIRE(peer->retained && !flags); LOG("device %td", peer - contexts); DONE; }
CUresult cuCtxDisablePeerAccess(CUcontext peer) { ENTER_CONTEXT; LOG("device %td", peer - contexts); DONE; }
CUresult cuProfilerStart(void) { ENTER_CONTEXT; LOG("on"); DONE; }
CUresult cuProfilerStop(void) { ENTER_CONTEXT; LOG("off"); DONE; }

static uint64_t field(const char *at, size_t size) {
  uint64_t value = 0;
  memcpy(&value, at, size);
  return value;
}

/* CUDA 12.x takes PTX 8.x, at least up to 12.5. */
static int too_new(const char *ptx) {
  char *minor;
  long major = strtol(strstr(ptx, ".version ") + 9, &minor, 10);
  return 1000 * (major + 4) + 10 * atoi(minor + 1) > setting("DOUBLE_VERSION", 13000);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  ENTER;
  REQUIRE(current && current->retained && (uintptr_t)image % 8 == 0);
  if (field(image, 8) != 0x00100001BA55ED50) { /* OpenMP's and MLIR's PTX comes bare */
    const char *target = strstr(image, ".target sm_");
    REQUIRE(target && atoi(target + 11) <= setting("DOUBLE_SM", 80));
    if (too_new(image)) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    LOG("PTX for sm_%d on device %td", atoi(target + 11), current - contexts);
    NEW(module, MODULE, current, image, strlen(image), 0, NULL);
    DONE;
  }
  REQUIRE(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER && options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  const char *entries = (const char *)image + 16, *at = entries, *end = entries + field((const char *)image + 8, 8);
  int usable = 0;
  for (; at < end; at += field(at + 4, 4) + field(at + 8, 8)) {
    const char *payload = at + field(at + 4, 4);
    int is_ptx = field(at, 2) == 1, sm = (int)field(at + 28, 4), gpu = setting("DOUBLE_SM", 80);
    REQUIRE(is_ptx ? strstr(payload, ".version") != NULL : field(at, 2) == 2 && memcmp(payload, "\177ELF", 4) == 0);
    LOG("%s for sm_%d", is_ptx ? "PTX" : "cubin", sm);
    usable |= sm <= gpu && (is_ptx ? !too_new(payload) : sm / 10 == gpu / 10);
  }
  REQUIRE(at == end);
  if (getenv("DOUBLE_JIT_LOG")) {
    snprintf(values[0], (size_t)values[1], "%s", getenv("DOUBLE_JIT_LOG"));
    return CUDA_ERROR_INVALID_PTX;
  }
  if (!usable) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  NEW(module, MODULE, current, entries, (uint64_t)(end - entries), 0, NULL);
  DONE;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit, void **jit_values, unsigned jit_count,
                           CUlibraryOption *options, void **values, unsigned count) {
  ENTER;
  REQUIRE(!jit && !jit_values && !jit_count && count == 1 && *options == CU_LIBRARY_BINARY_IS_PRESERVED && *values);
  LOG("done");
  NEW(library, image, 0);
  DONE;
}
CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
  char log[64];
  return cuModuleLoadDataEx(module, library->image, 2, (CUjit_option[]){CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
                            (void *[]){log, (void *)sizeof log});
}
CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
  ENTER;
  REQUIRE(library->image && name[0]);
  *address = (CUdeviceptr)&library->variable, *size = sizeof library->variable;
  shared = *address;
  DONE;
}
CUresult cuLibraryUnload(CUlibrary library) { ENTER; REQUIRE(library->image); LOG("done"); library->image = NULL; DONE; }

static int holds(CUmodule module, const char *name) {
  REQUIRE(module->kind == MODULE && module->context == current);
  return memmem(module->entries, module->size, name, strlen(name)) != NULL;
}

CUresult cuModuleUnload(CUmodule module) { ENTER_CONTEXT; holds(module, ""); LOG("device %td", current - contexts); module->kind = 0; DONE; }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER_CONTEXT;
  if (!holds(module, name)) return CUDA_ERROR_NOT_FOUND;
  LOG("%s", name);
  NEW(function, FUNCTION, module, strdup(name));
  DONE;
}

static int is_openmp(CUmodule module) { return holds(module, "_kernel_environment"); }

/* A variable of OpenMP's PTX. It has the numbers that it is initialized with; a pointer
 * to a constructor has the priority that its name ends in. */
struct global { struct global *next; char *name; uint64_t words[8]; };

static uint64_t *global(CUmodule module, const char *name) {
  for (struct global *g = module->globals; g; g = g->next)
    if (strcmp(g->name, name) == 0) return g->words;
  const char *at = module->entries;
  do {
    if (!(at = strstr(at + 1, name))) return NULL;
  } while (at[-1] != ' ' || !strchr("[; ", at[strlen(name)]));
  struct global *g;
  NEW(&g, module->globals, strdup(name), {0});
  char *next = strpbrk(at, "{;");
  if (strstr(name, "_array_object_")) g->words[0] = (uint64_t)atoi(strrchr(name, '_') + 1);
  else if (strstr(name, "_kernel_environment"))
    for (int i = 0; i < 4; i++) g->words[i] = strtoull(next + 1, &next, 10);
  return (module->globals = g)->words;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  ENTER_CONTEXT;
  if (!holds(module, name)) return CUDA_ERROR_NOT_FOUND;
  *address = (CUdeviceptr)&module->variable, *size = sizeof module->variable;
  if (strncmp(name, "managed", 7) == 0) managed = *address;
  if (is_openmp(module)) *address = (CUdeviceptr)global(module, name), *size = sizeof module->globals->words;
  return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

static void show_openmp_launch(CUfunction f, void **params) {
  if (strncmp(f->name, "nvptx$device$", 13) == 0) {
    int init = f->name[13] == 'i';
    uint64_t *at = (uint64_t *)*global(f->module, init ? "__init_array_start" : "__fini_array_start");
    for (; at != (uint64_t *)*global(f->module, init ? "__init_array_end" : "__fini_array_end"); at++) LOG("%s %d", f->name, (int)*at);
    return;
  }
  const uint32_t *device = (uint32_t *)global(f->module, "__omp_rtl_device_environment");
  LOG("device %u of %u, %u indirect", device[2], device[1], device[8]);
  const uint64_t *environment = *(uint64_t **)params[0];
  if (environment == (uint64_t *)-1) return;
  REQUIRE(environment[0] == 0);
  LOG("reduction buffer of %zu bytes", ((size_t *)environment[1])[-1]);
  **(double **)params[1] = 42;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream stream, void **params, void **extra) {
  ENTER_CONTEXT;
  REQUIRE(f->kind == FUNCTION && !extra);
  LOG("grid %u %u %u, block %u %u %u, shared %u, stream %d", gx, gy, gz, bx, by, bz, shared, number(stream));
  if (is_openmp(f->module)) show_openmp_launch(f, params);
  else REQUIRE(holds(f->module, "store")), **(int **)params[0] = *(int *)params[1];
  DONE;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction f, void **params, void **extra) {
  ENTER_CONTEXT;
  for (unsigned i = 0; i < c->numAttrs; i++) LOG("attribute %d is %d", c->attrs[i].id, c->attrs[i].value.cooperative);
  return cuLaunchKernel(f, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ, c->sharedMemBytes, c->hStream, params, extra);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction f, int threads, size_t shared, unsigned flags) {
  ENTER_CONTEXT;
  REQUIRE(f->kind == FUNCTION && !flags);
  *blocks = threads + (int)shared;
  DONE;
}

CUresult cuFuncSetCacheConfig(CUfunction f, CUfunc_cache cache) { ENTER_CONTEXT; REQUIRE(f->kind == FUNCTION); LOG("%d", cache); DONE; }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute a, CUfunction f) { ENTER_CONTEXT; REQUIRE(f->kind == FUNCTION); *value = 1000 + (int)a; DONE; }
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute a, int value) {
  ENTER_CONTEXT;
  REQUIRE(f->kind == FUNCTION && a == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  LOG("%d", value);
  DONE;
}

/* An allocation remembers how it has to be freed, and its size. */
static void *allocate(size_t size, char kind) {
  REQUIRE(size > 0);
  char *block = calloc(1, 16 + size);
  *block = kind, ((size_t *)block)[1] = size;
  return block + 16;
}

static void release(void *memory, char kind) {
  REQUIRE(((char *)memory)[-16] == kind);
  free((char *)memory - 16);
}

CUresult cuMemGetInfo(size_t *available, size_t *total) { ENTER_CONTEXT; *available = 3, *total = 4; DONE; }
CUresult cuMemAlloc(CUdeviceptr *p, size_t size) { ENTER_CONTEXT; LOG("%zu", size); *p = (CUdeviceptr)allocate(size, 'd'); DONE; }
CUresult cuMemAllocManaged(CUdeviceptr *p, size_t size, unsigned flags) {
  ENTER_CONTEXT;
  REQUIRE(flags == CU_MEM_ATTACH_GLOBAL);
  *p = (CUdeviceptr)allocate(size, 'd');
  DONE;
}
CUresult cuMemHostAlloc(void **p, size_t size, unsigned flags) { ENTER_CONTEXT; LOG("%zu, flags %u", size, flags); *p = allocate(size, 'h'); DONE; }
CUresult cuMemHostGetDevicePointer(CUdeviceptr *p, void *host, unsigned flags) { ENTER_CONTEXT; REQUIRE(!flags); *p = (CUdeviceptr)host; DONE; }
CUresult cuMemFree(CUdeviceptr p) { ENTER_CONTEXT; release((void *)p, 'd'); DONE; }
CUresult cuMemFreeHost(void *p) { ENTER_CONTEXT; release(p, 'h'); DONE; }
CUresult cuMemAllocAsync(CUdeviceptr *p, size_t size, CUstream s) { ENTER_CONTEXT; LOG("%zu, stream %d", size, number(s)); *p = (CUdeviceptr)allocate(size, 'd'); DONE; }
CUresult cuMemFreeAsync(CUdeviceptr p, CUstream s) { ENTER_CONTEXT; LOG("stream %d", number(s)); release((void *)p, 'd'); DONE; }
CUresult cuMemHostRegister(void *p, size_t size, unsigned flags) { ENTER_CONTEXT; REQUIRE(p); LOG("%zu, flags %u", size, flags); DONE; }
CUresult cuMemHostUnregister(void *p) { ENTER_CONTEXT; REQUIRE(p); LOG("done"); DONE; }
CUresult cuMemHostGetFlags(unsigned *flags, void *p) { ENTER_CONTEXT; REQUIRE(p); *flags = CU_MEMHOSTALLOC_DEVICEMAP; DONE; }
CUresult cuStreamAttachMemAsync(CUstream s, CUdeviceptr p, size_t size, unsigned flags) { ENTER_CONTEXT; REQUIRE(p); LOG("%zu, flags %u, stream %d", size, flags, number(s)); DONE; }

CUresult cuMemAdvise(CUdeviceptr p, size_t size, CUmem_advise advice, CUdevice where) { ENTER_CONTEXT; REQUIRE(p); LOG("%zu, advice %d, at %d", size, advice, where); DONE; }
CUresult cuMemPrefetchAsync(CUdeviceptr p, size_t size, CUdevice where, CUstream s) { ENTER_CONTEXT; REQUIRE(p); LOG("%zu, at %d, stream %d", size, where, number(s)); DONE; }

/* Every address is the second device's. */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *asked, void **values, CUdeviceptr p) {
  ENTER_CONTEXT;
  for (unsigned i = 0; i < count; i++) switch (asked[i]) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *)values[i] = CU_MEMORYTYPE_DEVICE; break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(unsigned *)values[i] = p == managed || p == shared; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)values[i] = 1; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(CUdeviceptr *)values[i] = p; break;
    default: REQUIRE(asked[i] == CU_POINTER_ATTRIBUTE_HOST_POINTER), *(void **)values[i] = NULL;
    }
  DONE;
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *c) {
  ENTER_CONTEXT;
  REQUIRE(c->srcMemoryType == CU_MEMORYTYPE_UNIFIED && c->dstMemoryType == CU_MEMORYTYPE_UNIFIED && c->srcHeight >= c->Height && c->dstHeight >= c->Height);
  LOG("%zu by %zu by %zu", c->WidthInBytes, c->Height, c->Depth);
  for (size_t z = 0; z < c->Depth; z++)
    for (size_t y = 0; y < c->Height; y++)
      memcpy((char *)c->dstDevice + (z * c->dstHeight + y) * c->dstPitch, (char *)c->srcDevice + (z * c->srcHeight + y) * c->srcPitch, c->WidthInBytes);
  DONE;
}
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *c, CUstream s) { ENTER_CONTEXT; LOG("stream %d", number(s)); return cuMemcpy3D(c); }
CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  ENTER_CONTEXT;
  LOG("%zu by %zu", width, height);
  for (size_t y = 0; y < height; y++) memset((char *)to + y * pitch, value, width);
  DONE;
}
CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height, CUstream s) {
  ENTER_CONTEXT;
  LOG("stream %d", number(s));
  return cuMemsetD2D8(to, pitch, value, width, height);
}
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream s) {
  ENTER_CONTEXT;
  LOG("%zu, stream %d", count, number(s));
  while (count--) ((unsigned short *)to)[count] = value;
  DONE;
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream s) {
  ENTER_CONTEXT;
  LOG("%zu, stream %d", count, number(s));
  while (count--) ((unsigned *)to)[count] = value;
  DONE;
}
CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) { ENTER_CONTEXT; LOG("%zu", size); memcpy((void *)to, (void *)from, size); DONE; }
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  ENTER_CONTEXT;
  LOG("%zu, stream %d", size, number(stream));
  memcpy((void *)to, (void *)from, size);
  DONE;
}
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t size) { ENTER_CONTEXT; LOG("%zu", size); memset((void *)to, value, size); DONE; }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  ENTER_CONTEXT;
  LOG("%zu, stream %d", size, number(stream));
  memset((void *)to, value, size);
  DONE;
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
  ENTER_CONTEXT;
  LOG("flags %u", flags);
  NEW(stream, STREAM, ++streams, flags, priority);
  DONE;
}
CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) { ENTER_CONTEXT; *least = 0, *greatest = -5; DONE; }
CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) { ENTER_CONTEXT; *flags = number(stream) ? stream->flags : 0; DONE; }
CUresult cuStreamGetPriority(CUstream stream, int *priority) { ENTER_CONTEXT; *priority = number(stream) ? stream->priority : 0; DONE; }
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn f, void *data) { ENTER_CONTEXT; LOG("stream %d", number(stream)); f(data); DONE; }
CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback f, void *data, unsigned flags) { ENTER_CONTEXT; REQUIRE(!flags); f(stream, CUDA_SUCCESS, data); DONE; }
CUresult cuStreamDestroy(CUstream stream) { ENTER_CONTEXT; LOG("stream %d", number(stream)); stream->kind = 0; DONE; }
CUresult cuStreamSynchronize(CUstream stream) { ENTER_CONTEXT; LOG("stream %d", number(stream)); DONE; }
CUresult cuStreamQuery(CUstream stream) { ENTER_CONTEXT; number(stream); return CUDA_ERROR_NOT_READY; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER_CONTEXT;
  REQUIRE(event->kind == EVENT && flags == 0);
  LOG("stream %d", number(stream));
  DONE;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) { ENTER_CONTEXT; REQUIRE(flags <= 3); NEW(event, EVENT, 0); DONE; }
CUresult cuEventDestroy(CUevent event) { ENTER_CONTEXT; REQUIRE(event->kind == EVENT); event->kind = 0; DONE; }
CUresult cuEventRecord(CUevent event, CUstream stream) { ENTER_CONTEXT; REQUIRE(event->kind == EVENT); event->recorded = 10 + number(stream); DONE; }
CUresult cuEventSynchronize(CUevent event) { ENTER_CONTEXT; REQUIRE(event->kind == EVENT); DONE; }
CUresult cuEventQuery(CUevent event) { ENTER_CONTEXT; REQUIRE(event->kind == EVENT); return CUDA_ERROR_NOT_READY; }
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  ENTER_CONTEXT;
  REQUIRE(start->recorded && end->recorded);
  *milliseconds = (float)(end->recorded - start->recorded) + 0.5f;
  DONE;
}

/* What follows shows the structures that the runtime fills. */
static CUDA_ARRAY3D_DESCRIPTOR array;

CUresult cuArray3DCreate(CUarray *out, const CUDA_ARRAY3D_DESCRIPTOR *d) {
  ENTER_CONTEXT;
  LOG("%zu by %zu by %zu, format %#x, %u channels, flags %u", d->Width, d->Height, d->Depth, d->Format, d->NumChannels, d->Flags);
  array = *d, *out = (CUarray)&array;
  DONE;
}
CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *out, CUarray a) { ENTER_CONTEXT; REQUIRE(a == (CUarray)&array); *out = array; DONE; }

CUresult cuTexObjectCreate(CUtexObject *out, const CUDA_RESOURCE_DESC *r, const CUDA_TEXTURE_DESC *t, const CUDA_RESOURCE_VIEW_DESC *view) {
  ENTER_CONTEXT;
  REQUIRE(r->resType == CU_RESOURCE_TYPE_PITCH2D && !r->flags && !view);
  LOG("format %#x, %u channels, %zu by %zu, pitch %zu", r->res.pitch2D.format, r->res.pitch2D.numChannels, r->res.pitch2D.width, r->res.pitch2D.height,
      r->res.pitch2D.pitchInBytes);
  LOG("mode %d, flags %#x, bias %g, border %g", t->addressMode[1], t->flags, t->mipmapLevelBias, t->borderColor[3]);
  *out = 1;
  DONE;
}

CUresult cuGraphAddNode_v2(CUgraphNode *out, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *p) {
  ENTER_CONTEXT;
  REQUIRE(graph && !after && !edges && !count);
  const CUDA_MEMCPY3D *c = &p->memcpy.copyParams;
  switch (*out = NULL, p->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: LOG("%s, %u blocks, shared %u", p->kernel.func->name, p->kernel.gridDimX, p->kernel.sharedMemBytes); break;
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    REQUIRE(p->memcpy.copyCtx == current && c->dstMemoryType == CU_MEMORYTYPE_ARRAY && c->dstArray == (CUarray)&array);
    LOG("%zu bytes to byte %zu of row %zu, from pitch %zu", c->WidthInBytes, c->dstXInBytes, c->dstY, c->srcPitch);
    break;
  case CU_GRAPH_NODE_TYPE_MEMSET: REQUIRE(p->memset.ctx == current), LOG("%zu of %u", p->memset.width, p->memset.value); break;
  default: REQUIRE(p->conditional.ctx == current), p->conditional.phGraph_out = (CUgraph *)&array;
  }
  DONE;
}

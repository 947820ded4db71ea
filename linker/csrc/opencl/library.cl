/* The built-in functions of OpenCL C 3.0 that libclc lacks for NVIDIA, or has in a form that LLVM cannot compile.
 * A link takes only what it needs. A generic pointer and a private one are mangled alike there. */
#define BUILTIN __attribute__((overloadable))
#define UNUSED __attribute__((unused))

#include "work_items.cl"

#include "arithmetic.cl"
#include "atomics.cl"
#include "groups.cl"
#include "images.cl"

#define IN_SPACE(space) ({ uint is; __asm__("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(pointer)); is; })

global void *__to_global(void *pointer) { return IN_SPACE("global") ? (global void *)pointer : NULL; }
local void *__to_local(void *pointer) { return IN_SPACE("shared") ? (local void *)pointer : NULL; }
private void *__to_private(void *pointer) { return IN_SPACE("local") ? (private void *)pointer : NULL; }
BUILTIN cl_mem_fence_flags get_fence(const void *pointer) { return IN_SPACE("shared") ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(void *pointer) { return get_fence((const void *)pointer); }

/* Vectors of three are copied as those of four. */
#define COPY_THREES(T, TO, FROM)                                                                                              \
  BUILTIN event_t async_work_group_strided_copy(TO T##3 *to, const FROM T##3 *from, size_t count, size_t stride, event_t e) { \
    return async_work_group_strided_copy((TO T##4 *)to, (const FROM T##4 *)from, count, stride, e);                           \
  }                                                                                                                           \
  BUILTIN event_t async_work_group_copy(TO T##3 *to, const FROM T##3 *from, size_t count, event_t e) {                        \
    return async_work_group_copy((TO T##4 *)to, (const FROM T##4 *)from, count, e);                                           \
  }
#define THREES(T)                 \
  COPY_THREES(T, global, local)   \
  COPY_THREES(T, local, global)   \
  BUILTIN void prefetch(const global T##3 *from, size_t count) { prefetch((const global T##4 *)from, count); }
EACH_INTEGER(THREES) THREES(float) THREES(double)

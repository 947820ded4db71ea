/* C++'s new and delete on a GPU, by their mangled names. A GPU has no exceptions, so a failed new ends the region. */
#include <stddef.h>
#include <stdint.h>

void *malloc(size_t size);
void free(void *memory);
void *omp_aligned_alloc(size_t alignment, size_t size, uintptr_t handle);
void omp_free(void *memory, uintptr_t handle);

static void *or_trap(void *memory) {
  if (!memory) __builtin_trap();
  return memory;
}

#define UNUSED __attribute__((unused))
#define REPLACEABLE __attribute__((weak))

REPLACEABLE void *_Znwm(size_t size) { return or_trap(malloc(size ? size : 1)); }
REPLACEABLE void *_ZnwmRKSt9nothrow_t(size_t size, void *tag UNUSED) { return malloc(size ? size : 1); }
REPLACEABLE void *_ZnwmSt11align_val_t(size_t size, size_t alignment) { return or_trap(omp_aligned_alloc(alignment, size ? size : 1, 1)); }
REPLACEABLE void _ZdlPv(void *memory) { free(memory); }
REPLACEABLE void _ZdlPvSt11align_val_t(void *memory, size_t alignment UNUSED) { omp_free(memory, 0); }

/* The forms for arrays and with sizes call those. */
void *_Znam(size_t size) { return _Znwm(size); }
void *_ZnamRKSt9nothrow_t(size_t size, void *tag) { return _ZnwmRKSt9nothrow_t(size, tag); }
void *_ZnamSt11align_val_t(size_t size, size_t alignment) { return _ZnwmSt11align_val_t(size, alignment); }
REPLACEABLE void _ZdaPv(void *memory) { _ZdlPv(memory); }
REPLACEABLE void _ZdaPvSt11align_val_t(void *memory, size_t alignment) { _ZdlPvSt11align_val_t(memory, alignment); }
void _ZdlPvm(void *memory, size_t size UNUSED) { _ZdlPv(memory); }
void _ZdaPvm(void *memory, size_t size UNUSED) { _ZdaPv(memory); }
void _ZdlPvmSt11align_val_t(void *memory, size_t size UNUSED, size_t alignment) { _ZdlPvSt11align_val_t(memory, alignment); }
void _ZdaPvmSt11align_val_t(void *memory, size_t size UNUSED, size_t alignment) { _ZdaPvSt11align_val_t(memory, alignment); }

const char _ZSt7nothrow = 0;
void __cxa_pure_virtual(void) { __builtin_trap(); }

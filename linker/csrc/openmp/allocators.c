/* OpenMP's allocators on a GPU. Every memory space is the device's heap. */
#include <stddef.h>
#include <stdint.h>

void *malloc(size_t size);
void free(void *memory);

/* The numbers of omp.h. */
enum { TRAIT_ALIGNMENT = 2, TRAIT_POOL_SIZE = 4, TRAIT_FALLBACK = 5, TRAIT_OTHER_ALLOCATOR = 6 };
enum { TO_DEFAULT = 11, TO_NULL, TO_ABORT, TO_OTHER };
enum { NULL_ALLOCATOR, DEFAULT_ALLOCATOR, LAST_PREDEFINED = 1024 };

struct trait {
  int key;
  uintptr_t value;
};

struct allocator {
  size_t alignment, pool_size, used;
  uintptr_t fallback, other;
};

/* It lies just before the memory that is handed out. */
struct block {
  void *start;
  size_t size;
  uintptr_t handle;
};

static uintptr_t default_handle = DEFAULT_ALLOCATOR;

/* The handle of an allocator that a region made is its address plus one, which tells it from one of the host's. */
static struct allocator *made_here(uintptr_t handle) { return handle > LAST_PREDEFINED && handle % 2 ? (struct allocator *)(handle - 1) : NULL; }

uintptr_t omp_init_allocator(uintptr_t space, int count, const struct trait *traits) {
  (void)space;
  struct allocator wanted = {.alignment = 1, .pool_size = SIZE_MAX, .fallback = TO_DEFAULT};
  for (const struct trait *t = traits; t < traits + count; t++) {
    if (t->value == UINTPTR_MAX) continue; /* omp_atv_default */
    if (t->key == TRAIT_ALIGNMENT) wanted.alignment = t->value;
    if (t->key == TRAIT_POOL_SIZE) wanted.pool_size = t->value;
    if (t->key == TRAIT_FALLBACK) wanted.fallback = t->value;
    if (t->key == TRAIT_OTHER_ALLOCATOR) wanted.other = t->value;
  }
  struct allocator *made = __builtin_popcountl(wanted.alignment) == 1 ? malloc(sizeof wanted) : NULL;
  if (!made) return NULL_ALLOCATOR;
  *made = wanted;
  return (uintptr_t)made + 1;
}

void omp_destroy_allocator(uintptr_t handle) {
  if (!made_here(handle)) return;
  if (default_handle == handle) default_handle = DEFAULT_ALLOCATOR;
  free(made_here(handle));
}

void omp_set_default_allocator(uintptr_t handle) { default_handle = handle ? handle : DEFAULT_ALLOCATOR; }
uintptr_t omp_get_default_allocator(void) { return default_handle; }

static void *carve(size_t alignment, size_t size, uintptr_t handle) {
  size_t total;
  char *start = __builtin_add_overflow(size, sizeof(struct block) + alignment, &total) ? NULL : malloc(total);
  if (!start) return NULL;
  struct block *memory = (struct block *)__builtin_align_up(start + sizeof(struct block), alignment);
  memory[-1] = (struct block){start, size, handle};
  return memory;
}

void *omp_aligned_alloc(size_t alignment, size_t size, uintptr_t handle) {
  if (size == 0 || __builtin_popcountl(alignment) != 1) return NULL;
  if (alignment < 16) alignment = 16;
  if (handle == NULL_ALLOCATOR) handle = default_handle;
  for (struct allocator *a; (a = made_here(handle)); handle = a->fallback == TO_OTHER ? a->other : DEFAULT_ALLOCATOR) {
    if (alignment < a->alignment) alignment = a->alignment;
    size_t used = __atomic_add_fetch(&a->used, size, __ATOMIC_RELAXED);
    void *memory = used >= size && used <= a->pool_size ? carve(alignment, size, handle) : NULL;
    if (memory) return memory;
    __atomic_sub_fetch(&a->used, size, __ATOMIC_RELAXED);
    if (a->fallback == TO_NULL) return NULL;
    if (a->fallback == TO_ABORT) __builtin_trap();
  }
  return carve(alignment, size, handle);
}

void omp_free(void *memory, uintptr_t handle) {
  (void)handle;
  if (!memory) return;
  struct block block = ((struct block *)memory)[-1];
  if (made_here(block.handle)) __atomic_sub_fetch(&made_here(block.handle)->used, block.size, __ATOMIC_RELAXED);
  free(block.start);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, uintptr_t handle) {
  void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : omp_aligned_alloc(alignment, size, handle);
  return memory ? __builtin_memset(memory, 0, size) : NULL;
}

void *omp_alloc(size_t size, uintptr_t handle) { return omp_aligned_alloc(1, size, handle); }
void *omp_calloc(size_t count, size_t size, uintptr_t handle) { return omp_aligned_calloc(1, count, size, handle); }

void *omp_realloc(void *old, size_t size, uintptr_t handle, uintptr_t old_handle) {
  if (!old) return omp_alloc(size, handle);
  struct block block = ((struct block *)old)[-1];
  void *memory = omp_alloc(size, handle ? handle : block.handle);
  if (memory) __builtin_memcpy(memory, old, size < block.size ? size : block.size);
  if (memory || size == 0) omp_free(old, old_handle);
  return memory;
}

void *calloc(size_t count, size_t size) {
  void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
  return memory ? __builtin_memset(memory, 0, size) : NULL;
}

/* What clang calls for the clauses allocate and uses_allocators. */
#define THREAD int thread __attribute__((unused))
void *__kmpc_alloc(THREAD, size_t size, void *handle) { return omp_alloc(size, (uintptr_t)handle); }
void *__kmpc_aligned_alloc(THREAD, size_t alignment, size_t size, void *handle) { return omp_aligned_alloc(alignment, size, (uintptr_t)handle); }
void __kmpc_free(THREAD, void *memory, void *handle) { omp_free(memory, (uintptr_t)handle); }
void *__kmpc_init_allocator(THREAD, void *space, int count, const struct trait *traits) { return (void *)omp_init_allocator((uintptr_t)space, count, traits); }
void __kmpc_destroy_allocator(THREAD, void *handle) { omp_destroy_allocator((uintptr_t)handle); }

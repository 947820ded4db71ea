/* The threads that run kernels. They are C's, not Go's: a job reaches them
 * sooner, and sanitizers can follow them. */
#include "pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <xmmintrin.h>

enum { PAGE = 4096, LEAST_BUFFER = 256 << 10, CHUNKS_PER_WORKER = 16, LARGEST_CHUNK = 64 };

/* Memory that grows on demand and ends in a guard page. */
struct buffer {
  unsigned char *start;
  size_t size;
};

struct worker {
  goffload_u32 index;
  struct buffer shared, scratch;
};

static struct {
  pthread_mutex_t turn; /* held for a whole grid */
  pthread_mutex_t lock;
  pthread_cond_t opened, emptied;
  goffload_u32 helpers, busy;
  unsigned long generation;
  bool open; /* helpers may still join */

  const struct goffload_kernel *kernel;
  struct goffload_launch launch;
  goffload_u64 blocks, chunk;
  struct goffload_outcome outcome;
  _Alignas(64) goffload_u64 next_block;
} pool = {
    .turn = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER,
    .opened = PTHREAD_COND_INITIALIZER, .emptied = PTHREAD_COND_INITIALIZER,
};

static size_t round_up(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

static bool reserve(struct buffer *b, size_t size) {
  if (b->start && size <= b->size) return true;
  if (b->start) munmap(b->start, b->size + PAGE);
  b->size = round_up(size, LEAST_BUFFER) + (size ? 0 : LEAST_BUFFER);
  void *start = mmap(NULL, b->size + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  b->start = start == MAP_FAILED ? NULL : start;
  return b->start && mprotect(b->start + b->size, PAGE, PROT_NONE) == 0;
}

static void fail(struct goffload_outcome outcome) {
  __atomic_store_n(&pool.next_block, pool.blocks, __ATOMIC_RELAXED);
  pthread_mutex_lock(&pool.lock);
  if (pool.outcome.status == GOFFLOAD_DONE) pool.outcome = outcome;
  pthread_mutex_unlock(&pool.lock);
}

/* Blocks start in order, so one that waits for an earlier one is not kept waiting. */
static void run_blocks(struct goffload_launch *launch) {
  const goffload_u32 *grid = launch->grid;
  for (goffload_u64 n; (n = __atomic_fetch_add(&pool.next_block, pool.chunk, __ATOMIC_RELAXED)) < pool.blocks;) {
    goffload_u32 x = n % grid[0], y = n / grid[0] % grid[1], z = n / grid[0] / grid[1];
    for (goffload_u64 end = n + pool.chunk; n < end && n < pool.blocks; n++) {
      int status = pool.kernel->run(launch, x, y, z);
      if (status != GOFFLOAD_DONE) {
        fail((struct goffload_outcome){status, {x, y, z}, launch->cause});
        return;
      }
      if (++x == grid[0] && (x = 0, ++y == grid[1])) y = 0, z++;
    }
  }
}

static void work(struct worker *w) {
  struct goffload_launch launch = pool.launch;
  size_t threads = round_up(launch.block[0] * launch.block[1] * launch.block[2], GOFFLOAD_THREAD_GRANULE);
  if (!reserve(&w->shared, (size_t)pool.kernel->shared_size + launch.dynamic_shared) ||
      !reserve(&w->scratch, threads * pool.kernel->thread_size)) {
    fail((struct goffload_outcome){.status = GOFFLOAD_NO_MEMORY, .cause = "there is no memory for its threads"});
    return;
  }
  launch.worker = w->index, launch.shared = w->shared.start, launch.scratch = w->scratch.start;
  launch.shared_size = w->shared.size, launch.scratch_size = w->scratch.size;

  /* The host's rounding and flushing, as after -ffast-math, are not the device's. */
  unsigned host_mode = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK);
  run_blocks(&launch);
  _mm_setcsr(host_mode);
}

static void *help(void *index) {
  struct worker self = {.index = (goffload_u32)(size_t)index};
  pthread_mutex_lock(&pool.lock);
  for (unsigned long served = 0;; served = pool.generation) {
    while (!pool.open || pool.generation == served) pthread_cond_wait(&pool.opened, &pool.lock);
    pool.busy++;
    pthread_mutex_unlock(&pool.lock);
    work(&self);
    pthread_mutex_lock(&pool.lock);
    if (--pool.busy == 0) pthread_cond_signal(&pool.emptied);
  }
  return NULL;
}

/* Fewer helpers than asked for only cost time. They take no signal but their own faults. */
static void hire(goffload_u32 helpers) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  for (pthread_t thread; pool.helpers < helpers && pthread_create(&thread, NULL, help, (void *)(size_t)(pool.helpers + 1)) == 0;) {
    pthread_detach(thread);
    pool.helpers++;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct goffload_outcome goffload_run_grid(const struct goffload_kernel *kernel, struct goffload_launch launch) {
  static struct worker caller;
  pthread_mutex_lock(&pool.turn);
  pool.kernel = kernel, pool.launch = launch, pool.outcome.status = GOFFLOAD_DONE;
  pool.blocks = (goffload_u64)launch.grid[0] * launch.grid[1] * launch.grid[2], pool.next_block = 0;
  pool.chunk = pool.blocks / launch.workers / CHUNKS_PER_WORKER;
  pool.chunk = pool.chunk < 1 ? 1 : pool.chunk > LARGEST_CHUNK ? LARGEST_CHUNK : pool.chunk;

  goffload_u32 helpers = (pool.blocks < launch.workers ? (goffload_u32)pool.blocks : launch.workers) - 1;
  if (pool.helpers < helpers) hire(helpers);
  if (helpers) {
    pthread_mutex_lock(&pool.lock);
    pool.open = true, pool.generation++;
    pthread_cond_broadcast(&pool.opened);
    pthread_mutex_unlock(&pool.lock);
  }
  work(&caller);

  pthread_mutex_lock(&pool.lock);
  for (pool.open = false; pool.busy;) pthread_cond_wait(&pool.emptied, &pool.lock);
  struct goffload_outcome outcome = pool.outcome;
  pthread_mutex_unlock(&pool.lock);
  pthread_mutex_unlock(&pool.turn);
  return outcome;
}

/* The threads that run kernels. They are C's, not Go's: a job reaches them
 * sooner, and sanitizers can follow them. */
#include "pool.h"
#include "faults.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <xmmintrin.h>

enum { PAGE = 4096, LEAST_BUFFER = 256 << 10, CHUNKS_PER_WORKER = 16, LARGEST_CHUNK = 256, POLLING_CYCLES = 300000 };

/* An image of version 1 runs on the caller's stack. CUDA gives a thread up to 512 KiB, and C's frames are larger. */
enum { LEAST_STACK = 2 << 20, HELPERS_STACK = 8 << 20 };

/* Memory that grows on demand and ends in a guard page. */
struct buffer {
  unsigned char *start;
  size_t size;
};

/* What a thread needs to run blocks. Those not in use are kept on a list. */
struct worker {
  struct buffer shared, scratch;
  struct worker *next;
};

/* Chunks of blocks are dealt to the workers in turn, and the same way in each launch. So a worker
 * finds in its own cache what it used in the last. */
struct hand {
  _Alignas(64) goffload_u64 next; /* the first block of a chunk */
  bool held;
};

/* A grid lives on the stack of the thread that runs it, and helpers join in. */
struct grid {
  const struct goffload_kernel *kernel;
  struct goffload_launch launch; /* with the sizes of memory that a worker needs */
  struct goffload_range range; /* what all have in common */
  struct goffload_child *children;
  const __UINTPTR_TYPE__ *checkers, *faster;
  bool has_ranges;
  goffload_u64 blocks, chunk;
  goffload_u32 places, joined, busy;
  struct goffload_outcome outcome;
  struct grid *newer;
  struct hand *hands; /* one for each place */
  _Alignas(64) int abandoned;
  _Alignas(64) goffload_u64 workspace[8];
};

static struct {
  pthread_mutex_t lock;
  pthread_cond_t opened, left;
  goffload_u32 helpers;
  goffload_u32 promised; /* to cooperative grids, which on two devices may wait for each other */
  struct grid *open; /* it and a grid's busy are also polled without the lock */
  struct worker *spare;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .opened = PTHREAD_COND_INITIALIZER, .left = PTHREAD_COND_INITIALIZER};

static size_t round_up(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

static bool reserve(struct buffer *b, size_t size) {
  if (b->start && size <= b->size) return true;
  if (b->start) munmap(b->start, b->size + PAGE);
  b->size = round_up(size, LEAST_BUFFER) + (size ? 0 : LEAST_BUFFER);
  void *start = mmap(NULL, b->size + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  b->start = start == MAP_FAILED ? NULL : start;
  enum { SPARSE = 16 << 20 }; /* it holds threads' stacks, of which few pages are used */
  if (b->start && b->size > SPARSE) madvise(b->start, b->size, MADV_NOHUGEPAGE);
  return b->start && mprotect(b->start + b->size, PAGE, PROT_NONE) == 0;
}

#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

/* Returns the first block of a worker's next chunk. It takes another's once it has none, and passes
 * over none that nobody holds. So a block that waits for an earlier one is not kept waiting. */
static goffload_u64 take_chunk(struct grid *g, goffload_u32 place) {
  while (!PEEK(g->abandoned)) {
    struct hand *from = &g->hands[place];
    goffload_u64 first = PEEK(from->next);
    bool idle = first >= g->blocks;
    if (idle || PEEK(g->joined) < g->places)
      for (struct hand *h = g->hands; h < g->hands + g->places; h++) {
        goffload_u64 next = PEEK(h->next);
        if (next < first && (idle || !PEEK(h->held))) from = h, first = next;
      }
    if (first >= g->blocks) break;
    if (__atomic_compare_exchange_n(&from->next, &first, first + g->chunk * g->places, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return first;
  }
  return g->blocks;
}

/* A worker's part in a grid. */
struct share {
  struct grid *grid;
  const struct goffload_kernel *kernel;
  struct goffload_launch *launch;
  struct goffload_range range;
  struct goffload_outcome outcome;
};

static const struct goffload_kernel *fastest(const struct grid *g) {
  __UINTPTR_TYPE__ faster = g->faster ? __atomic_load_n(g->faster, __ATOMIC_ACQUIRE) : 0;
  return faster ? (const struct goffload_kernel *)faster : g->kernel;
}

static void run_ranges(void *argument) {
  struct share *s = argument;
  struct grid *g = s->grid;
  while (s->outcome.status == GOFFLOAD_DONE && s->kernel == fastest(g) && (s->range.first = take_chunk(g, s->launch->worker)) < g->blocks) {
    s->range.count = g->blocks - s->range.first < g->chunk ? g->blocks - s->range.first : g->chunk;
    s->outcome.status = s->kernel->run_range(s->kernel, s->launch, &s->range);
  }
}

/* For version 1. */
static void run_blocks(void *argument) {
  struct share *s = argument;
  struct grid *g = s->grid;
  const goffload_u32 *size = s->launch->grid;
  goffload_u32 *at = s->outcome.block;
  for (goffload_u64 n; (n = take_chunk(g, s->launch->worker)) < g->blocks;) {
    at[0] = n % size[0], at[1] = n / size[0] % size[1], at[2] = n / size[0] / size[1];
    for (goffload_u64 end = n + g->chunk; n < end && n < g->blocks; n++) {
      if ((s->outcome.status = g->kernel->run(s->launch, at[0], at[1], at[2])) != GOFFLOAD_DONE) return;
      if (++at[0] == size[0] && (at[0] = 0, ++at[1] == size[1])) at[1] = 0, at[2]++;
    }
  }
}

static struct goffload_outcome work(struct grid *g, const struct goffload_kernel *kernel, struct worker *w, goffload_u32 index) {
  struct goffload_launch launch = g->launch;
  struct share s = {.grid = g, .kernel = kernel, .launch = &launch, .range = g->range};
  if (kernel != g->kernel) kernel->measure(kernel, &launch, &s.range);
  if (!w || !reserve(&w->shared, launch.shared_size) || !reserve(&w->scratch, launch.scratch_size))
    return (struct goffload_outcome){.status = GOFFLOAD_NO_MEMORY, .cause = "there is no memory for its threads"};
  launch.worker = index, launch.shared = w->shared.start, launch.scratch = w->scratch.start;
  launch.shared_size = w->shared.size, launch.scratch_size = w->scratch.size;

  /* The host's rounding and flushing, as after -ffast-math, are not the device's. */
  unsigned host_mode = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK);
  if (g->checkers) s.range.checker = (struct goffload_checker *)g->checkers[index];
  struct goffload_fault fault = goffload_guarded(g->has_ranges ? run_ranges : run_blocks, &s);
  _mm_setcsr(host_mode);
  s.outcome.cause = launch.cause, s.outcome.line = s.range.line;
  if (s.range.block) memcpy(s.outcome.block, s.range.block, sizeof s.outcome.block);
  if (fault.happened && fault.in_stack) s.outcome.status = GOFFLOAD_STACK_OVERFLOW, s.outcome.cause = "a thread ran out of stack";
  else if (fault.happened) s.outcome.status = GOFFLOAD_BAD_ADDRESS, s.outcome.address = fault.address;
  return s.outcome;
}

static void close_grid(struct grid *g) {
  for (struct grid **at = &pool.open; *at; at = &(*at)->newer)
    if (*at == g) return __atomic_store_n(at, g->newer, __ATOMIC_RELAXED);
}

/* Works on a grid until it has no block left to start, in a thread's usual place if that is free.
 * The lock is held before and after. */
static void join(struct grid *g, goffload_u32 usual) {
  struct worker *w = pool.spare ? pool.spare : calloc(1, sizeof *w);
  if (w) pool.spare = w->next;
  goffload_u32 index = usual % g->places;
  while (g->hands[index].held) index = (index + 1) % g->places;
  __atomic_store_n(&g->hands[index].held, true, __ATOMIC_RELAXED);
  if (__atomic_add_fetch(&g->joined, 1, __ATOMIC_RELAXED) == g->places) close_grid(g);
  __atomic_add_fetch(&g->busy, 1, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&pool.lock);
  struct goffload_outcome outcome = work(g, g->kernel, w, index);
  if (outcome.status == GOFFLOAD_DONE && fastest(g) != g->kernel) outcome = work(g, fastest(g), w, index);
  if (outcome.status != GOFFLOAD_DONE) __atomic_store_n(&g->abandoned, 1, __ATOMIC_RELAXED);
  pthread_mutex_lock(&pool.lock);
  if (w) w->next = pool.spare, pool.spare = w;
  if (g->outcome.status == GOFFLOAD_DONE) g->outcome = outcome;
  close_grid(g);
  if (__atomic_sub_fetch(&g->busy, 1, __ATOMIC_RELAXED) == 0) pthread_cond_broadcast(&pool.left);
}

static bool has_work(const void *unused) { return (void)unused, PEEK(pool.open); }
static bool is_done(const void *grid) {
  const struct grid *g = grid;
  return PEEK(g->joined) && !PEEK(g->busy);
}

/* Waits with the lock held before and after. Waking takes longer than many a kernel, so it first polls for a while. */
static void await(pthread_cond_t *signal, bool (*holds)(const void *), const void *subject) {
  if (holds(subject)) return;
  pthread_mutex_unlock(&pool.lock);
  for (unsigned long long end = __builtin_ia32_rdtsc() + POLLING_CYCLES; !holds(subject) && __builtin_ia32_rdtsc() < end;) sched_yield();
  for (pthread_mutex_lock(&pool.lock); !holds(subject);) pthread_cond_wait(signal, &pool.lock);
}

static void *help(void *place) {
  char signal_stack[64 << 10];
  goffload_give_signal_stack(signal_stack, sizeof signal_stack);
  for (pthread_mutex_lock(&pool.lock);; join(pool.open, (goffload_u32)(size_t)place)) await(&pool.opened, has_work, NULL);
  return NULL;
}

/* Fewer helpers than asked for only cost time. They take no signal but their own faults. */
static void hire(goffload_u32 helpers) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, HELPERS_STACK);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  for (pthread_t thread; pool.helpers < helpers && pthread_create(&thread, &attributes, help, (void *)(size_t)(pool.helpers + 1)) == 0;) pool.helpers++;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

#define HAS __builtin_cpu_supports
goffload_u32 goffload_level(void) {
  if (!(HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2"))) return 1;
  return HAS("avx512f") && HAS("avx512vl") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512cd") ? 4 : 3;
}

/* Finds how much memory a worker needs, and returns how many blocks the kernel would like in a chunk. */
static goffload_u32 measure(struct grid *g) {
  struct goffload_launch *l = &g->launch;
  if (g->has_ranges) return g->kernel->measure(g->kernel, l, &g->range);
  l->shared_size = (goffload_u64)g->kernel->shared_size + l->dynamic_shared;
  l->scratch_size = round_up(l->block[0] * l->block[1] * l->block[2], GOFFLOAD_THREAD_GRANULE) * g->kernel->thread_size;
  return 1;
}

struct goffload_outcome goffload_run_grid(const struct goffload_kernel *kernel, struct goffload_request r, const unsigned char *params) {
  goffload_u64 blocks = (goffload_u64)r.grid[0] * r.grid[1] * r.grid[2];
  if (r.cooperative && !r.has_ranges) r.workers = (goffload_u32)blocks; /* version 1 runs one block at a time */
  bool has_clusters = r.cluster[0];
  if (!has_clusters) r.cluster[0] = r.cluster[1] = r.cluster[2] = 1;
  goffload_u64 cluster = r.cluster[0] * r.cluster[1] * r.cluster[2], clusters = has_clusters ? blocks / cluster : blocks;
  goffload_u64 even = (clusters + r.workers - 1) / r.workers * cluster;
  struct grid g = {
      .kernel = kernel, .checkers = r.checkers, .faster = r.faster, .has_ranges = r.has_ranges, .blocks = blocks,
      .range = {.size = sizeof g.range, .level = r.level, .cluster = {r.cluster[0], r.cluster[1], r.cluster[2]}, .has_clusters = has_clusters,
                .share = r.resident ? (goffload_u32)even : 0, .device = r.device, .last_child = &g.children},
      .launch = {{r.grid[0], r.grid[1], r.grid[2]}, {r.block[0], r.block[1], r.block[2]}, r.dynamic_shared,
                 .workers = r.workers, .has_v3 = r.level >= 3, .params = params, .grid_workspace = r.cooperative ? g.workspace : NULL,
                 .abandoned = &g.abandoned},
  };
  g.places = clusters < r.workers ? (goffload_u32)clusters : r.workers;
  g.chunk = g.blocks / r.workers / CHUNKS_PER_WORKER;
  g.chunk = g.chunk < 1 ? 1 : g.chunk > LARGEST_CHUNK ? LARGEST_CHUNK : g.chunk;
  goffload_u64 wished = measure(&g);
  if (!wished) return (struct goffload_outcome){.status = GOFFLOAD_NO_CODE};
  if (g.chunk < wished) g.chunk = wished < even ? wished : even;
  if (has_clusters) g.chunk = round_up(g.chunk, cluster);
  struct hand hands[g.places];
  for (goffload_u32 i = 0; i < g.places; i++) hands[i] = (struct hand){.next = i * g.chunk};
  g.hands = hands;

  bool joins = r.has_ranges || goffload_stack_left() >= LEAST_STACK;
  goffload_u32 helpers = g.places - joins;
  pthread_mutex_lock(&pool.lock);
  goffload_u32 wanted = pool.promised + helpers;
  if (pool.helpers < wanted) hire(wanted);
  if (r.cooperative) pool.promised = wanted;
  if (r.cooperative ? pool.helpers < wanted : pool.helpers + joins == 0) {
    g.outcome = (struct goffload_outcome){.status = GOFFLOAD_NO_MEMORY, .cause = "the system has too few threads for it"};
  } else {
    struct grid **end = &pool.open;
    while (*end) end = &(*end)->newer;
    __atomic_store_n(end, &g, __ATOMIC_RELAXED);
    if (helpers) pthread_cond_broadcast(&pool.opened);
    if (joins) join(&g, 0);
    await(&pool.left, is_done, &g);
  }
  if (r.cooperative) pool.promised -= helpers;
  pthread_mutex_unlock(&pool.lock);
  g.outcome.children = g.children;
  return g.outcome;
}

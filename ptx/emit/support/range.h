/* The entry points: they choose a version of a kernel, lay out a worker's memory, and run blocks. */
#include <xmmintrin.h>

static u64 round_up(u64 n, u64 unit) { return (n + unit - 1) / unit * unit; }

static const struct version *choose(const struct kernel *k, const struct goffload_launch *launch, u32 level) {
  enum { TINY_ROW = 2 };
  const u32 *size = launch->block;
  u32 met = NEEDS_LINEAR;
  if (size[0] % WARP_SIZE == 0) met |= NEEDS_WHOLEWARPS | NEEDS_ROWSAREWARPS;
  if (size[1] * size[2] == 1) met |= NEEDS_ROWSAREWARPS;
  if ((u64)size[0] * launch->grid[0] <= MAX_GRID_WIDTH) met |= NEEDS_NARROWGRID;
  if (size[0] <= TINY_ROW) met |= NEEDS_TINYROWS;
  const struct version *v = k->versions;
  while (v->level > level || v->needs & ~met) v++;
  return v;
}

static u32 threads_of(const struct goffload_launch *launch) { return launch->block[0] * launch->block[1] * launch->block[2]; }

/* A group ends where this many threads do. */
static u32 row_of(const struct job *job) { return job->version->needs & NEEDS_LINEAR ? threads_of(job->launch) : job->launch->block[0]; }

/* Blocks with a grid-stride loop run as a batch, so that one turn of all their groups covers a long stretch of memory.
 * So do those that may wait for one another: a cluster, or a worker's share of a grid that polls. */
static void count(struct job *job, u64 most_blocks) {
  enum { BATCH_THREADS = 1024, BATCH_GROUPS = 256 };
  const struct version *v = job->version = choose(job->kernel, job->launch, job->range->level);
  u32 threads = threads_of(job->launch), row = row_of(job);
  job->groups = threads / row * ((row + v->lanes - 1) / v->lanes);
  job->warps = !v->waits ? 0 : v->lanes == 1 ? (threads + WARP_SIZE - 1) / WARP_SIZE : job->groups;
  u32 batch = v->yields ? __builtin_elementwise_min(BATCH_THREADS / threads, BATCH_GROUPS / job->groups) : 1;
  const struct goffload_range *r = job->range;
  job->cluster = r->cluster[0] * r->cluster[1] * r->cluster[2];
  if (v->polls && r->share) batch = r->share;
  else if (job->cluster > 1) batch = job->cluster;
  job->batch = batch < 1 ? 1 : batch < most_blocks ? batch : (u32)most_blocks;
}

enum { PAGE = 4096 };
static u64 shared_of(const struct job *job) { return round_up((u64)job->kernel->dynamic_offset + job->launch->dynamic_shared + 1, PAGE); }
static u64 stacks_of(const struct job *job) { return job->version->stack_size * (job->version->waits ? job->batch * job->groups : 1); }
static u64 tables_of(const struct job *job) {
  return round_up(job->batch * (job->groups * sizeof(struct group) + job->warps * sizeof(struct warp) + sizeof(struct block)), PAGE);
}

u32 goffload_measure(const struct kernel *k, struct goffload_launch *launch, struct goffload_range *range) {
  struct job job = {.kernel = k, .launch = launch, .range = range};
  count(&job, ~0ull);
  launch->shared_size = job.batch * shared_of(&job) + 2 * MARGIN, launch->scratch_size = tables_of(&job) + stacks_of(&job) + 2 * MARGIN;
  return job.version->run ? job.batch : 0;
}

static void lay_out_groups(struct block *b, u8 *stack) {
  const struct version *v = b->job->version;
  u32 row = row_of(b->job), x = 0, y = 0, z = 0, index = 0;
  for (u32 i = 0; i < b->job->groups; i++, stack += v->waits ? v->stack_size : 0) {
    struct group *g = &b->groups[i];
    u32 lanes = __builtin_elementwise_min(v->lanes, row - x), all = ~0u >> (WARP_SIZE - lanes);
    *g = (struct group){
        .next = i + 1 < b->job->groups ? g + 1 : NULL, .block = b, .lanes = all, .all_lanes = all, .wait = WAIT_ABANDONED,
        .thread = {x, y, z}, .index = index, .shift = v->lanes == 1 ? index % WARP_SIZE : 0,
        .stack_limit = stack + v->stack_reserve, .stack_top = stack + v->stack_size,
    };
    if (v->waits) {
      struct warp *w = &b->warps[v->lanes == 1 ? index / WARP_SIZE : i];
      if (g->shift) g[-1].sibling = g;
      else w->first = g, w->is_split = false, w->barrier = w->held = 0;
      g->exchange = w->value;
    }
    index += lanes;
    if ((x += lanes) == row && (x = 0, ++y == b->size[1])) y = 0, z++;
  }
}

static void lay_out(struct job *job) {
  struct goffload_launch *l = job->launch;
  struct group *groups = (struct group *)l->scratch;
  job->blocks = (struct block *)(groups + job->batch * job->groups);
  struct warp *warps = (struct warp *)(job->blocks + job->batch);
  u8 *stacks = l->scratch + tables_of(job) + MARGIN;
  for (u32 i = 0; i < job->batch; i++) {
    job->blocks[i] = (struct block){
        .size = {l->block[0], l->block[1], l->block[2]}, .grid = {l->grid[0], l->grid[1], l->grid[2]},
        .worker = l->worker, .workers = l->workers, .level = job->range->level,
        .dynamic_offset = job->kernel->dynamic_offset, .dynamic_size = l->dynamic_shared, .shared_size = (u32)shared_of(job),
        .shared = l->shared + MARGIN + i * shared_of(job), .params = l->params, .params_end = l->params + job->kernel->exported.params_size,
        .workspace = l->grid_workspace, .stacks = stacks, .stacks_end = stacks + stacks_of(job), .cluster = job->range->cluster,
        .checker = job->range->checker, .line = &job->range->line,
        .job = job, .groups = groups + i * job->groups, .warps = warps + i * job->warps,
    };
    lay_out_groups(&job->blocks[i], stacks + i * job->groups * job->version->stack_size);
  }
}

static __attribute__((noinline)) void take_place_in_cluster(struct job *job, struct block *b) {
  const u32 *size = job->range->cluster;
  u32 *at = job->at, rank = job->rank;
  for (int i = 0; i < 3; rank /= size[i++]) b->at[i] = at[i] * size[i] + rank % size[i];
  b->start = b->at[0] * b->size[0];
  if (++job->rank < job->cluster) return;
  if (job->rank = 0, ++at[0] == b->grid[0] / size[0] && (at[0] = 0, ++at[1] == b->grid[1] / size[1])) at[1] = 0, at[2]++;
}

/* Gives a block the next place in the grid. */
static void take_place(struct job *job, struct block *b) {
  if (__builtin_expect(job->cluster > 1, 0)) return take_place_in_cluster(job, b);
  u32 *at = job->at;
  b->at[0] = at[0], b->at[1] = at[1], b->at[2] = at[2], b->start = at[0] * b->size[0];
  if (++at[0] == b->grid[0] && (at[0] = 0, ++at[1] == b->grid[1])) at[1] = 0, at[2]++;
}

/* Groups that never wait share one stack, and the kernel goes through them by itself. */
static void run_without_waits(struct group *start) {
  struct job *job = start->block->job;
  struct block *b = job->blocks;
  for (u64 left = job->range->count; left; left--) take_place(job, b), job->version->run(b->groups);
  run_list(start, &job->scheduler);
}

static void run_with_waits(struct job *job) {
  for (u64 left = job->range->count; left;) {
    u32 running = left < job->batch ? (u32)left : job->batch;
    struct block *end = job->blocks + running;
    left -= running;
    for (struct block *b = job->blocks; b < end; b++) take_place(job, b), start_groups(b);
    for (struct block *b = job->blocks; running; b = b + 1 < end ? b + 1 : job->blocks) {
      if (__atomic_load_n(job->launch->abandoned, __ATOMIC_RELAXED)) return;
      if (!b->is_running || (job->range->block = b->at, step(b))) continue;
      b->is_running = false, running--;
      if (b->has_waited) clear_waits(b);
    }
  }
}

__attribute__((weak)) void __asan_poison_memory_region(const volatile void *, size_t);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *, size_t);

/* Leaves accessible only the variables in shared memory. */
static void guard_shared(const struct job *job) {
  const struct kernel *k = job->kernel;
  u8 *shared = job->blocks->shared;
  __asan_poison_memory_region(shared, shared_of(job) + PAGE);
  __asan_unpoison_memory_region(shared + k->dynamic_offset, job->launch->dynamic_shared);
  for (const u32(*part)[2] = k->shared_parts; (*part)[1]; part++) __asan_unpoison_memory_region(shared + (*part)[0], (*part)[1]);
}

static __attribute__((noinline)) void run(struct job *job) {
  if (__builtin_setjmp(job->on_fault)) return;
  if (job->version->waits) return run_with_waits(job);
  struct group start = job->blocks->groups[0];
  prime(&start, run_without_waits);
  run_list(&job->scheduler, &start);
}

int goffload_run_range(const struct kernel *k, struct goffload_launch *launch, struct goffload_range *range) {
  enum { DENORMALS_ARE_ZERO = 0x40 };
  struct job job = {.kernel = k, .launch = launch, .range = range};
  count(&job, range->count);
  u32 columns = launch->grid[0] / range->cluster[0], rows = launch->grid[1] / range->cluster[1];
  u64 first = range->first / job.cluster;
  job.at[0] = (u32)(first % columns), job.at[1] = (u32)(first / columns % rows), job.at[2] = (u32)(first / columns / rows);
  lay_out(&job);
  range->block = job.blocks->at;
  if (range->checker) tell_of_range(&job, threads_of(launch));
  bool is_guarded = k->shared_parts && !range->checker && __asan_poison_memory_region;
  if (is_guarded) guard_shared(&job);
  if (job.version->flushes) _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO);
  run(&job);
  if (job.version->flushes) _mm_setcsr(_MM_MASK_MASK);
  if (range->level > 1) __asm__ volatile("vzeroupper");
  if (is_guarded) __asan_unpoison_memory_region(job.blocks->shared, shared_of(&job) + PAGE);
  for (u32 i = 0; i < job.batch; i++) if (job.blocks[i].has_waited) clear_waits(&job.blocks[i]);
  return (int)job.status;
}

/* The entry of version 1. */
int goffload_run_block(const struct kernel *k, struct goffload_launch *launch, u32 x, u32 y, u32 z) {
  u64 first = ((u64)z * launch->grid[1] + y) * launch->grid[0] + x;
  return goffload_run_range(k, launch, &(struct goffload_range){.level = launch->has_v3 ? 3 : 1, .first = first, .count = 1, .cluster = {1, 1, 1}});
}

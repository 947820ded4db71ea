/* The runtime API in device code. Work goes on a list, which the runtime does in order once the grid has ended. */

enum { OUT_OF_MEMORY = 2, INVALID_CONFIGURATION = 9, NOT_SUPPORTED = 801, TAIL_STREAM = 3, FIRST_STREAM = 16 };

/* What a kernel's address leads to. */
struct launchable {
  u32 params_size;
  char name[];
};

static u32 *last_error(const struct group *g, u32 lane) {
  struct job *job = g->block->job;
  const u32 *at = g->block->at;
  return job->failed.thread == g->index + lane && memcmp(job->failed.block, at, sizeof job->failed.block) == 0 ? &job->failed.code : NULL;
}

/* Only the last thread to fail has an error. */
static u32 fail(const struct group *g, u32 lane, u32 code) {
  struct job *job = g->block->job;
  memcpy(job->failed.block, g->block->at, sizeof job->failed.block);
  return job->failed.thread = g->index + lane, job->failed.code = code;
}

u32 goffload_peek_error(const struct group *g, u32 lane) { return last_error(g, lane) ? *last_error(g, lane) : 0; }

u32 goffload_take_error(const struct group *g, u32 lane) {
  u32 code = goffload_peek_error(g, lane);
  if (code) *last_error(g, lane) = 0;
  return code;
}

const char *goffload_error_text(u32 code) {
  return code == 0 ? "no error" : code == OUT_OF_MEMORY ? "out of memory" : code == INVALID_CONFIGURATION ? "invalid configuration argument" : "unknown error";
}

void *goffload_parameters(const struct group *g, u32 lane, u64 alignment, u64 size) {
  struct goffload_child *child = calloc(1, sizeof *child + size);
  if (child) child->params_size = (u32)size;
  if (child && g->block->checker) goffload_tell(g, lane, GOFFLOAD_BUFFER, size, (u64)(child + 1), NULL);
  return (void)alignment, child ? child + 1 : NULL;
}

static void configure(struct goffload_child *child, const struct launchable *k, const u32 *grid, const u32 *block, u32 shared) {
  child->kernel = k->name, child->shared = shared;
  memcpy(child->grid, grid, sizeof child->grid), memcpy(child->block, block, sizeof child->block);
}

void *goffload_parameters_for(const struct group *g, u32 lane, const struct launchable *k, const u32 *grid, const u32 *block, u32 shared) {
  struct goffload_child *after = goffload_parameters(g, lane, 0, k->params_size);
  if (after) configure(after - 1, k, grid, block, shared);
  return after;
}

static bool is_shaped(const struct goffload_child *c) {
  u64 threads = (u64)c->block[0] * c->block[1] * c->block[2];
  return c->grid[0] - 1 < 0x7fffffff && c->grid[1] - 1 < 0xffff && c->grid[2] - 1 < 0xffff && threads - 1 < 1024 && c->block[2] <= 64;
}

u32 goffload_submit(const struct group *g, u32 lane, struct goffload_child *after, u64 stream) {
  struct goffload_child **last = g->block->job->range->last_child;
  if (!after) return fail(g, lane, OUT_OF_MEMORY);
  struct goffload_child *child = after - 1;
  if (!last || (child->kernel && !is_shaped(child))) return free(child), fail(g, lane, last ? INVALID_CONFIGURATION : NOT_SUPPORTED);
  child->is_tail = stream == TAIL_STREAM, child->earlier = __atomic_exchange_n(last, child, __ATOMIC_RELAXED);
  return 0;
}

u32 goffload_launch(const struct group *g, u32 lane, const struct launchable *k, struct goffload_child *after, const u32 *grid, const u32 *block,
                    u32 shared, u64 stream) {
  if (!after && !k->params_size) after = goffload_parameters(g, lane, 0, 0);
  if (after) configure(after - 1, k, grid, block, shared);
  return goffload_submit(g, lane, after, stream);
}

static u32 transfer(const struct group *g, u32 lane, bool is_fill, u64 to, u64 from, u64 size, u64 stream) {
  u64 *words = goffload_parameters(g, lane, 0, 3 * sizeof *words);
  if (words) words[0] = to, words[1] = from, words[2] = size, ((struct goffload_child *)words)[-1].is_fill = is_fill;
  return goffload_submit(g, lane, (struct goffload_child *)words, stream);
}

u32 goffload_copy(const struct group *g, u32 lane, u64 to, u64 from, u64 size, u32 kind, u64 stream) {
  return (void)kind, transfer(g, lane, false, to, from, size, stream);
}

u32 goffload_fill(const struct group *g, u32 lane, u64 to, u32 value, u64 size, u64 stream) { return transfer(g, lane, true, to, value, size, stream); }

/* The order of the list is one that any streams and events allow, so those need only a handle. */
u32 goffload_new_handle(u64 *handle) { return *handle = FIRST_STREAM, 0; }
u32 goffload_in_order(void) { return 0; }

u32 goffload_device(const struct group *g, u32 lane, u32 *ordinal) { return (void)lane, *ordinal = g->block->job->range->device, 0; }
u32 goffload_allocate(const struct group *g, u32 lane, void **out, u64 size) { return (*out = goffload_aligned_malloc(g, lane, size, 256)) ? 0 : fail(g, lane, OUT_OF_MEMORY); }
u32 goffload_release(const struct group *g, u32 lane, void *memory) { return goffload_free(g, lane, memory), 0; }
void goffload_set_condition(u32 *condition, u32 value) { *condition = value; }

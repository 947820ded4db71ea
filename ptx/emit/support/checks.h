/* What an image that was lowered with --check tells the runtime. */

u64 goffload_tell(const struct group *g, u32 lane, enum goffload_event event, u64 x, u64 y, const char *place) {
  const struct block *b = g->block;
  b->checker->block = b->at;
  return b->checker->tell(b->checker, event, (u32)(b - b->job->blocks) * 1024 + g->index + lane, x, y, place);
}

/* The scheduler speaks of a warp as its first thread. */
static inline void tell_of_warp(const struct group *first, enum goffload_event event, u64 x, u64 y) {
  const struct goffload_checker *c = first->block->checker;
  if (__builtin_expect(c != NULL, 0) && c->follows_all) goffload_tell(first, 0, event, x, y, NULL);
}

static void tell_of_range(struct job *job, u32 threads) {
  const struct block *b = job->blocks;
  struct goffload_checker *c = b->checker;
  c->blocks = job->batch, c->cluster = job->cluster, c->threads = threads, c->dynamic_offset = b->dynamic_offset, c->dynamic_size = b->dynamic_size;
  c->shared = (u64)b->shared, c->shared_stride = b->shared_size, c->workspace = (u64)b->workspace;
  c->stacks = (u64)b->stacks, c->stacks_end = (u64)b->stacks_end;
  c->shared_parts = job->kernel->shared_parts, c->shared_names = job->kernel->shared_names;
  goffload_tell(b->groups, 0, GOFFLOAD_RANGE, 0, 0, NULL);
}

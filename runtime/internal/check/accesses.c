/* The checks of one access: its bounds, its alignment, and what is undefined in it. */
#include "check.h"

#include <string.h>

static bool lies_in(u64 address, u64 start, u64 size) { return address - start < size; }

static bool is_spare(const struct goffload_watcher *w, u64 address) {
  return lies_in(address, w->spare[0][0], w->spare[0][1]) || lies_in(address, w->spare[1][0], w->spare[1][1]);
}

static struct goffload_region plain(u64 start, u64 size) { return (struct goffload_region){start, start + size, start, size, .space = GOFFLOAD_OF_THREAD}; }

static u64 distance(u64 address, u64 start, u64 size) { return address < start ? start - address : lies_in(address, start, size) ? 0 : address - start - size + 1; }

/* Gives the nearest variable, with red zones that reach as far as the cluster's memory does. */
static void find_shared(const struct goffload_watcher *w, u32 thread, u32 how, u64 address, struct goffload_region *r) {
  enum { MARGIN = 32 << 10 };
  const struct goffload_checker *c = &w->checker;
  u64 own = thread / 1024, first = own - own % c->cluster, index = (address - c->shared) / c->shared_stride;
  if (how & GOFFLOAD_IN_SHARED || index - first >= c->cluster) index = own;
  u64 base = c->shared + index * c->shared_stride, offset = address - base, start = c->dynamic_offset, size = c->dynamic_size;
  u32 part = ~0u;
  for (u32 i = 0; c->shared_parts[i][1]; i++)
    if ((!size && part == ~0u && offset < start - 2048) || distance(address, base + c->shared_parts[i][0], c->shared_parts[i][1]) < distance(address, base + start, size))
      start = c->shared_parts[i][0], size = c->shared_parts[i][1], part = i;
  *r = (struct goffload_region){c->shared - MARGIN, c->shared + c->blocks * c->shared_stride + MARGIN, base + start, size, .space = GOFFLOAD_OF_BLOCK, .part = part};
  u8 *defined = w->blocks[index].defined;
  if (defined && w->checker.follows_all) r->defined = defined + start, r->origins = (u64 *)(defined + c->shared_stride) + start / 4;
}

static bool find_local(const struct goffload_watcher *w, u32 thread, u64 address, struct goffload_region *r) {
  const struct goffload_thread *t = &w->threads[thread];
  const struct goffload_local *nearest = NULL;
  for (const struct goffload_local *l = t->locals + t->local_count; l > t->locals;) {
    if (--l, !nearest || distance(address, l->start, l->size) < distance(address, nearest->start, nearest->size)) nearest = l;
    if (lies_in(address, l->start, l->size)) break;
  }
  if (!nearest) return false;
  *r = plain(nearest->start, nearest->size), r->low -= GOFFLOAD_LOCAL_RED_ZONE, r->high += GOFFLOAD_LOCAL_RED_ZONE;
  if (w->checker.follows_all) r->defined = (u8 *)r->start + goffload_words(r->size) + GOFFLOAD_LOCAL_RED_ZONE, r->origins = (u64 *)(r->defined + goffload_words(r->size));
  return true;
}

static void find(const struct goffload_watcher *w, u32 thread, u32 how, u64 address, struct goffload_region *r) {
  enum { MARGIN = 64 << 10, WORKSPACE = 64, PAGE = 4096 };
  const struct goffload_checker *c = &w->checker;
  const struct goffload_local *buffer = &w->threads[thread].buffer;
  if (how & GOFFLOAD_IN_SHARED || lies_in(address, c->shared - MARGIN, c->blocks * c->shared_stride + 2 * MARGIN)) return find_shared(w, thread, how, address, r);
  if (lies_in(address, c->stacks - MARGIN, c->stacks_end - c->stacks + 2 * MARGIN) && find_local(w, thread, address, r)) return;
  if (lies_in(address, w->params, w->params_size)) *r = plain(w->params, w->params_size);
  else if (lies_in(address, buffer->start, buffer->size)) *r = plain(buffer->start, buffer->size);
  else if (c->workspace && lies_in(address, c->workspace, WORKSPACE)) *r = plain(c->workspace, WORKSPACE), r->space = GOFFLOAD_OF_HOST;
  else if (goffload_find_region(address, r)) return;
  else if (w->reaches_host && address >= PAGE && !is_spare(w, address)) *r = plain(address & -PAGE, PAGE), r->space = GOFFLOAD_OF_HOST;
  else *r = (struct goffload_region){0};
}

void goffload_undefine(u8 *defined, u64 *origins, u64 size) { memset(defined, 0, size), memset(origins, 0, (size + 3) / 4 * 8); }

void goffload_define(struct goffload_watcher *w, u32 thread, u64 address, u64 size) {
  struct goffload_region r;
  find(w, thread, 0, address, &r);
  u64 left = r.start + r.size - address;
  if (r.defined && !r.is_freed && lies_in(address, r.start, r.size)) memset(r.defined + (address - r.start), 0xff, size < left ? size : left);
}

typedef unsigned __int128 bits;

static inline bits load(const void *from, u64 size) {
  bits x = 0;
  if (size == 4) memcpy(&x, from, 4);
  else if (size == 8) memcpy(&x, from, 8);
  else memcpy(&x, from, size);
  return x;
}

static inline void store(void *to, bits x, u64 size) {
  if (size == 4) memcpy(to, &x, 4);
  else if (size == 8) memcpy(to, &x, 8);
  else memcpy(to, &x, size);
}

/* Moves undefined bits between memory and the thread. Global memory takes only copies: a result that gets there is reported. */
static void track(struct goffload_watcher *w, const struct goffload_region *r, u32 thread, u32 how, u64 address, const char *place) {
  struct goffload_checker *c = &w->checker;
  u64 size = 1u << (how & 7), offset = address - r->start, given = c->origin, found = 0;
  bits all = ~(bits)0 >> (128 - 8 * size), stored = given ? load(c->undefined, size) : 0, loaded = 0;
  if (how & GOFFLOAD_READS) {
    if (r->defined && (loaded = ~load(r->defined + offset, size) & all)) {
      for (u64 i = 0; r->origins && i < size; i += 4)
        if ((u32)(loaded >> 8 * i) && r->origins[(offset + i) / 4] > found) found = r->origins[(offset + i) / 4];
      if (!found && w->tracks) found = (u64)place | GOFFLOAD_COPIED;
      if (!found) loaded = 0;
    }
    store(c->undefined, loaded, sizeof c->undefined), c->origin = found;
    if (how & GOFFLOAD_WRITES && !(how & GOFFLOAD_EXCHANGES) && (found || given)) given = (found > given ? found : given) & ~GOFFLOAD_COPIED, stored = all;
  }
  if (!(how & GOFFLOAD_WRITES)) return;
  if (given && !r->origins && !(given & GOFFLOAD_COPIED)) {
    struct goffload_found *f = goffload_note(w, GOFFLOAD_UNDEFINED_RESULT, thread, how, place, given);
    if (stored = 0, f) f->address = address, f->region = *r;
  }
  if (r->defined) store(r->defined + offset, ~stored, size);
  for (u64 i = 0; r->origins && stored && i < size; i += 4)
    if ((u32)(stored >> 8 * i)) r->origins[(offset + i) / 4] = given;
}

static __attribute__((noinline)) bool refuse(struct goffload_watcher *w, const struct goffload_region *r, u32 thread, u32 how, u64 address, const char *place) {
  u64 size = 1u << (how & 7);
  bool is_harmless = lies_in(address, r->low, r->high - r->low) && address + size <= r->high && (r->low != r->start || r->high != r->start + r->size);
  is_harmless |= is_spare(w, address);
  struct goffload_found *f = goffload_note(w, GOFFLOAD_BAD_ACCESS, thread, how, place, 0);
  if (f) f->address = address, f->region = *r;
  w->checker.undefined[0] = w->checker.undefined[1] = w->checker.origin = 0;
  w->has_killed |= !is_harmless;
  return !is_harmless;
}

bool goffload_access(struct goffload_watcher *w, u32 thread, u32 how, u64 address, const char *place) {
  struct goffload_checker *c = &w->checker;
  u64 size = 1u << (how & 7), ordinal = how / GOFFLOAD_ORDINAL, index = ordinal % GOFFLOAD_BOUNDS;
  struct goffload_region *last = &w->regions[index], *r = last, found;
  if (!lies_in(address, r->start, r->size) || address + size > r->start + r->size) {
    find(w, thread, how, address, r = &found);
    if (r->is_freed || !lies_in(address, r->start, r->size) || address + size > r->start + r->size) return refuse(w, r, thread, how, address, place);
    if (r->space != GOFFLOAD_OF_THREAD) *last = *r;
  }
  if (address & ((1u << (how >> 3 & 7)) - 1)) {
    struct goffload_found *f = goffload_note(w, GOFFLOAD_MISALIGNED, thread, how, place, 0);
    if (f) f->address = address, f->region = *r;
  }
  if (!c->follows_all) {
    u64 base = how & GOFFLOAD_IN_SHARED ? c->shared + thread / 1024 * c->shared_stride : 0;
    if (how & GOFFLOAD_IN_SHARED) index += GOFFLOAD_BOUNDS;
    if (r->space != GOFFLOAD_OF_THREAD) c->bounds[index].start = r->start - base, c->bounds[index].size = r->size;
    return false;
  }
  if (r->space != GOFFLOAD_OF_THREAD) {
    u32 traced = how % GOFFLOAD_ALIGNED | (r->space == GOFFLOAD_OF_BLOCK ? GOFFLOAD_IN_SHARED : 0);
    if (!(how & GOFFLOAD_READS) && load(c->value, size) == load((void *)address, size)) traced |= GOFFLOAD_ALIGNED; /* for race.Unchanged */
    if (w->threads[thread].last_access = (u32)ordinal, w->traces) goffload_trace_event(address, (u64)place, thread, traced);
  }
  track(w, r, thread, how, address, place);
  return false;
}

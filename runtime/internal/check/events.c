/* All else that a checked kernel tells. */
#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *goffload_grown(void *memory, u64 size, u64 new_size) {
  if (!(memory = realloc(memory, new_size))) fputs("goffload: error: there is no memory for the checks\n", stderr), abort();
  return memset((u8 *)memory + size, 0, new_size - size), memory;
}

/* Returns the record for the caller to complete, if it is new. What follows a thread's end may be only its effect. */
struct goffload_found *goffload_note(struct goffload_watcher *w, enum goffload_mistake mistake, u32 thread, u32 how, const char *place, u64 other) {
  bool is_undefined = GOFFLOAD_UNDEFINED_BRANCH <= mistake && mistake <= GOFFLOAD_UNDEFINED_RESULT;
  if ((w->has_killed && mistake != GOFFLOAD_BAD_ACCESS) || (is_undefined && !w->tracks && !(other & GOFFLOAD_ABSENT))) return NULL;
  how %= GOFFLOAD_ALIGNED;
  for (struct goffload_found *f = w->found + w->found_count; f > w->found;)
    if (--f, f->place == place && f->mistake == mistake && f->how == how && (!is_undefined || f->other == other)) return f->count++, NULL;
  if (w->found_count == GOFFLOAD_MOST_FOUND) return NULL;
  const u32 *at = w->checker.block;
  w->found[w->found_count] = (struct goffload_found){mistake, how, place, other, .count = 1, .block = {at[0], at[1], at[2]}, .thread = thread % 1024};
  return &w->found[w->found_count++];
}

static void forget_regions(struct goffload_watcher *w) {
  for (int i = 0; i < GOFFLOAD_BOUNDS; i++) w->regions[i].size = w->checker.bounds[i].size = w->checker.bounds[GOFFLOAD_BOUNDS + i].size = 0;
}

static void begin_range(struct goffload_watcher *w) {
  const struct goffload_checker *c = &w->checker;
  if (w->room < c->blocks) {
    w->threads = goffload_grown(w->threads, w->room * 1024ull * sizeof *w->threads, c->blocks * 1024ull * sizeof *w->threads);
    w->blocks = goffload_grown(w->blocks, w->room * sizeof *w->blocks, c->blocks * sizeof *w->blocks);
    w->room = c->blocks;
  }
  for (struct goffload_block *b = w->blocks; b < w->blocks + c->blocks && c->follows_all; b++)
    if (b->room < 3 * c->shared_stride) b->defined = goffload_grown(b->defined, 0, b->room = 3 * c->shared_stride);
  for (u32 i = 0; i < c->blocks * c->threads; i++) w->threads[i / c->threads * 1024 + i % c->threads].local_count = 0;
  w->shared_names = c->shared_names;
  forget_regions(w);
}

static void begin_block(struct goffload_watcher *w, u32 thread) {
  const struct goffload_checker *c = &w->checker;
  struct goffload_block *b = &w->blocks[thread / 1024];
  u64 *origins = (u64 *)(b->defined + c->shared_stride);
  for (const u32(*part)[2] = c->shared_parts; (*part)[1]; part++) goffload_undefine(b->defined + (*part)[0], origins + (*part)[0] / 4, (*part)[1]);
  goffload_undefine(b->defined + c->dynamic_offset, origins + c->dynamic_offset / 4, c->dynamic_size);
  b->awaited_place = NULL, memset(b->ended, 0, sizeof b->ended);
  if (w->traces) goffload_trace_event(c->block[0], c->block[1] | (u64)c->block[2] << 32, thread, GOFFLOAD_START);
}

static u32 add_local(struct goffload_watcher *w, struct goffload_thread *t, u64 size, u64 start) {
  enum { RECENT = 64 }; /* a variable of an inlined function may come again */
  u32 before = t->local_count, i = before < RECENT ? 0 : before - RECENT;
  while (i < before && t->locals[i].start != start) i++;
  if (size && i == t->local_room) t->locals = goffload_grown(t->locals, i * sizeof *t->locals, (t->local_room = 2 * i + 2) * sizeof *t->locals);
  if (size) t->locals[i] = (struct goffload_local){start, size}, t->local_count += i == before;
  u8 *defined = (u8 *)start + goffload_words(size) + GOFFLOAD_LOCAL_RED_ZONE;
  if (size && w->checker.follows_all) goffload_undefine(defined, (u64 *)(defined + goffload_words(size)), size);
  return before;
}

static void come_to_barrier(struct goffload_watcher *w, u32 thread, u32 how, const char *place) {
  struct goffload_block *b = &w->blocks[thread / 1024];
  struct goffload_thread *t = &w->threads[thread];
  t->barriers++, t->last_access = 0, t->barrier = place;
  if (!(how & GOFFLOAD_ALIGNED)) return;
  if (!b->awaited_place) b->awaited_place = place, b->awaited = how;
  else if (b->awaited != how || (b->awaited_place != place && strcmp(b->awaited_place, place) != 0)) goffload_note(w, GOFFLOAD_OTHER_BARRIER, thread, 0, place, (u64)b->awaited_place);
}

/* A thread may return before a barrier. But two that end in the same code have to have passed the same barriers on their way. */
static void end_thread(struct goffload_watcher *w, u32 thread) {
  const struct goffload_thread *t = &w->threads[thread];
  __auto_type first = &w->blocks[thread / 1024].ended[t->last_access % 16];
  if (w->traces) goffload_trace_event(0, 0, thread, GOFFLOAD_END);
  if (first->last_access != t->last_access) *first = (__typeof__(*first)){t->last_access, t->barriers, thread};
  else if (t->last_access && t->barriers > first->barriers) goffload_note(w, GOFFLOAD_SKIPPED_BARRIER, thread, 0, t->barrier, first->thread % 1024);
}

static void shuffle(struct goffload_thread *warp, u32 lanes, const u32 *sources) {
  for (u32 lane = 0; lane < 32; lane++) {
    if (!(lanes >> lane & 1)) continue;
    u32 from = sources[lane] % 32;
    if (lanes >> from & 1) warp[lane].taken = warp[from].offered;
    else warp[lane].taken.undefined = ~0u, warp[lane].taken.origin = (u64)warp[lane].shuffle | GOFFLOAD_ABSENT;
  }
}

static u64 use_heap(struct goffload_watcher *w, enum goffload_event event, u32 thread, u64 x, u64 y, const char *place) {
  if (event == GOFFLOAD_MALLOC) {
    u64 address = goffload_heap_allocate(x, y, w->checker.follows_all, place);
    if (address && x && w->traces) goffload_trace_event(x, address, thread, event);
    return address;
  }
  if (x && !goffload_heap_free(x, place)) {
    struct goffload_found *f = goffload_note(w, GOFFLOAD_BAD_FREE, thread, 0, place, 0);
    if (f) f->address = x, goffload_find_region(x, &f->region);
  }
  return forget_regions(w), 0;
}

static __attribute__((noinline)) u64 tell_other(struct goffload_watcher *w, enum goffload_event event, u32 thread, u64 x, u64 y, const char *place) {
  enum { PATIENCE = 1024 }; /* rounds */
  struct goffload_checker *c = &w->checker;
  if (event == GOFFLOAD_RANGE) return begin_range(w), 0;
  struct goffload_thread *t = &w->threads[thread];
  switch (event) {
  case GOFFLOAD_ROUND:
    if (++w->rounds % PATIENCE) return false;
    if (c->follows_all && goffload_share_device()) forget_regions(w);
    return w->has_killed; /* others may be waiting for that thread */
  case GOFFLOAD_START:
    if (t->local_count = t->barriers = t->last_access = 0, t->buffer.size = 0, c->follows_all && thread % 1024 == 0) begin_block(w, thread);
    break;
  case GOFFLOAD_END: end_thread(w, thread); break;
  case GOFFLOAD_LOCAL: return add_local(w, t, x, y);
  case GOFFLOAD_RETURN: t->local_count = (u32)x; break;
  case GOFFLOAD_BRANCH: goffload_note(w, GOFFLOAD_UNDEFINED_BRANCH, thread, 0, place, x & ~GOFFLOAD_COPIED); break;
  case GOFFLOAD_ADDRESS: goffload_note(w, GOFFLOAD_UNDEFINED_ADDRESS, thread, 0, place, x & ~GOFFLOAD_COPIED); break;
  case GOFFLOAD_BARRIER: come_to_barrier(w, thread, (u32)x, place); break;
  case GOFFLOAD_MASK: goffload_note(w, GOFFLOAD_BAD_MASK, thread, 0, place, x); break;
  case GOFFLOAD_OFFER: t->offered.undefined = c->undefined[0], t->offered.origin = c->origin, t->shuffle = place; break;
  case GOFFLOAD_TAKE: c->undefined[0] = t->taken.undefined, c->origin = t->taken.origin; break;
  case GOFFLOAD_MALLOC: case GOFFLOAD_FREE: return use_heap(w, event, thread, x, y, place);
  case GOFFLOAD_BUFFER: t->buffer = (struct goffload_local){y, x}; break;
  case GOFFLOAD_DEFINE: goffload_define(w, thread, y, x); break;
  default:
    if (event == GOFFLOAD_MEET && y) shuffle(t, (u32)x, (const u32 *)y);
    if (event == GOFFLOAD_PASS && x == 0) w->blocks[thread / 1024].awaited_place = NULL;
    if (w->traces) goffload_trace_event(x, y, thread, event);
  }
  return 0;
}

static u64 tell(struct goffload_checker *c, enum goffload_event event, u32 thread, u64 x, u64 y, const char *place) {
  struct goffload_watcher *w = (struct goffload_watcher *)c;
  return event == GOFFLOAD_ACCESS ? goffload_access(w, thread, (u32)x, y, place) : tell_other(w, event, thread, x, y, place);
}

struct goffload_watcher *goffload_new_watcher(void) {
  struct goffload_watcher *w = goffload_grown(NULL, 0, sizeof *w);
  return w->checker.tell = tell, w;
}

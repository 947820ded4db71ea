/* The scheduler of one thread block.
 *
 * A kernel is cut at every instruction where a thread may have to wait. The
 * cuts are numbered resume points. The region of a point runs a row of threads
 * from there until each reaches another point or exits, and records which in
 * next[]. The scheduler then lets go the threads whose wait is over. */

enum { WARP_SIZE = 32, EXITED = 0 /* no thread returns to point 0, the entry */ };

enum wait {
  WAIT_NONE, /* a yield, so that a thread which polls memory lets others write it */
  WAIT_BLOCK, WAIT_BLOCK_COUNT, WAIT_BLOCK_ALL, WAIT_BLOCK_ANY,
  /* These take the lanes named by a mask. */
  WAIT_WARP,
  WAIT_SHUFFLE, WAIT_ALL, WAIT_ANY, WAIT_UNIFORM, WAIT_BALLOT, WAIT_MATCH_ANY, WAIT_MATCH_ALL,
  WAIT_ACTIVE, /* takes the lanes that are at the same point */
};

/* What a thread brings to a wait, and what it takes away. */
struct exchange {
  u64 in;
  u32 out, mask;
  u8 lane; /* to shuffle from */
  pred flag;
};

struct dim { u32 x, y, z; };
struct block;

/* What instructions see of the running thread. */
struct thread {
  struct block *block;
  struct dim tid, ntid, ctaid, nctaid;
  u32 index; /* in the block */
  u8 *shared;
  u32 dynamic_shared_at;
};

typedef void region(struct block *, u32 point, u32 index, u32 x, u32 x_end, u32 y, u32 z);

struct point {
  region *run;
  enum wait wait;
};

struct block {
  struct thread first;
  struct goffload_launch *launch;
  const struct point *points;
  u32 threads;
  u64 stride; /* threads, rounded up: the length of each array below */
  struct exchange *exchange;
  u32 *next;
  u8 *ready;
  u8 *saved; /* an array for each register that lives across a wait */
  void *on_fault[5];
  enum goffload_status status;
};

/* Scratch memory holds the arrays above, and then each thread's local memory. */
#define THREAD_SIZE(saved_size, frame_size, frame_align) \
  (sizeof(struct exchange) + sizeof(u32) + sizeof(u8) + (saved_size) + (frame_size) + (frame_align) / GOFFLOAD_THREAD_GRANULE)

/* The names that a region's code uses: these for all its threads... */
#define REGION(saved_size, frame_align)                                       \
  u8 *const params = (u8 *)block->launch->params, *const saved = block->saved; \
  struct exchange *const exchange = block->exchange;                          \
  u32 *const next = block->next;                                              \
  const u64 stride = block->stride;                                           \
  u8 *const frames = __builtin_align_up(saved + (saved_size) * stride, frame_align); \
  struct thread self = block->first

/* ...and these for one. */
#define THREAD(frame_size)                             \
  self.tid = (struct dim){x, y, z}, self.index = index; \
  u8 *const frame = frames + (u64)index * (frame_size)

#define SAVED(T, offset) ((T *)(saved + (offset) * stride))[index]
#define LANE(thread) ((thread).index % WARP_SIZE)

HELPER __attribute__((noinline, noreturn)) void fault(struct block *b, enum goffload_status status, const char *cause) {
  b->status = status;
  b->launch->cause = cause;
  __builtin_longjmp(b->on_fault, 1);
}

enum shuffle { SHUFFLE_up, SHUFFLE_down, SHUFFLE_bfly, SHUFFLE_idx };

/* Chooses the lane to read. c packs the segment mask and the last lane. */
INLINE void aim_shuffle(struct exchange *e, enum shuffle mode, s32 lane, s32 b, s32 c) {
  s32 segment = c >> 8 & 31, first = lane & segment, limit = first | (c & 31 & ~segment);
  b &= 31;
  s32 from = mode == SHUFFLE_up ? lane - b : mode == SHUFFLE_down ? lane + b
           : mode == SHUFFLE_bfly ? lane ^ b : first | (b & ~segment);
  e->flag = mode == SHUFFLE_up ? from >= limit : from <= limit;
  e->lane = (u8)(e->flag ? from : lane);
}

#define FOR_EACH_LANE(lane, set) \
  for (u32 rest_##lane = (set), lane; rest_##lane && (lane = (u32)__builtin_ctz(rest_##lane), 1); rest_##lane &= rest_##lane - 1)

/* Performs a warp operation among the lanes of group. */
static void exchange_lanes(struct exchange *e, enum wait wait, u32 group) {
  u32 ballot = 0;
  FOR_EACH_LANE(lane, group) ballot |= (u32)(e[lane].in != 0) << lane;
  FOR_EACH_LANE(lane, group) {
    u32 out = group;
    switch (wait) {
    case WAIT_SHUFFLE: out = (u32)e[group >> e[lane].lane & 1 ? e[lane].lane : lane].in; break;
    case WAIT_ALL: out = ballot == group; break;
    case WAIT_ANY: out = ballot != 0; break;
    case WAIT_UNIFORM: out = ballot == group || ballot == 0; break;
    case WAIT_BALLOT: out = ballot; break;
    case WAIT_MATCH_ANY:
    case WAIT_MATCH_ALL:
      FOR_EACH_LANE(other, group) out &= ~((u32)(e[other].in != e[lane].in) << other);
      if (wait == WAIT_MATCH_ALL && !(e[lane].flag = out == group)) out = 0;
      break;
    default: break;
    }
    e[lane].out = out;
  }
}

/* Marks as ready the lanes of one warp that wait for no thread outside it and
 * whose partners have arrived or exited. Returns whether there were any. */
static pred release_warp(struct block *b, u32 base) {
  const u32 *next = b->next + base;
  struct exchange *e = b->exchange + base;
  u32 alive = 0, pending = 0, released = 0;
  for (u32 lane = 0; lane < WARP_SIZE && base + lane < b->threads; lane++) {
    if (next[lane] == EXITED) continue;
    enum wait wait = b->points[next[lane]].wait;
    alive |= 1u << lane;
    released |= (u32)(wait == WAIT_NONE) << lane;
    pending |= (u32)(wait >= WAIT_WARP) << lane;
  }
  while (pending) {
    u32 leader = (u32)__builtin_ctz(pending), mask = e[leader].mask, group = 0;
    enum wait wait = b->points[next[leader]].wait;
    FOR_EACH_LANE(lane, pending) {
      pred joins = wait == WAIT_ACTIVE ? next[lane] == next[leader]
                                       : b->points[next[lane]].wait == wait && e[lane].mask == mask;
      group |= (u32)joins << lane;
    }
    pending &= ~group;
    if (wait != WAIT_ACTIVE && group & ~mask)
      fault(b, GOFFLOAD_BAD_INSTRUCTION, "a thread ran a warp operation with a mask that leaves out its own lane");
    if (wait == WAIT_ACTIVE || group == (mask & alive)) {
      exchange_lanes(e, wait, group);
      released |= group;
    }
  }
  FOR_EACH_LANE(lane, released) b->ready[base + lane] = 1;
  return released != 0;
}

/* Marks every thread that has not exited as ready, if all are at a barrier.
 * Returns false if no thread is left. */
static pred release_block(struct block *b) {
  u32 alive = 0, votes = 0;
  for (u32 t = 0; t < b->threads; t++) {
    if (b->next[t] == EXITED) continue;
    enum wait wait = b->points[b->next[t]].wait;
    if (wait >= WAIT_WARP)
      fault(b, GOFFLOAD_DEADLOCKED, "a warp operation waits for a lane in its mask that waits somewhere else");
    alive++;
    votes += wait != WAIT_BLOCK && b->exchange[t].in;
  }
  for (u32 t = 0; t < b->threads; t++) {
    enum wait wait = b->points[b->next[t]].wait;
    b->exchange[t].out = wait == WAIT_BLOCK_ALL ? votes == alive : wait == WAIT_BLOCK_ANY ? votes != 0 : votes;
    b->ready[t] = b->next[t] != EXITED;
  }
  return alive != 0;
}

/* Runs threads [t, end) from a point, a row of the block at a time. */
static void resume(struct block *b, u32 point, u32 t, u32 end) {
  struct dim size = b->first.ntid;
  u32 x = t % size.x, y = t / size.x % size.y, z = t / size.x / size.y;
  while (t < end) {
    u32 count = size.x - x < end - t ? size.x - x : end - t;
    b->points[point].run(b, point, t, x, x + count, y, z);
    t += count, x = 0;
    if (++y == size.y) y = 0, z++;
  }
}

/* Advances every thread that can. Returns false once all have exited. */
static pred step(struct block *b) {
  u32 n = b->threads, point = b->next[0], differ = 0;
  for (u32 t = 0; t < n; t++) differ |= b->next[t] ^ point;
  if (!differ && b->points[point].wait <= WAIT_BLOCK) {
    if (point != EXITED) resume(b, point, 0, n);
    return point != EXITED;
  }

  pred released = 0;
  __builtin_memset(b->ready, 0, n);
  for (u32 base = 0; base < n; base += WARP_SIZE) released |= release_warp(b, base);
  if (!released && !release_block(b)) return 0;
  for (u32 t = 0, end; t < n; t = end) {
    for (end = t + 1; end < n && b->ready[end] == b->ready[t] && b->next[end] == b->next[t];) end++;
    if (b->ready[t]) resume(b, b->next[t], t, end);
  }
  return 1;
}

HELPER __attribute__((noinline)) int run_block(struct goffload_launch *launch, const struct point *points, pred waits,
                                               u32 dynamic_shared_at, u32 x, u32 y, u32 z) {
  const u32 *size = launch->block, *grid = launch->grid;
  u32 threads = size[0] * size[1] * size[2];
  u64 stride = (threads + GOFFLOAD_THREAD_GRANULE - 1) / GOFFLOAD_THREAD_GRANULE * GOFFLOAD_THREAD_GRANULE;
  struct block b = {
      .first = {.block = &b, .ntid = {size[0], size[1], size[2]}, .ctaid = {x, y, z},
                .nctaid = {grid[0], grid[1], grid[2]}, .shared = launch->shared,
                .dynamic_shared_at = dynamic_shared_at},
      .launch = launch, .points = points, .threads = threads, .stride = stride,
      .exchange = (struct exchange *)launch->scratch,
  };
  b.next = (u32 *)(b.exchange + stride);
  b.ready = (u8 *)(b.next + stride);
  b.saved = b.ready + stride;
  if (__builtin_setjmp(b.on_fault)) return (int)*(volatile enum goffload_status *)&b.status;
  resume(&b, 0, 0, threads);
  while (waits && step(&b)) continue;
  return GOFFLOAD_DONE;
}

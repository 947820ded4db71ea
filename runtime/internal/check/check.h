/* What checked kernels call. They run on stacks of their own, where Go cannot. */
#include <stdbool.h>

#include "../../../bundler/cpuimage/abi.h"

typedef unsigned char u8;
typedef goffload_u32 u32;
typedef goffload_u64 u64;

enum goffload_space { GOFFLOAD_NOWHERE, GOFFLOAD_OF_HOST, GOFFLOAD_OF_HEAP, GOFFLOAD_OF_BLOCK, GOFFLOAD_OF_THREAD };

/* Memory that kernels may use. */
struct goffload_region {
  u64 low, high; /* with its red zones */
  u64 start, size;
  u8 *defined; /* a bit for each that has been written, or null if that is not known */
  u64 *origins; /* in shared and local memory, for each word */
  const char *made, *freed; /* the places, in a kernel */
  u32 space, part;          /* part counts shared variables */
  bool is_freed;
};

void goffload_add_region(struct goffload_region *);
void goffload_remove_region(struct goffload_region *);
/* Copies the one whose red zones hold an address. */
bool goffload_find_region(u64 address, struct goffload_region *);
u64 goffload_heap_allocate(u64 size, u64 alignment, bool tracks, const char *place);
bool goffload_heap_free(u64 address, const char *place);

enum goffload_mistake {
  GOFFLOAD_BAD_ACCESS,
  GOFFLOAD_MISALIGNED,
  GOFFLOAD_BAD_FREE,
  GOFFLOAD_UNDEFINED_BRANCH,
  GOFFLOAD_UNDEFINED_ADDRESS,
  GOFFLOAD_UNDEFINED_RESULT,
  GOFFLOAD_OTHER_BARRIER,
  GOFFLOAD_SKIPPED_BARRIER,
  GOFFLOAD_BAD_MASK,
};

/* The first time that an instruction has made one. */
struct goffload_found {
  u32 mistake, how;
  const char *place;
  u64 other; /* an origin, the place of another barrier, or a mask */
  u64 address, count;
  u32 block[3], thread;
  struct goffload_region region;
};

enum { GOFFLOAD_MOST_FOUND = 128 };

struct goffload_local {
  u64 start, size;
};

struct goffload_thread {
  struct goffload_local *locals, buffer;
  u32 local_count, local_room;
  u32 barriers, last_access; /* the ordinal of that since the last of those */
  const char *barrier, *shuffle;
  struct { u64 undefined, origin; } offered, taken;
};

struct goffload_block {
  u8 *defined; /* of its shared memory, and then the origins */
  u64 room;
  u32 awaited; /* the ordinal of the barrier that its threads are at */
  const char *awaited_place;
  struct { u32 last_access, barriers, thread; } ended[16];
};

struct goffload_watcher {
  struct goffload_checker checker;
  bool traces, tracks; /* for races, and undefined memory */
  bool reaches_host;
  u64 params, params_size;
  u64 spare[2][2]; /* the starts and sizes of memory that the host has set aside, where a stray access does no harm */
  const char *shared_names;

  bool has_killed; /* a thread, at a bad address */
  u32 found_count;
  struct goffload_found found[GOFFLOAD_MOST_FOUND];

  u32 room, rounds;
  struct goffload_thread *threads;
  struct goffload_block *blocks;
  struct goffload_region regions[GOFFLOAD_BOUNDS];
};

struct goffload_watcher *goffload_new_watcher(void);
struct goffload_found *goffload_note(struct goffload_watcher *, enum goffload_mistake, u32 thread, u32 how, const char *place, u64 other);
bool goffload_access(struct goffload_watcher *, u32 thread, u32 how, u64 address, const char *place);
void goffload_define(struct goffload_watcher *, u32 thread, u64 address, u64 size);
void goffload_undefine(u8 *defined, u64 *origins, u64 size);
void *goffload_grown(void *memory, u64 size, u64 new_size);

static inline u64 goffload_words(u64 size) { return (size + 7) & ~7ull; }

/* One kernel at a time runs with all checks, and writes a trace that Go reads. */
struct goffload_traced {
  u64 x, y;
  u32 thread, how;
};

enum { GOFFLOAD_TRACE_LENGTH = 1 << 13 };

struct goffload_trace {
  u64 launch, length;
  struct goffload_traced events[GOFFLOAD_TRACE_LENGTH];
};

extern struct goffload_trace *goffload_trace;
void goffload_start_tracing(void);
void goffload_hand_over(void);
/* These are for Go's reader. */
struct goffload_trace *goffload_await_trace(void);
void goffload_return_trace(void);
/* The holder may use the detector, which has by then read all that was handed over. */
void goffload_take_device(void);
void goffload_await_reader(void);
void goffload_leave_device(void);
/* Lets another kernel run, which this one may be waiting for. It returns whether one has. */
bool goffload_share_device(void);

static inline void goffload_trace_event(u64 x, u64 y, u32 thread, u32 how) {
  struct goffload_trace *t = goffload_trace;
  t->events[t->length] = (struct goffload_traced){x, y, thread, how};
  if (++t->length == GOFFLOAD_TRACE_LENGTH) goffload_hand_over();
}

/* A fault of the host's in the device's memory. */
struct goffload_trespass {
  u64 address, writes, depth;
  void *callers[32];
};

void goffload_guard_range(u64 start, u64 size);
bool goffload_is_trespass(void *address, void *context);
struct goffload_trespass *goffload_await_trespass(void);
void goffload_forgive(void);
/* Returns the file of an address in code, and makes that an address in the file. */
const char *goffload_file_of(u64 *address);

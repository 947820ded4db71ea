/* What generated code and the scheduler share. The emitter knows the offsets of the
 * fields that code uses, and puts assertions of them, and the IR's enumerations, around this file. */
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef __UINT8_TYPE__ u8;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef __INT32_TYPE__ s32;

enum { BARRIERS = 16 };

/* Threads that run together: one, or those in the lanes of a vector. A group that can wait has a stack of its own.
 * To wait, it says what for, saves its first three fields and takes up those of the next. */
struct group {
  _Alignas(64) void *sp;
  void *pc, *fp;
  struct group *next;
  struct block *block;
  u32 lanes, living, active, wait;
  u32 thread[3], index;
  u32 rank, number, count, votes, turns;
  u32 all_lanes;
  u32 *exchange;
  u8 *stack_limit;

  struct group *sibling; /* in its warp */
  u8 *stack_top;
  u8 *saved_stack; /* of a group that was split off, while another has the stack */
  u32 shift;       /* its first lane in the warp */
  u32 spun, spins; /* the lanes of its last polls, and how many of those in a row they made */
};

struct __attribute__((aligned(64))) warp {
  u32 value[WARP_SIZE], members[WARP_SIZE], from[WARP_SIZE], result[WARP_SIZE];
  u8 tile[TILE_SIZE];
  struct group *first;
  u32 living;
  u32 barrier; /* at which it is counted, plus one */
  u32 held;    /* the steps in a row in which some lanes have waited for others to catch up */
  bool is_split;
};

struct __attribute__((aligned(64))) block {
  u32 size[3], at[3], grid[3], start;
  u32 worker, level, workers, dynamic_offset, dynamic_size, shared_size;
  u32 at_block, at_yield, at_exit, at_other;
  u8 *shared;
  const u8 *params, *params_end;
  void *workspace;
  u8 *stacks, *stacks_end;
  const u32 *cluster;
  struct goffload_checker *checker;
  const char **line;

  struct job *job;
  struct group *groups, *ready; /* the list of those ends at the scheduler */
  struct warp *warps;
  bool is_running;
  bool has_waited; /* so its warps and barriers may hold something */
  bool is_whole; /* every living thread is on the list */
  u32 meetings;  /* how often it has reached its cluster's barrier */
  struct { u32 warps, count; } barriers[BARRIERS + 1]; /* the last is that one */
};

struct version {
  void (*run)(struct group *); /* null if a quick image leaves it out */
  u32 level, lanes, needs, waits, yields, polls, flushes;
  u64 stack_size;
  u64 stack_reserve; /* what has to be left when a function is called, if it can recurse */
};

struct kernel {
  struct goffload_kernel exported;
  const struct version *versions; /* the last asks nothing */
  const u32 (*shared_parts)[2];   /* if there are red zones between them: offsets and sizes, up to one with no size */
  const char *shared_names;
  u32 dynamic_offset;
};

/* One call of run_range. */
struct job {
  struct group scheduler;
  const struct kernel *kernel;
  const struct version *version;
  struct goffload_launch *launch;
  struct goffload_range *range;
  struct block *blocks;
  u32 batch, groups, warps; /* blocks that run at once, and what each has */
  u32 at[3];               /* the next block, or cluster */
  u32 cluster, rank;       /* the blocks in one, and the next of those */
  struct { u32 block[3], thread, code; } failed; /* the last call of the runtime API that has */
  void *on_fault[5];
  enum goffload_status status;
};

#define EACH_LANE(lane, set) \
  for (u32 rest_##lane = (set), lane; rest_##lane && (lane = (u32)__builtin_ctz(rest_##lane), 1); rest_##lane &= rest_##lane - 1)
#define EACH_GROUP(g, warp) for (struct group *g = (warp)->first; g; g = g->sibling)
#define EACH_WARP(w, block) for (struct warp *w = (block)->warps; w < (block)->warps + (block)->job->warps; w++)

__attribute__((noreturn)) void goffload_fault(const struct group *g, enum goffload_status status, const char *cause) {
  struct job *job = g->block->job;
  job->status = status, job->launch->cause = cause;
  __builtin_longjmp(job->on_fault, 1);
}

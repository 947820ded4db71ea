/* The interface between a CUDA CPU image and the runtime that runs it.
 *
 * An image is a shared object. It schedules the threads of a block by itself,
 * so the runtime needs only what is here. Built objects depend on this layout,
 * so a structure only grows. Version 2 has all of version 1, and what is marked. */
#ifndef GOFFLOAD_CPU_IMAGE_ABI_H
#define GOFFLOAD_CPU_IMAGE_ABI_H

typedef __UINT32_TYPE__ goffload_u32;
typedef __UINT64_TYPE__ goffload_u64;

/* The runtime sizes scratch memory for a multiple of this many threads, and
 * aligns it and shared memory to a page. */
#define GOFFLOAD_THREAD_GRANULE 64

enum goffload_status {
  GOFFLOAD_DONE,
  GOFFLOAD_TRAPPED,
  GOFFLOAD_ASSERTION_FAILED,
  GOFFLOAD_DEADLOCKED,
  GOFFLOAD_BAD_INSTRUCTION,
  GOFFLOAD_STACK_OVERFLOW,
  GOFFLOAD_OFF_SURFACE, /* version 2 */
};

/* What one worker needs to run blocks of a grid. */
struct goffload_launch {
  goffload_u32 grid[3], block[3];
  goffload_u32 dynamic_shared;
  goffload_u32 worker, workers;
  goffload_u32 has_v3; /* 1 if the processor has AVX2, FMA, BMI and BMI2, and else 0 */
  const unsigned char *params;
  unsigned char *shared;  /* the kernel's shared_size, then dynamic_shared */
  unsigned char *scratch; /* the kernel's thread_size for each thread */
  goffload_u64 shared_size, scratch_size; /* of those two, which may be more than the kernel needs */
  void *grid_workspace;   /* zeroed memory for all blocks of a cooperative launch, or null */
  const int *abandoned;   /* set once another block has failed, so that none waits for it */
  const char *cause;      /* set with any status but GOFFLOAD_DONE */
};

struct goffload_param {
  goffload_u32 offset, size;
};

/* Version 2: a launch, a copy or a fill that device code has asked for. It is from malloc, and its parameters follow it. */
struct goffload_child {
  struct goffload_child *earlier;
  const char *kernel; /* or null, and then the parameters are memcpy's or memset's, each of 64 bits */
  goffload_u32 grid[3], block[3], shared, params_size;
  goffload_u32 is_tail, is_fill, unused[2];
};

/* Version 2: what an image that was lowered with --check tells the runtime. */
enum goffload_event {
  GOFFLOAD_RANGE,   /* its blocks are about to run */
  GOFFLOAD_ROUND,   /* the scheduler runs. It returns whether to end the kernel. */
  GOFFLOAD_START,   /* of a thread */
  GOFFLOAD_END,     /* of a thread */
  GOFFLOAD_ACCESS,  /* (how, address): returns whether the thread is to end */
  GOFFLOAD_LOCAL,   /* (size, address) of a variable: returns how many the thread had before */
  GOFFLOAD_RETURN,  /* (how many it keeps) */
  GOFFLOAD_BRANCH,  /* (origin) of an undefined value that decides one */
  GOFFLOAD_ADDRESS, /* likewise */
  GOFFLOAD_FENCE,   /* (how) */
  GOFFLOAD_BARRIER, /* (how): a thread has come to that of its whole block */
  GOFFLOAD_ARRIVE,  /* (barrier): a warp has. That of a cluster is number 16. */
  GOFFLOAD_PASS,    /* (barrier, warps): those go on. For the whole block they are zero. */
  GOFFLOAD_MASK,    /* (members) of a warp operation, which leave the thread out */
  GOFFLOAD_OFFER,   /* the undefined bits of what it is about to shuffle */
  GOFFLOAD_MEET,    /* (lanes | members << 32, the array of a shuffle's sources or null): a warp operation */
  GOFFLOAD_TAKE,    /* those of what it has got */
  GOFFLOAD_MALLOC,  /* (size, alignment): returns the memory */
  GOFFLOAD_FREE,    /* (address) */
  GOFFLOAD_BUFFER,  /* (size, address) of a launch's parameters */
  GOFFLOAD_DEFINE,  /* (size, address): a function of the C library may have written there */
};

/* How memory is accessed. The lowest three bits have the logarithm of the size, and the next three that of the alignment. */
enum {
  GOFFLOAD_READS = 1 << 6,
  GOFFLOAD_WRITES = 1 << 7,
  GOFFLOAD_IN_SHARED = 1 << 8, /* so that its bounds are offsets */
  GOFFLOAD_SCOPE = 1 << 9,     /* times 0 for a weak access, 1 for a block's, 2 for a cluster's, 3 for any wider */
  GOFFLOAD_ACQUIRES = 1 << 11,
  GOFFLOAD_RELEASES = 1 << 12,
  GOFFLOAD_EXCHANGES = 1 << 13, /* an atomic that computes nothing; or else a volatile access */
  GOFFLOAD_ALIGNED = 1 << 14,   /* a barrier that all threads have to reach by one instruction */
  GOFFLOAD_ORDINAL = 1 << 15,   /* times a number that tells instructions apart */
};

enum { GOFFLOAD_BOUNDS = 256, GOFFLOAD_LOCAL_RED_ZONE = 256, GOFFLOAD_VARIABLE_RED_ZONE = 4096 };

/* An undefined value's origin is the place that read it, with these bits. */
#define GOFFLOAD_COPIED (1ull << 63) /* nothing has computed with it */
#define GOFFLOAD_ABSENT (1ull << 62) /* it was shuffled from a lane that took no part */
#define GOFFLOAD_NEVER_SET 1         /* in place of the place, for a register */

/* Each worker has one. A place is lines of "file:line", the innermost first. A '~' says that one is only near. */
struct goffload_checker {
  /* Memory that needs no event, by an access's ordinal; and then the same for shared memory. */
  struct { goffload_u64 start, size; } bounds[2 * GOFFLOAD_BOUNDS];
  /* What is stored, or has been loaded: its undefined bits, and its origin if it has any. */
  goffload_u64 value[2], undefined[2], origin;
  const char *caller; /* the place of the last call into C */
  /* A thread is its index, plus 1024 times that of its block among those that run at once. */
  goffload_u64 (*tell)(struct goffload_checker *, enum goffload_event, goffload_u32 thread, goffload_u64, goffload_u64, const char *place);
  goffload_u32 follows_all; /* the image was lowered with --check=all, and its scheduler is to tell of barriers and warps */

  /* The image sets the rest. */
  const goffload_u32 *block; /* the coordinates of the thread's */
  goffload_u32 blocks, cluster, threads, dynamic_offset, dynamic_size;
  goffload_u64 shared, shared_stride, stacks, stacks_end, workspace;
  const goffload_u32 (*shared_parts)[2]; /* offsets and sizes, up to one with no size */
  const char *shared_names;              /* with spaces between */
};

/* Version 2: some consecutive blocks of a grid, counted along x first, and those of a cluster together. */
struct goffload_range {
  goffload_u32 size;  /* of this structure, so that an image can tell what the runtime knows */
  goffload_u32 level; /* of x86-64 that the processor has: 1, 3 or 4 */
  goffload_u64 first, count;
  /* The image keeps these up to date, for the report of a fault. */
  const goffload_u32 *block;
  const char *line; /* of the last access to global memory, or null */

  goffload_u32 cluster[3], has_clusters; /* without them, the sizes are ones */
  goffload_u32 share;  /* a worker's blocks, if the device holds the whole grid, so that any may wait for another; or zero */
  goffload_u32 device; /* its ordinal */
  struct goffload_child **last_child;
  struct goffload_checker *checker; /* for an image that was lowered with --check */
};

/* Exported as "goffload.kernel.NAME". */
struct goffload_kernel {
  /* Runs one block and returns its status. Null if the kernel is refused, and in version 2. */
  int (*run)(struct goffload_launch *, goffload_u32 x, goffload_u32 y, goffload_u32 z);
  const char *refusal; /* why the kernel cannot run here, or null */
  const struct goffload_param *params;
  goffload_u32 param_count, params_size;
  goffload_u32 shared_size;   /* where dynamic shared memory begins */
  goffload_u32 static_shared; /* the part of that which the kernel uses */
  goffload_u32 local_size, thread_size;
  goffload_u32 max_threads;       /* from __launch_bounds__, or zero */
  goffload_u32 required_block[3]; /* or zeros */

  /* Version 2, in place of run, shared_size and thread_size. Null if the kernel is refused. */
  int (*run_range)(const struct goffload_kernel *, struct goffload_launch *, struct goffload_range *);
  /* Sets the launch's shared_size and scratch_size to what it needs, and returns how many blocks it would like in a range.
   * That is zero if the image was made with --quick and has no code for such a launch. */
  goffload_u32 (*measure)(const struct goffload_kernel *, struct goffload_launch *, const struct goffload_range *);
  goffload_u32 required_cluster[3]; /* or zeros */
  goffload_u32 needs_cluster;
};

/* Version 2: how to read a texture. Floats are passed as their bits. */
enum {
  GOFFLOAD_DIMENSIONS = 3, /* the bits that hold their number */
  GOFFLOAD_CUBE = 4,
  GOFFLOAD_WHOLE_COORDINATES = 8,
  GOFFLOAD_SECOND_PAIR = 16, /* of the four results */
  GOFFLOAD_GATHER = 32,
  GOFFLOAD_GATHERED_CHANNEL = 64, /* times its number */
};

/* Version 2: the handle of a texture or a surface is the address of this. */
struct goffload_texture {
  goffload_u64 (*fetch)(const struct goffload_texture *, goffload_u32 how, goffload_u32 x, goffload_u32 y, goffload_u32 z,
                        goffload_u32 layer, goffload_u32 level);
  /* Returns the level for a gradient. */
  goffload_u32 (*slope)(const struct goffload_texture *, goffload_u32 x, goffload_u32 y, goffload_u32 z);
  /* Returns the address of some bytes of a surface, or null if they are outside. x counts bytes, and z may count layers. */
  void *(*locate)(const struct goffload_texture *, goffload_u32 size, goffload_u32 clamps, int x, int y, int z);
  /* Returns the size along an axis, or for a fourth the number of levels. */
  goffload_u32 (*measure)(const struct goffload_texture *, goffload_u32 axis);
};

/* Exported as "goffload.variable.NAME". */
struct goffload_variable {
  void *address;
  goffload_u64 size;
};

/* Version 2: exported as "goffload.module". A module may be one image, or else
 * one with its variables, and another for each kernel that is wanted. */
struct goffload_module {
  goffload_u64 size; /* of this structure */
  /* What has an address. The runtime copies this from the image with the variables to that of a kernel. */
  void *const *symbols;
  const char *kernels_apart; /* their names, with spaces between, if this image has only the variables */
};

#endif

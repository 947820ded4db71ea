#include <stdbool.h>

#include "../../../bundler/cpuimage/abi.h"

enum { GOFFLOAD_NO_MEMORY = -1, GOFFLOAD_BAD_ADDRESS = -2, GOFFLOAD_NO_CODE = -3 };

struct goffload_outcome {
  int status; /* an enum goffload_status, or one of those */
  goffload_u32 block[3];
  const char *cause;
  goffload_u64 address; /* if it is bad */
  const char *line;     /* of that access, if the image knows */
  struct goffload_child *children; /* the last of them */
};

struct goffload_request {
  goffload_u32 grid[3], block[3], cluster[3], dynamic_shared, workers, level, device;
  const __UINTPTR_TYPE__ *checkers; /* the address of each worker's, or null */
  const __UINTPTR_TYPE__ *faster;   /* if not null, it may come to hold another image's kernel, which then takes the remaining blocks */
  bool has_ranges;  /* the kernel is of version 2 */
  bool cooperative;
  bool resident; /* the device holds all its blocks, so they may wait for one another */
};

/* The level of x86-64 that the processor has: 1, 3 or 4. */
goffload_u32 goffload_level(void);

/* Runs every block of a grid on up to request.workers threads, this one included if its stack has room.
 * The outcome is that of the first block to fail. */
struct goffload_outcome goffload_run_grid(const struct goffload_kernel *kernel, struct goffload_request request, const unsigned char *params);

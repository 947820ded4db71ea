#include <stdbool.h>

#include "../../../bundler/cpuimage/abi.h"

enum { GOFFLOAD_MAX_LEVELS = 18 };

struct goffload_texels {
  unsigned char *first;
  goffload_u64 pitch;
  goffload_u32 size[3]; /* none is zero; the last counts slices, layers or faces */
};

enum goffload_channel { GOFFLOAD_UNSIGNED, GOFFLOAD_SIGNED, GOFFLOAD_FLOAT };

/* A texture or a surface. Kernels have its address for a handle. */
struct goffload_sampler {
  struct goffload_texture functions;
  goffload_u32 channel, channel_size, channels;
  goffload_u32 modes[3]; /* as in CUaddress_mode */
  bool is_buffer;        /* it reads as zero beyond its ends */
  bool normalizes_values, normalized_coordinates, interpolates, blends_levels, is_srgb;
  float bias, least_level, greatest_level;
  goffload_u32 border[4];
  goffload_u32 level_count;
  struct goffload_texels levels[GOFFLOAD_MAX_LEVELS];
};

void goffload_start_sampler(struct goffload_sampler *);

/* goffload checks this file, expands its include, and defines blur_cl[]. */
#include "blur.h"

constant int weights[] = WEIGHTS;

kernel void blur(global const uchar *in, global uchar *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; dy++)
    for (int dx = -RADIUS; dx <= RADIUS; dx++)
      sum += weights[dy + RADIUS] * weights[dx + RADIUS] * in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  out[y * width + x] = (sum + 128) / 256;
}

/* Kernels call these to read textures and to reach surfaces. They follow the programming guide's appendix on texture fetching. */
#include "sampler.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef goffload_u32 u32;
typedef struct goffload_sampler sampler;
typedef struct goffload_texels texels;

typedef union {
  u32 bits[4];
  float value[4];
} color;

enum { WRAP, CLAMP, MIRROR, BORDER, OUTSIDE = -1 };

static float as_float(u32 bits) { return (color){.bits = {bits}}.value[0]; }
static u32 as_bits(float value) { return (color){.value = {value}}.bits[0]; }
static int64_t clamp(int64_t i, int64_t last) { return i < 0 ? 0 : i > last ? last : i; }

static u32 from_half(u32 half) {
  u32 sign = (half & 0x8000) << 16, rest = half & 0x7fff;
  if (rest < 0x400) return sign | as_bits((float)rest * 0x1p-24f);
  return sign | ((rest << 13) + (rest < 0x7c00 ? 112 << 23 : 224 << 23));
}

static u32 read_channel(const sampler *s, const unsigned char *at, u32 index) {
  u32 bits = 0, unused = 32 - 8 * s->channel_size;
  if (s->channel_size == 4) return memcpy(&bits, at, 4), bits;
  bits = s->channel_size == 1 ? at[0] : at[0] | (u32)at[1] << 8;
  if (s->channel == GOFFLOAD_FLOAT) return from_half(bits);
  if (s->channel == GOFFLOAD_SIGNED) bits = (u32)((int32_t)(bits << unused) >> unused);
  if (!s->normalizes_values) return bits;
  float x = (float)(int32_t)bits / (float)(~0u >> (unused + (s->channel == GOFFLOAD_SIGNED)));
  if (s->is_srgb && index < 3) x = x <= 0.04045f ? x / 12.92f : powf((x + 0.055f) / 1.055f, 2.4f);
  return as_bits(x < -1 ? -1 : x);
}

static unsigned char *address_of(const texels *t, int64_t offset, int64_t y, int64_t z) {
  return t->first + (uint64_t)(z * t->size[1] + y) * t->pitch + offset;
}

static color read_texel(const sampler *s, const texels *t, int64_t x, int64_t y, int64_t z) {
  color c = {0};
  if ((x | y | z) < 0) return memcpy(&c, s->border, sizeof c), c;
  const unsigned char *at = address_of(t, x * s->channels * s->channel_size, y, z);
  for (u32 i = 0; i < s->channels; i++) c.bits[i] = read_channel(s, at + i * s->channel_size, i);
  return c;
}

static int64_t apply_mode(u32 mode, int64_t i, int64_t size) {
  if (i >= 0 && i < size) return i;
  if (mode == CLAMP) return clamp(i, size - 1);
  if (mode == BORDER) return OUTSIDE;
  int64_t period = mode == WRAP ? size : 2 * size;
  i = (i % period + period) % period;
  return i < size ? i : period - 1 - i;
}

static int64_t round_down(double x) {
  int64_t i = x != x ? 0 : x < -0x1p60 ? -(1ll << 60) : x > 0x1p60 ? 1ll << 60 : (int64_t)x;
  return i - ((double)i > x && x >= -0x1p60);
}

/* The two texels on either side of a coordinate, and the weight of the second, which has eight bits. */
struct neighbours {
  int64_t at[2];
  float weight;
};

struct point {
  u32 dimensions, layer;
  bool is_whole, is_on_cube;
  u32 coordinates[3];
};

static struct neighbours neighbours_of(const sampler *s, const struct point *p, u32 axis, u32 size, bool interpolates) {
  u32 mode = s->is_buffer ? BORDER : p->is_on_cube && interpolates ? CLAMP : s->modes[axis];
  if (p->is_whole) return (struct neighbours){{apply_mode(mode, (int32_t)p->coordinates[axis], size)}, 0};
  double x = as_float(p->coordinates[axis]);
  if (s->normalized_coordinates || p->is_on_cube) x *= size;
  if (!interpolates) return (struct neighbours){{apply_mode(p->is_on_cube ? CLAMP : mode, round_down(x), size)}, 0};
  int64_t fixed = round_down((x - 0.5) * 256 + 0.5);
  return (struct neighbours){{apply_mode(mode, fixed >> 8, size), apply_mode(mode, (fixed >> 8) + 1, size)}, (float)(fixed & 255) / 256};
}

static void find_neighbours(const sampler *s, const texels *t, const struct point *p, bool interpolates, struct neighbours *n) {
  n[1] = (struct neighbours){0}, n[2] = (struct neighbours){{clamp(p->layer, t->size[2] - 1)}, 0};
  for (u32 axis = 0; axis < p->dimensions; axis++) n[axis] = neighbours_of(s, p, axis, t->size[axis], interpolates);
}

static void add(color *sum, color c, float weight) {
  for (int i = 0; i < 4; i++) sum->value[i] += weight * c.value[i];
}

static color sample(const sampler *s, const texels *t, const struct point *p) {
  struct neighbours n[3];
  find_neighbours(s, t, p, s->interpolates, n);
  if (!s->interpolates || p->is_whole) return read_texel(s, t, n[0].at[0], n[1].at[0], n[2].at[0]);
  color sum = {0};
  for (u32 corner = 0; corner < 1u << p->dimensions; corner++) {
    float weight = 1;
    for (u32 axis = 0; axis < 3; axis++) weight *= corner >> axis & 1 ? n[axis].weight : 1 - n[axis].weight;
    if (weight != 0) add(&sum, read_texel(s, t, n[0].at[corner & 1], n[1].at[corner >> 1 & 1], n[2].at[corner >> 2]), weight);
  }
  return sum;
}

static color gather(const sampler *s, const struct point *p, u32 channel) {
  struct neighbours n[3];
  find_neighbours(s, s->levels, p, true, n);
  color c;
  for (u32 i = 0; i < 4; i++) c.bits[i] = read_texel(s, s->levels, n[0].at[i == 1 || i == 2], n[1].at[i < 2], n[2].at[0]).bits[channel];
  return c;
}

static color sample_levels(const sampler *s, const struct point *p, float level) {
  if (s->level_count == 1) return sample(s, s->levels, p);
  level = fminf(fmaxf(level + s->bias, s->least_level), s->greatest_level);
  int64_t fixed = clamp(round_down(level * 256.0 + 0.5), (s->level_count - 1) * 256);
  if (!s->blends_levels || fixed % 256 == 0) return sample(s, &s->levels[(fixed + 127) / 256], p);
  color sum = {0};
  add(&sum, sample(s, &s->levels[fixed / 256], p), 1 - (float)(fixed % 256) / 256);
  add(&sum, sample(s, &s->levels[fixed / 256 + 1], p), (float)(fixed % 256) / 256);
  return sum;
}

/* Turns a direction into a point on the face that it meets. */
static void choose_face(struct point *p) {
  float x = as_float(p->coordinates[0]), y = as_float(p->coordinates[1]), z = as_float(p->coordinates[2]), major, s, t;
  u32 face;
  if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y)) face = 4, major = z, s = z < 0 ? -x : x, t = -y;
  else if (fabsf(y) >= fabsf(x)) face = 2, major = y, s = x, t = y < 0 ? -z : z;
  else face = 0, major = x, s = x < 0 ? z : -z, t = -y;
  p->coordinates[0] = as_bits((s / fabsf(major) + 1) / 2), p->coordinates[1] = as_bits((t / fabsf(major) + 1) / 2);
  p->dimensions = 2, p->layer = 6 * p->layer + face + (major < 0);
}

__attribute__((flatten)) static goffload_u64 fetch(const struct goffload_texture *texture, u32 how, u32 x, u32 y, u32 z, u32 layer, u32 level) {
  const sampler *s = (const sampler *)texture;
  struct point p = {how & GOFFLOAD_DIMENSIONS, layer, how & GOFFLOAD_WHOLE_COORDINATES, how & GOFFLOAD_CUBE, {x, y, z}};
  if (p.is_on_cube) choose_face(&p);
  color c = how & GOFFLOAD_GATHER ? gather(s, &p, how / GOFFLOAD_GATHERED_CHANNEL) : sample_levels(s, &p, as_float(level));
  const u32 *pair = c.bits + (how & GOFFLOAD_SECOND_PAIR ? 2 : 0);
  return pair[0] | (goffload_u64)pair[1] << 32;
}

/* Most reads are of one texel of words, within a flat texture. */
static goffload_u64 fetch_nearest(const struct goffload_texture *texture, u32 how, u32 x, u32 y, u32 z, u32 layer, u32 level) {
  const sampler *s = (const sampler *)texture;
  const texels *t = s->levels;
  float column = as_float(x), row = as_float(y);
  bool is_flat = (how | GOFFLOAD_SECOND_PAIR) == (2 | GOFFLOAD_SECOND_PAIR) && !s->normalized_coordinates && column >= 0 && row >= 0;
  bool is_listed = (how | GOFFLOAD_SECOND_PAIR) == (1 | GOFFLOAD_WHOLE_COORDINATES | GOFFLOAD_SECOND_PAIR);
  if (layer || !(is_listed ? x < t->size[0] : is_flat && column < (float)t->size[0] && row < (float)t->size[1]))
    return fetch(texture, how, x, y, z, layer, level);
  u32 first = how & GOFFLOAD_SECOND_PAIR ? 2 : 0;
  const u32 *words = (const u32 *)address_of(t, 0, is_listed ? 0 : (int64_t)row, 0) + (is_listed ? x : (uint64_t)column) * s->channels;
  return (first < s->channels ? words[first] : 0) | (goffload_u64)(first + 1 < s->channels ? words[first + 1] : 0) << 32;
}

static u32 slope(const struct goffload_texture *texture, u32 x, u32 y, u32 z) {
  const sampler *s = (const sampler *)texture;
  float change[3] = {as_float(x), as_float(y), as_float(z)};
  for (int i = 0; s->normalized_coordinates && i < 3; i++) change[i] *= (float)s->levels->size[i];
  return as_bits(log2f(change[0] * change[0] + change[1] * change[1] + change[2] * change[2]) / 2);
}

static void *locate(const struct goffload_texture *texture, u32 size, u32 clamps, int x, int y, int z) {
  const sampler *s = (const sampler *)texture;
  const texels *t = s->levels;
  int64_t last = (int64_t)t->size[0] * s->channels * s->channel_size - size;
  int64_t at[3] = {clamp(x, last), clamp(y, t->size[1] - 1), clamp(z, t->size[2] - 1)};
  return last >= 0 && (clamps || (at[0] == x && at[1] == y && at[2] == z)) ? address_of(t, at[0], at[1], at[2]) : NULL;
}

static u32 measure(const struct goffload_texture *texture, u32 axis) {
  const sampler *s = (const sampler *)texture;
  return axis < 3 ? s->levels->size[axis] : s->level_count;
}

void goffload_start_sampler(sampler *s) {
  bool is_plain = s->channel_size == 4 && s->level_count == 1 && !s->interpolates;
  s->functions = (struct goffload_texture){is_plain ? fetch_nearest : fetch, slope, locate, measure};
}

/* Operations on numbers that are too rare to be worth vectors, or that not every processor has. */

static u64 bits_of(double x) { return (union { double f; u64 u; }){.f = x}.u; }
static double from_bits(u64 bits) { return (union { u64 u; double f; }){.u = bits}.f; }

/* The bits of a finite |x| in a format with this much fraction and bias, rounded as asked. They may be past its range. */
static u32 magnitude(double x, s32 fraction, s32 bias, bool nearest, bool away) {
  s32 exponent = (s32)(bits_of(x) >> 52 & 0x7ff) - 1023;
  if (exponent < 1 - bias) exponent = 1 - bias;
  double units = __builtin_fabs(x) * from_bits((u64)(1023 + fraction - exponent) << 52), rest = units - (u32)units;
  u32 bits = ((u32)(exponent + bias - 1) << fraction) + (u32)units;
  return bits + (nearest ? rest > 0.5 || (rest == 0.5 && bits & 1) : away && rest > 0);
}

/* The bits of x in a format of 16 with this many in the fraction. */
u32 goffload_narrow(double x, s32 fraction, u32 rounding) {
  s32 bias = (1 << (14 - fraction)) - 1;
  u32 sign = bits_of(x) >> 48 & 0x8000, infinity = (u32)(2 * bias + 1) << fraction;
  if (!__builtin_isfinite(x)) return x != x ? 0x7fff : sign | infinity;
  bool nearest = rounding == NEAREST, away = rounding == (sign ? DOWNWARD : UPWARD);
  u32 bits = magnitude(x, fraction, bias, nearest, away);
  return sign | (bits < infinity ? bits : infinity - !(nearest || away));
}

/* The floats of 8 bits are only converted, to the nearest finite one. */
u32 goffload_narrow_fp8(float x, s32 fraction) {
  u32 sign = bits_of(x) >> 56 & 0x80, largest = fraction == 3 ? 0x7e : 0x7b;
  if (!__builtin_isfinite(x)) return x != x ? 0x7f : sign | largest;
  return sign | __builtin_elementwise_min(magnitude(x, fraction, (1 << (6 - fraction)) - 1, true, false), largest);
}

unsigned short goffload_to_half(float x) { return (unsigned short)goffload_narrow(x, 10, NEAREST); }

float goffload_from_half(u32 bits) {
  double size = (bits & 0x7c00) == 0x7c00 ? from_bits(0x7ffull << 52 | (u64)(bits & 0x3ff) << 42)
              : bits & 0x7c00 ? from_bits((u64)((bits & 0x7fff) + ((1023 - 15) << 10)) << 42) : (bits & 0x3ff) * 0x1p-24;
  return (float)(bits & 0x8000 ? -size : size);
}

/* The position of the nth set bit from base, upwards or for a negative n downwards. */
u32 goffload_find_nth_set(u32 mask, u32 base, s32 n) {
  if (n == 0) return base < 32 && mask >> base & 1 ? base : ~0u;
  for (s32 step = n > 0 ? 1 : -1; base < 32; base += (u32)step)
    if (mask >> base & 1 && (n -= step) == 0) return base;
  return ~0u;
}

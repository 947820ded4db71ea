package headers

// complexRows are written over the real functions, so they serve every
// provider. In a body, x and y are the parts of the first parameter. The inverse
// functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
var complexRows = []mathRow{
	{names: "creal", shape: "T: T _Complex", body: "return x;"},
	{names: "cimag", shape: "T: T _Complex", body: "return y;"},
	{names: "cabs", shape: "T: T _Complex", body: "return hypot(x, y);"},
	{names: "carg", shape: "T: T _Complex", body: "return atan2(y, x);"},
	{names: "conj", shape: unaryComplex, body: "return CMPLX(x, -y);"},
	{names: "cproj", shape: unaryComplex, body: "return INFINITE(x, y) ? CMPLX(__builtin_inf(), copysign(0, y)) : a;"},

	{names: "cexp", shape: unaryComplex, body: `
  if (y == 0) return CMPLX(exp(x), y);
  if (x == -__builtin_inf() && !__builtin_isfinite(y)) return 0;
  double half = x > 700 ? exp(x / 2) : 1, rest = x > 700 ? half : exp(x);
  return CMPLX(half * cos(y) * rest, half * sin(y) * rest);`},
	{names: "clog", shape: unaryComplex, body: `
  double large = fmax(fabs(x), fabs(y)), small = fmin(fabs(x), fabs(y)), r = hypot(x, y);
  if (r > 0.7 && r < 1.4) return CMPLX(log1p(fma(small, small, (large - 1) * (large + 1))) / 2, atan2(y, x));
  return CMPLX(large > 1e300 ? log(hypot(x / 2, y / 2)) + 0.69314718055994530942 : log(r), atan2(y, x));`},
	{names: "csqrt", shape: unaryComplex, body: `
  if (__builtin_isinf(y)) return CMPLX(__builtin_inf(), y);
  if (x == 0 && y == 0) return CMPLX(0, y);
  double scale = fmax(fabs(x), fabs(y)) > 1 ? 0.25 : 0x1p108;
  double t = sqrt((fabs(x * scale) + hypot(x * scale, y * scale)) / 2) / sqrt(scale);
  return x >= 0 ? CMPLX(t, y / t / 2) : CMPLX(fabs(y) / t / 2, copysign(t, y));`},
	{names: "cpow", shape: "T _Complex: T _Complex, T _Complex", body: `
  if (b == 0) return 1;
  if (x == 0 && y == 0 && creal(b) > 0) return 0;
  double _Complex l = clog(a);
  return cexp(__muldc3(creal(b), cimag(b), creal(l), cimag(l)));`},

	{names: "csinh", shape: unaryComplex, body: "return CMPLX(x == 0 ? x * cos(y) : sinh(x) * cos(y), y == 0 ? y : cosh(x) * sin(y));"},
	{names: "ccosh", shape: unaryComplex, body: "return CMPLX(cosh(x) * cos(y), y == 0 ? y * copysign(1, x) : sinh(x) * sin(y));"},
	{names: "ctanh", shape: unaryComplex, body: `
  if (fabs(x) > 20) return CMPLX(copysign(1, x), __builtin_isfinite(y) ? 4 * sin(y) * cos(y) * exp(-2 * fabs(x)) : 0);
  double t = tan(y), beta = 1 + t * t, s = sinh(x), divisor = 1 + beta * s * s;
  return CMPLX(beta * sqrt(1 + s * s) * s / divisor, t / divisor);`},
	{names: "csin", shape: unaryComplex, body: "return swap_parts(csinh(swap_parts(a)));"},
	{names: "ccos", shape: unaryComplex, body: "return ccosh(CMPLX(-y, x));"},
	{names: "ctan", shape: unaryComplex, body: "return swap_parts(ctanh(swap_parts(a)));"},

	{names: "casin", shape: unaryComplex, body: `
  if (INFINITE(x, y)) return CMPLX(atan2(x, fabs(y)), copysign(__builtin_inf(), y));
  double _Complex m = csqrt(CMPLX(1 - x, -y)), p = csqrt(CMPLX(1 + x, y));
  return CMPLX(atan2(x, creal(m) * creal(p) - cimag(m) * cimag(p)), asinh(creal(m) * cimag(p) - cimag(m) * creal(p)));`},
	{names: "cacos", shape: unaryComplex, body: `
  if (INFINITE(x, y)) return CMPLX(atan2(fabs(y), x), -copysign(__builtin_inf(), y));
  double _Complex m = csqrt(CMPLX(1 - x, -y)), p = csqrt(CMPLX(1 + x, y));
  return CMPLX(2 * atan2(creal(m), creal(p)), asinh(creal(p) * cimag(m) - cimag(p) * creal(m)));`},
	{names: "catanh", shape: unaryComplex, body: `
  if (fmax(fabs(x), fabs(y)) > 1e150)
    return CMPLX(INFINITE(x, y) ? copysign(0, x) : x / hypot(x, y) / hypot(x, y), copysign(1.57079632679489661923, y));
  double gap = 1 - fabs(x);
  double real = gap == 0 && fabs(y) < 1e-150 ? (0.69314718055994530942 - log(fabs(y))) / 2 : log1p(4 * fabs(x) / (gap * gap + y * y)) / 4;
  return CMPLX(copysign(real, x), atan2(2 * y, gap * (1 + fabs(x)) - y * y) / 2);`},
	{names: "cacosh", shape: unaryComplex, body: `
  double _Complex w = cacos(a);
  return CMPLX(fabs(cimag(w)), copysign(creal(w), y));`},
	{names: "casinh", shape: unaryComplex, body: "return swap_parts(casin(swap_parts(a)));"},
	{names: "catan", shape: unaryComplex, body: "return swap_parts(catanh(swap_parts(a)));"},
}

const unaryComplex = "T _Complex: T _Complex"

// supportRows are what clang's code calls. The last two multiply and divide a+bi
// and c+di; as C's annex G asks, an infinite operand counts as infinite even if
// its other part is a NaN.
var supportRows = []mathRow{
	// For AMD, clang does not know these from any other function.
	{names: "memcpy", shape: "void *: void *, const void *, unsigned long", body: "return __builtin_memcpy(a, b, c);"},
	{names: "memmove", shape: "void *: void *, const void *, unsigned long", body: "return __builtin_memmove(a, b, c);"},
	{names: "memset", shape: "void *: void *, int, unsigned long", body: "return __builtin_memset(a, b, c);"},
	{names: "__powidf2", floatName: "__powisf2", shape: "T: T, int", body: `
  double power = 1;
  for (unsigned n = b < 0 ? -(unsigned)b : (unsigned)b; n; n /= 2, a *= a) power *= n & 1 ? a : 1;
  return b < 0 ? 1 / power : power;`},
	{names: "__muldc3", floatName: "__mulsc3", shape: "T _Complex: T, T, T, T", body: `
  double x = a * c - b * d, y = a * d + b * c;
  if (x == x || y == y || !(INFINITE(a, b) || INFINITE(c, d))) return CMPLX(x, y);
  double p = DIRECTION(a, b), q = DIRECTION(b, a), r = DIRECTION(c, d), s = DIRECTION(d, c);
  return CMPLX(__builtin_inf() * (p * r - q * s), __builtin_inf() * (p * s + q * r));`},
	{names: "__divdc3", floatName: "__divsc3", shape: "T _Complex: T, T, T, T", body: `
  if (c == 0 && d == 0) return CMPLX(a / c, b / c);
  if (INFINITE(a, b) != INFINITE(c, d)) {
    double size = INFINITE(a, b) ? __builtin_inf() : 0;
    double p = DIRECTION(a, b), q = DIRECTION(b, a), r = DIRECTION(c, d), s = DIRECTION(d, c);
    return CMPLX(size * (p * r + q * s), size * (q * r - p * s));
  }
  /* Scaling by a power of two is exact, and keeps c*c + d*d in range. */
  double large = fmax(fabs(c), fabs(d)), scale = large > 0x1p500 ? 0x1p-600 : large < 0x1p-500 ? 0x1p600 : 1;
  c *= scale, d *= scale;
  double norm = c * c + d * d;
  c /= norm, d /= norm;
  return CMPLX((a * c + b * d) * scale, (b * c - a * d) * scale);`},
}

const complexMacros = `
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
static inline double _Complex swap_parts(double _Complex z) { return CMPLX(__imag__ z, __real__ z); }
#define INFINITE(x, y) (__builtin_isinf(x) || __builtin_isinf(y))
/* A part of a number, reduced to 0 or 1 if the number is infinite. */
#define DIRECTION(part, other) (INFINITE(part, other) || part != part ? __builtin_copysign(__builtin_isinf(part), part) : part)
`

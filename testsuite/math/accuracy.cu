// Each function's NVPTX code, run against the host's long double. This prints the worst errors,
// and fails for a wrong special value. docs/accuracy.md has the method, and its table is the bound.
//
// REQUIRES: cuda, libclc
// RUN: %toolkit -O2 -DBESSEL %s -o %t.libdevice && %builtin -O2 --goffload-math=libclc %s -o %t.libclc
// RUN: python3 %S/Inputs/accuracy.py %root/docs/accuracy.md %t.libdevice %t.libclc
#include "../programs/check.h"

#include <cmath>
#include <limits>

namespace {

using Exact = long double;
constexpr int kSamples = 1 << 15;
const Exact pi = acosl(-1);
bool wrong;

template <class T, class F> __global__ void evaluate(const T *x, const T *y, T *out, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = f(x[i], y[i]);
}

// Returns how many samples are special. Half of the others are spread evenly, and half over all exponents.
template <class T> int sample(T *x, T *y, double low, double high) {
  using L = std::numeric_limits<T>;
  std::vector<T> special = {L::quiet_NaN()};
  for (T v : {T(0), L::denorm_min(), L::min(), T(.5), T(1), T(2), T(3), L::max(), L::infinity()}) special.insert(special.end(), {v, -v});
  unsigned long state = 1;
  auto next = [&] { return ldexpl(state = state * 6364136223846793005 + 1442695040888963407, -64); };
  auto any = [&] { return T(ldexpl(2 * next() - 1, L::min_exponent - L::digits + next() * (2 * L::max_exponent + L::digits - 3))); };
  int n = special.size();
  for (int i = 0; i < kSamples; i++)
    if (i < n * n) x[i] = special[i % n], y[i] = special[i / n];
    else if (i % 2) x[i] = low + (high - low) * next(), y[i] = 60 * next() - 30;
    else x[i] = any(), y[i] = any();
  return n * n;
}

// A result below the floor counts as the floor, for functions that have zeros where none can be exact.
template <class T, class F, class Reference> void measure(const char *name, double low, double high, Exact floor, F f, Reference reference) {
  using L = std::numeric_limits<T>;
  Array<T> x(kSamples), y(kSamples), out(kSamples);
  int special = sample<T>(x, y, low, high);
  evaluate<T><<<kSamples / 256, 256>>>(x, y, out, f);
  FINISH();
  Exact worst = 0, beyond = ldexpl(1, L::max_exponent);
  for (int i = 0; i < kSamples; i++) {
    Exact exact = reference(x[i], y[i]), got = out[i];
    bool same = std::isnan(exact) ? std::isnan(got) : got == T(exact) && std::signbit(got) == std::signbit(exact);
    if (!same && (std::isnan(exact) || std::isnan(got) || (i < special && (exact == 0 || std::isinf(exact))))) {
      std::fprintf(stderr, "%s(%a, %a) in %zu bytes is %La, not %La\n", name, double(x[i]), double(y[i]), sizeof(T), got, exact);
      wrong = true;
      break;
    }
    if (std::isnan(exact) || (same && std::isinf(got))) continue;
    exact = fminl(fmaxl(exact, -beyond), beyond), got = fminl(fmaxl(got, -beyond), beyond);
    Exact unit = ldexpl(L::epsilon(), ilogbl(fmaxl(fabsl(exact), fmaxl(floor, L::min()))));
    worst = fmaxl(worst, fabsl(got - exact) / unit);
  }
  std::printf("%s %zu %.2Lf\n", name, sizeof(T), worst);
}

Exact sinPi(Exact x) {
  Exact r = remainderl(x, 2);
  if (fabsl(r) > 0.5) r = copysignl(1, r) - r;
  return r == 0 ? copysignl(0, x) : sinl(pi * r);
}

Exact cosPi(Exact x) { return sinPi(0.5 - fabsl(remainderl(x, 2))); }

// The least x at which a rising function reaches y, by halving the interval's exponent and then its digits.
template <class F> Exact invert(F f, Exact y) {
  Exact low = ldexpl(1, -1100), high = 64;
  for (int i = 0; i < 80; i++) {
    Exact middle = sqrtl(low * high);
    (f(middle) < y ? low : high) = middle;
  }
  return high;
}

Exact erfcInverse(Exact y) {
  if (y > 1) return -erfcInverse(2 - y);
  return !(y >= 0) ? NAN : y == 0 ? INFINITY : y == 1 ? 0 : y > 0.5 ? invert(erfl, 1 - y) : invert([](Exact x) { return -erfcl(x); }, -y);
}

Exact erfInverse(Exact y) { return y == 0 ? y : copysignl(fabsl(y) < 0.5 ? invert(erfl, fabsl(y)) : erfcInverse(1 - fabsl(y)), y); }

Exact erfcScaled(Exact x) {
  if (x < -30) return INFINITY;
  if (!(x > 50)) return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
  Exact fraction = x;
  for (int k = 20; k > 0; k--) fraction = x + k / (2 * fraction);
  return 1 / (sqrtl(pi) * fraction);
}

#define IN(T, name, low, high, floor, arguments, ...)                                                  \
  measure<T>(#name, low, high, floor, [] __device__(T x, T y) -> T { return (void)y, name arguments; }, \
             [] __host__(Exact x, Exact y) -> Exact { return (void)y, __VA_ARGS__; });
#define BOTH(...) IN(float, __VA_ARGS__) IN(double, __VA_ARGS__)
#define ONE(name, low, high) BOTH(name, low, high, 0, (x), name##l(x))
#define TWO(name, low, high) BOTH(name, low, high, 0, (x, y), name##l(x, y))
#define CUDA(name, low, high, ...) BOTH(name, low, high, 0, (x), __VA_ARGS__)

TEST(accuracy) {
  using namespace std;
  ONE(sin, -99, 99) ONE(cos, -99, 99) ONE(tan, -99, 99) ONE(asin, -1, 1) ONE(acos, -1, 1) ONE(atan, -9, 9) TWO(atan2, -30, 30)
  ONE(sinh, -30, 30) ONE(cosh, -30, 30) ONE(tanh, -9, 9) ONE(asinh, -9, 9) ONE(acosh, 1, 9) ONE(atanh, -1, 1)
  ONE(exp, -99, 99) ONE(exp2, -150, 150) ONE(exp10, -40, 40) ONE(expm1, -3, 3)
  ONE(log, 0, 4) ONE(log2, 0, 4) ONE(log10, 0, 4) ONE(log1p, -1, 3) ONE(logb, -9, 9)
  ONE(sqrt, 0, 9) ONE(cbrt, -9, 9) TWO(pow, 0, 30) TWO(hypot, -30, 30) TWO(fmod, -999, 999) TWO(remainder, -999, 999) TWO(fdim, -30, 30)
  ONE(erf, -5, 5) ONE(erfc, -5, 28) ONE(tgamma, -40, 172) BOTH(lgamma, -40, 40, 1, (x), lgammal(x))
  CUDA(rsqrt, 0, 9, 1 / sqrtl(x)) CUDA(rcbrt, -9, 9, 1 / cbrtl(x)) BOTH(rhypot, -30, 30, 0, (x, y), 1 / hypotl(x, y))
  CUDA(sinpi, -9, 9, sinPi(x)) CUDA(cospi, -9, 9, cosPi(x)) CUDA(erfcx, -9, 40, erfcScaled(x))
  CUDA(erfinv, -1, 1, erfInverse(x)) CUDA(erfcinv, 0, 2, erfcInverse(x))
  CUDA(normcdf, -38, 9, erfcl(-x / sqrtl(2)) / 2) CUDA(normcdfinv, 0, 1, x == 0.5 ? 0 : -sqrtl(2) * erfcInverse(2 * x))
#ifdef BESSEL
  BOTH(j0, -40, 40, 1, (x), j0l(x)) BOTH(j1, -40, 40, 1, (x), j1l(x)) BOTH(y0, 0, 40, 1, (x), y0l(x)) BOTH(y1, 0, 40, 1, (x), y1l(x))
#endif
  CHECK(!wrong);
}

} // namespace

// Device math against the host's long double.
//
// RUN: %builtin -O2 --goffload-math=none %s -o %t && %t
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

#include <cfloat>
#include <cmath>
#include <complex>

namespace {

constexpr int kSamples = 257;

template <class T, class F> __global__ void evaluate(const T *in, T *out, F f) { out[threadIdx.x] = f(in[threadIdx.x]); }

// The bound is in units of the larger of the result and 1, since near a zero no
// provider keeps a relative error.
template <class T, class F, class Reference>
void compare(const char *name, double low, double high, F f, Reference reference) {
  Array<T> in(kSamples), out(kSamples);
  for (int i = 0; i < kSamples; i++) in[i] = T(low + (high - low) * i / (kSamples - 1));
  evaluate<T><<<1, kSamples>>>(in, out, f);
  FINISH();
  for (int i = 0; i < kSamples; i++) {
    long double exact = reference(static_cast<long double>(in[i]));
    long double ulps = fabsl(out[i] - exact) / fmaxl(fabsl(exact), 1) / (sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON);
    if (ulps <= 16) continue;
    std::fprintf(stderr, "%s of %a in %zu bytes: %a, expected %La\n", name, double(in[i]), sizeof(T), double(out[i]), exact);
    CHECK(ulps <= 16);
  }
}

#define AGAINST(low, high, device, host)                                                                    \
  compare<float>(#device, low, high, [] __device__(float x) -> float { using T [[maybe_unused]] = float; return device; },     \
                 [] __host__(long double x) -> long double { using T [[maybe_unused]] = long double; return host; });      \
  compare<double>(#device, low, high, [] __device__(double x) -> double { using T [[maybe_unused]] = double; return device; }, \
                  [] __host__(long double x) -> long double { using T [[maybe_unused]] = long double; return host; });
#define SAME(low, high, ...) AGAINST(low, high, (__VA_ARGS__), (__VA_ARGS__))

TEST(standard_math) {
  using namespace std;
  SAME(-1e6, 1e6, sin(x)) SAME(-20, 20, cos(x)) SAME(-1.5, 1.5, tan(x))
  SAME(-1, 1, asin(x)) SAME(-1, 1, acos(x)) SAME(-9, 9, atan(x)) SAME(-9, 9, atan2(x, T(-2)))
  SAME(-9, 9, sinh(x)) SAME(-9, 9, cosh(x)) SAME(-9, 9, tanh(x))
  SAME(-9, 9, asinh(x)) SAME(1, 9, acosh(x)) SAME(-.9, .9, atanh(x))
  SAME(-30, 30, exp(x)) SAME(-30, 30, exp2(x)) SAME(-1, 1, expm1(x))
  SAME(.01, 99, log(x)) SAME(.01, 99, log2(x)) SAME(.01, 99, log10(x)) SAME(-.9, 9, log1p(x))
  SAME(0, 99, sqrt(x)) SAME(-99, 99, cbrt(x)) SAME(.1, 9, pow(x, T(2.5))) SAME(-9, 9, hypot(x, T(3)))
  SAME(-4, 4, erf(x)) SAME(-4, 4, erfc(x)) SAME(.1, 30, lgamma(x)) SAME(.1, 30, tgamma(x)) SAME(-20.9, -20.1, tgamma(x))
  SAME(-8, 8, floor(x) + 3 * ceil(x) + 9 * trunc(x) + 27 * round(x) + 81 * rint(x) + 243 * nearbyint(x))
  SAME(-8, 8, lrint(x) + 20 * lround(x) + 400 * llrint(x) + 8000 * llround(x))
  SAME(-1e9, 1e9, fmod(x, T(3.25))) SAME(-99, 99, remainder(x, T(3.25)))
  SAME(-9, 9, fmax(x, T(1)) + fmin(x, T(2)) + fdim(x, T(3)) + fabs(x) + copysign(T(4), x) + fma(x, x, x))
  SAME(.01, 99, ldexp(x, 3) + scalbn(x, -2) + scalbln(x, 1L) + logb(x) + ilogb(x))
  SAME(-99, 99, ({ int e; T m = frexp(x, &e); m + e; }))
  SAME(-99, 99, ({ T whole, part = modf(x, &whole); whole - 5 * part; }))
  SAME(-99, 99, ({ int q; T r = remquo(x, T(2.5), &q); r + q % 8; }))
  SAME(-9, 9, abs(int(x)) + abs(long(x)) + abs(x) + isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * signbit(x))
  AGAINST(1, 9, T(nextafter(x, T(0)) < x), T(x > 0))
}

TEST(cuda_math) {
  AGAINST(.1, 99, rsqrt(x), 1 / sqrtl(x)) AGAINST(.1, 99, rcbrt(x), 1 / cbrtl(x)) AGAINST(-9, 9, exp10(x), powl(10, x))
  AGAINST(-9, 9, sinpi(x), sinl(acosl(-1) * x)) AGAINST(-9, 9, cospi(x), cosl(acosl(-1) * x))
  AGAINST(-5, 5, normcdf(x), erfcl(-x / sqrtl(2)) / 2) AGAINST(-2, 40, erfcx(x), expl(x * x) * erfcl(x))
  AGAINST(-.99, .99, erf(erfinv(x)), x) AGAINST(.01, 1.99, erfc(erfcinv(x)), x) AGAINST(.01, .99, normcdf(normcdfinv(x)), x)
  AGAINST(-9, 9, ({ T s, c; sincos(x, &s, &c); s + 2 * c; }), sinl(x) + 2 * cosl(x))
  AGAINST(-9, 9, min(x, T(2)) + max(int(x), 1), fminl(x, 2) + (int(x) > 1 ? int(x) : 1))
  AGAINST(-1, 1, T(fabsf(__expf(x) - expf(x)) + fabsf(__sinf(x) - sinf(x)) < 1e-5f), T(x == x))
}

TEST(complex_math) {
  SAME(-3, 3, abs(std::complex<T>(x, 2) * std::complex<T>(1, x) / std::complex<T>(3, -x)))
  SAME(-3, 3, (exp(std::complex<T>(1, x)) + sqrt(std::complex<T>(x, 2))).imag())
}

} // namespace

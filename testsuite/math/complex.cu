// The complex functions against the host's, on a grid that has both axes, the branch
// cuts from either side, and magnitudes whose squares overflow.
//
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 %s -o %t && %t %}
#include "../programs/check.h"

#include <complex.h>

using Complex = double _Complex;

template <class F> __global__ void evaluate(Complex *z, F f) { z[threadIdx.x] = f(z[threadIdx.x]); }

template <class F, class Reference> void compare(const char *name, double largest, F f, Reference reference) {
  const double parts[] = {0., -0., 1e-200, 1e-5, -0.3, 0.75, 1, -1, 1.5, -7, 30, largest, -largest};
  constexpr int n = sizeof parts / sizeof *parts;
  Array<Complex> z(n * n);
  for (int i = 0; i < n * n; i++) z[i] = Complex{parts[i / n], parts[i % n]};
  evaluate<<<1, n * n>>>(z.data, f);
  FINISH();
  for (int i = 0; i < n * n; i++) {
    Complex expected = reference(Complex{parts[i / n], parts[i % n]});
    if (z[i] == expected || cabs(z[i] - expected) <= 1e-13 * cabs(expected) || !std::isfinite(cabs(expected))) continue;
    std::fprintf(stderr, "%s(%g, %g) is (%.17g, %.17g), not (%.17g, %.17g)\n", name, parts[i / n], parts[i % n], creal(z[i]),
                 cimag(z[i]), creal(expected), cimag(expected));
    CHECK(false);
  }
}

#define SAME(largest, ...) \
  compare(#__VA_ARGS__, largest, [] __device__(Complex z) -> Complex { return __VA_ARGS__; }, [] __host__(Complex z) -> Complex { return __VA_ARGS__; });

TEST(complex_functions) {
  SAME(1e300, csqrt(z)) SAME(1e300, clog(z)) SAME(1e300, cabs(z)) SAME(1e300, carg(z)) SAME(1e300, cproj(conj(z)))
  SAME(700, cexp(z)) SAME(700, csin(z)) SAME(700, ccos(z)) SAME(700, csinh(z)) SAME(700, ccosh(z))
  SAME(1e3, ctan(z)) SAME(1e3, ctanh(z)) SAME(40, cpow(z, Complex{1.5, -0.5}))
  SAME(1e300, casin(z)) SAME(1e300, cacos(z)) SAME(1e300, catan(z))
  SAME(1e300, casinh(z)) SAME(1e300, cacosh(z)) SAME(1e300, catanh(z))
  SAME(1e300, Complex{3, -4} / z) SAME(1e150, z * z)
}

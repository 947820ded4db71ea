/* A call of everything in C99's <math.h> and <complex.h>, in both precisions. */
#pragma clang diagnostic ignored "-Wabsolute-value" /* the float forms get doubles */

#define REAL(f, T)                                                                                                    \
  (acos##f(x) + asin##f(x) + atan##f(x) + atan2##f(x, y) + cos##f(x) + sin##f(x) + tan##f(x) + acosh##f(y) +          \
   asinh##f(x) + atanh##f(x) + cosh##f(x) + sinh##f(x) + tanh##f(x) + exp##f(x) + exp2##f(x) + expm1##f(x) +          \
   frexp##f(x, &n) + ilogb##f(x) + ldexp##f(x, k) + log##f(x) + log10##f(x) + log1p##f(x) + log2##f(x) + logb##f(x) + \
   modf##f(x, &whole_##T) + scalbn##f(x, k) + scalbln##f(x, k) + cbrt##f(x) + fabs##f((T)x) + hypot##f(x, y) +           \
   pow##f(x, y) + sqrt##f(x) + erf##f(x) + erfc##f(x) + lgamma##f(x) + tgamma##f(x) + ceil##f(x) + floor##f(x) +      \
   nearbyint##f(x) + rint##f(x) + lrint##f(x) + llrint##f(x) + round##f(x) + lround##f(x) + llround##f(x) +           \
   trunc##f(x) + fmod##f(x, y) + remainder##f(x, y) + remquo##f(x, y, &m) + copysign##f(x, y) + nextafter##f(x, y) +  \
   fdim##f(x, y) + fmax##f(x, y) + fmin##f(x, y) + fma##f(x, y, x) + isnan(nan##f("")) + fpclassify((T)x) +           \
   isfinite((T)x) + isinf((T)x) + isnormal((T)x) + !!signbit((T)x) + isgreater((T)x, (T)y) + isunordered((T)x, (T)y))

#define COMPLEX(f)                                                                                                    \
  cabs##f(cacos##f(z) + casin##f(z) + catan##f(z) + ccos##f(z) + csin##f(z) + ctan##f(z) + cacosh##f(z) +             \
          casinh##f(z) + catanh##f(z) + ccosh##f(z) + csinh##f(z) + ctanh##f(z) + cexp##f(z) + clog##f(z) +           \
          cpow##f(z, z) + csqrt##f(z) * conj##f(z) / cproj##f(z) + carg##f(z) + cimag##f(z) + creal##f(z))

#define EVERYTHING(result)                                                                  \
  {                                                                                         \
    int n, m;                                                                               \
    float whole_float;                                                                      \
    double whole_double;                                                                    \
    double _Complex z = x;                                                                  \
    __imag__ z = y;                                                                         \
    result = REAL(, double) + COMPLEX() + abs(k) + labs(k) + llabs(k);                      \
    result += REAL(f, float) + COMPLEX(f);                                                  \
    result += n + m + whole_float + whole_double;                                           \
  }

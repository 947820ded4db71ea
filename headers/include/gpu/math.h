/* <math.h> for GPU passes, in place of the C library's, which may hold assembly
 * and inline functions for the host.
 *
 * It only declares. Device code gets its functions at link time, and the host's
 * code in the same file, which a device pass parses too, finds all that glibc
 * would have declared. */
#ifndef _MATH_H
#define _MATH_H 1
#define __GOFFLOAD_MATH_H 1

#include <features.h>
#if __has_include(<bits/floatn.h>)
#include <bits/floatn.h>
#endif

/* The groups of names, as the feature macros enable them. */
#if defined(__USE_MISC) || defined(__USE_XOPEN)
#define __GOFFLOAD_XOPEN 1
#endif
#if defined(__USE_MISC)
#define __GOFFLOAD_MISC 1
#endif
#if defined(__USE_GNU)
#define __GOFFLOAD_GNU 1
#endif
#if defined(__USE_GNU) || __GLIBC_USE_ISOC2X || __GLIBC_USE_ISOC23 || defined(__STDC_WANT_IEC_60559_BFP_EXT__) || \
    defined(__STDC_WANT_IEC_60559_FUNCS_EXT__)
#define __GOFFLOAD_C23 1
#endif

typedef float float_t;
typedef double double_t;

#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#undef INFINITY /* <float.h> may have both */
#undef NAN
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))

/* The values are the host's, since results cross between the two. */
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)

/* A GPU has neither errno nor floating-point exceptions. */
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

#ifdef __cplusplus
extern "C" {
#endif
#include "goffload/math_declarations.h"
#ifdef __GOFFLOAD_XOPEN
extern int signgam;
#define MAXFLOAT __FLT_MAX__
#endif
#ifdef __cplusplus
}
#endif

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#ifdef __GOFFLOAD_C23
#define FP_LLOGB0 (-__LONG_MAX__ - 1)
#define FP_LLOGBNAN (-__LONG_MAX__ - 1)
#define FP_INT_UPWARD 0
#define FP_INT_DOWNWARD 1
#define FP_INT_TOWARDZERO 2
#define FP_INT_TONEARESTFROMZERO 3
#define FP_INT_TONEAREST 4
#define SNAN (__builtin_nans(""))
#define SNANF (__builtin_nansf(""))
#define SNANL (__builtin_nansl(""))
#ifdef __cplusplus
/* Not macros: C++ programs use these names for their own functions and members. */
extern "C++" {
template <class __T> inline bool iszero(__T __x) { return __x == 0; }
template <class __T> inline int issignaling(__T __x) { return __builtin_issignaling(__x); }
template <class __T> inline int iscanonical(__T) { return 1; }
template <class __T, class __U> inline int iseqsig(__T __x, __U __y) { return __x == __y; }
}
#else
#define iszero(x) __builtin_iszero(x)
#define issignaling(x) __builtin_issignaling(x)
#define iscanonical(x) ((void)(x), 1)
#define iseqsig(x, y) ((x) == (y))
#endif
#define issubnormal(x) __builtin_issubnormal(x)
#endif

#endif

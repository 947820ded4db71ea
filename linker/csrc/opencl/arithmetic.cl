#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define EACH_WIDTH(X, ...) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)

/* A function of vectors that works on each element. */
#define BY_ELEMENT(N, T, name, parameters, ...)                \
  BUILTIN T##N name parameters(T##N) {                         \
    T##N result;                                               \
    for (int i = 0; i < N; i++) result[i] = name(__VA_ARGS__); \
    return result;                                             \
  }
#define ONE(V) (V x)
#define TWO(V) (V x, V y)
#define THREE(V) (V x, V y, V z)

#define INTEGER(T)                                                                \
  BUILTIN T ctz(T x) { return x ? __builtin_ctzl(x) : (T)(8 * sizeof x); }        \
  BUILTIN T mad_hi(T x, T y, T z) { return (ulong)mul_hi(x, y) + z; }             \
  EACH_WIDTH(BY_ELEMENT, T, ctz, ONE, x[i])                                       \
  EACH_WIDTH(BY_ELEMENT, T, mad_hi, THREE, x[i], y[i], z[i])
EACH_INTEGER(INTEGER)

#define NATIVE(name, value)                      \
  BUILTIN float name(float x) { return value; }  \
  EACH_WIDTH(BY_ELEMENT, float, name, ONE, x[i])
NATIVE(native_sin, __nvvm_sin_approx_f(x))
NATIVE(native_cos, __nvvm_cos_approx_f(x))
NATIVE(native_tan, native_sin(x) / native_cos(x))
NATIVE(native_exp2, __nvvm_ex2_approx_f(x))
NATIVE(native_exp, native_exp2(x * M_LOG2E_F))
NATIVE(native_exp10, native_exp2(x * (M_LN10_F * M_LOG2E_F)))
NATIVE(native_log2, __nvvm_lg2_approx_f(x))
NATIVE(native_log, native_log2(x) * M_LN2_F)
NATIVE(native_log10, native_log2(x) * (M_LN2_F * M_LOG10E_F))
BUILTIN float native_powr(float x, float y) { return native_exp2(native_log2(x) * y); }
EACH_WIDTH(BY_ELEMENT, float, native_powr, TWO, x[i], y[i])

#define SMOOTHSTEP(N, T) BUILTIN T##N smoothstep(T from, T to, T##N x) { return smoothstep((T##N)from, (T##N)to, x); }
EACH_WIDTH(SMOOTHSTEP, double)

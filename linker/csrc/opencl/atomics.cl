/* Each is a relaxed operation, between the barriers that its order and its scope need. */

static void fence(memory_scope scope) {
  if (scope == memory_scope_all_svm_devices) __nvvm_membar_sys();
  else if (scope == memory_scope_device) __nvvm_membar_gl();
  else __nvvm_membar_cta();
}

static void before(memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed && order != memory_order_acquire) fence(scope);
}

static void after(memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed && order != memory_order_release) fence(scope);
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags UNUSED, memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed) fence(scope);
}

#define ORDERED(operation) ({ before(order, scope); __auto_type result = operation; after(order, scope); result; })
#define LIST(...) __VA_ARGS__

/* The three forms of a function, whose longest is defined by the body that follows. */
#define FORMS(R, name, parameters, ...)                                                                                     \
  BUILTIN R name##_explicit(LIST parameters, memory_order order) { return name##_explicit(__VA_ARGS__, order, memory_scope_device); } \
  BUILTIN R name(LIST parameters) { return name##_explicit(__VA_ARGS__, memory_order_seq_cst); }                            \
  BUILTIN R name##_explicit(LIST parameters, memory_order order, memory_scope scope)

#define COMPARE_EXCHANGE(T, BITS, name)                                                                                     \
  BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order order, memory_order otherwise UNUSED, memory_scope scope) { \
    return ORDERED(__atomic_compare_exchange_n((volatile BITS *)p, (BITS *)expected, as_##BITS(x), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
  }                                                                                                                         \
  BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order order, memory_order otherwise) {      \
    return name##_explicit(p, expected, x, order, otherwise, memory_scope_device);                                          \
  }                                                                                                                         \
  BUILTIN bool name(volatile atomic_##T *p, T *expected, T x) { return name##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst); }

#define MOVES(T, BITS)                                                                                                      \
  BUILTIN void atomic_init(volatile atomic_##T *p, T x) { *(volatile T *)p = x; }                                           \
  FORMS(T, atomic_load, (volatile atomic_##T *p), p) { return ORDERED(*(volatile T *)p); }                                  \
  FORMS(void, atomic_store, (volatile atomic_##T *p, T x), p, x) { ORDERED(*(volatile T *)p = x); }                         \
  FORMS(T, atomic_exchange, (volatile atomic_##T *p, T x), p, x) {                                                          \
    return as_##T(ORDERED(__atomic_exchange_n((volatile BITS *)p, as_##BITS(x), __ATOMIC_RELAXED)));                        \
  }                                                                                                                         \
  COMPARE_EXCHANGE(T, BITS, atomic_compare_exchange_strong)                                                                 \
  COMPARE_EXCHANGE(T, BITS, atomic_compare_exchange_weak)
MOVES(int, int) MOVES(uint, uint) MOVES(long, long) MOVES(ulong, ulong) MOVES(float, uint) MOVES(double, ulong)

#define FETCH(operation, T, OPERAND)                                                                                        \
  FORMS(T, atomic_fetch_##operation, (volatile atomic_##T *p, OPERAND x), p, x) {                                           \
    return ORDERED(__atomic_fetch_##operation((volatile T *)p, x, __ATOMIC_RELAXED));                                       \
  }
#define EACH_OPERATION(X, ...) \
  X(add, __VA_ARGS__) X(sub, __VA_ARGS__) X(and, __VA_ARGS__) X(or, __VA_ARGS__) X(xor, __VA_ARGS__) X(min, __VA_ARGS__) X(max, __VA_ARGS__)
EACH_OPERATION(FETCH, int, int) EACH_OPERATION(FETCH, uint, uint) EACH_OPERATION(FETCH, long, long) EACH_OPERATION(FETCH, ulong, ulong)
FETCH(add, ulong, long) FETCH(sub, ulong, long)

FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag *p), p) { return atomic_exchange_explicit(p, 1, order, scope); }
FORMS(void, atomic_flag_clear, (volatile atomic_flag *p), p) { atomic_store_explicit(p, 0, order, scope); }

/* cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics */
#define ATOM(operation, T, SPACE) \
  BUILTIN T atom_##operation(volatile SPACE T *p, T x) { return __atomic_fetch_##operation(p, x, __ATOMIC_RELAXED); }
#define ATOMS(T, SPACE)                                                                           \
  EACH_OPERATION(ATOM, T, SPACE)                                                                  \
  BUILTIN T atom_inc(volatile SPACE T *p) { return atom_add(p, 1); }                              \
  BUILTIN T atom_dec(volatile SPACE T *p) { return atom_sub(p, 1); }                              \
  BUILTIN T atom_xchg(volatile SPACE T *p, T x) { return __atomic_exchange_n(p, x, __ATOMIC_RELAXED); } \
  BUILTIN T atom_cmpxchg(volatile SPACE T *p, T old, T x) { return __atomic_compare_exchange_n(p, &old, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED), old; }
ATOMS(long, global) ATOMS(ulong, global) ATOMS(long, local) ATOMS(ulong, local)

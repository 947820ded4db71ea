/* The functions of sub-groups, which are warps, and of work-groups. */

static uint group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

BUILTIN uint get_max_sub_group_size(void) { return min(group_size(), 32u); }
BUILTIN uint get_num_sub_groups(void) { return (group_size() + 31) / 32; }
BUILTIN uint get_enqueued_num_sub_groups(void) { return get_num_sub_groups(); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / 32; }
BUILTIN uint get_sub_group_local_id(void) { return (uint)get_local_linear_id() % 32; }
BUILTIN uint get_sub_group_size(void) { return min(group_size() - 32 * get_sub_group_id(), 32u); }

static uint lanes(void) { return UINT_MAX >> (32 - get_sub_group_size()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags UNUSED, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_svm_devices) fence(scope);
  __nvvm_bar_warp_sync(lanes());
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags UNUSED, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_svm_devices) fence(scope);
  __syncthreads();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { sub_group_barrier(flags, memory_scope_sub_group); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { work_group_barrier(flags, memory_scope_work_group); }
BUILTIN int sub_group_all(int holds) { return __nvvm_vote_all_sync(lanes(), holds); }
BUILTIN int sub_group_any(int holds) { return __nvvm_vote_any_sync(lanes(), holds); }
BUILTIN int work_group_all(int holds) { return __nvvm_bar0_and(holds); }
BUILTIN int work_group_any(int holds) { return __nvvm_bar0_or(holds); }

BUILTIN int sub_group_broadcast(int x, uint lane) { return __nvvm_shfl_sync_idx_i32(lanes(), x, lane, 31); }
#define NARROW(T) BUILTIN T sub_group_broadcast(T x, uint lane) { return as_##T(sub_group_broadcast(as_int(x), lane)); }
#define WIDE(T)                                                                                              \
  BUILTIN T sub_group_broadcast(T x, uint lane) {                                                            \
    return as_##T((int2)(sub_group_broadcast(as_int2(x).lo, lane), sub_group_broadcast(as_int2(x).hi, lane))); \
  }
NARROW(uint) NARROW(float) WIDE(long) WIDE(ulong) WIDE(double)

/* It has a place for each sub-group. OpenCL C can declare local memory only in a kernel, so goffload adds this to the module. */
local void *__goffload_group_scratch(void);

#define COLLECTIVES(T, name, join, identity)                                                                 \
  BUILTIN T sub_group_scan_inclusive_##name(T x) {                                                           \
    for (uint lane = get_sub_group_local_id(), step = 1; step < 32; step *= 2) {                             \
      T earlier = sub_group_broadcast(x, sub_sat(lane, step));                                               \
      if (lane >= step) x = join(earlier, x);                                                                \
    }                                                                                                        \
    return x;                                                                                                \
  }                                                                                                          \
  BUILTIN T sub_group_scan_exclusive_##name(T x) {                                                           \
    x = sub_group_broadcast(sub_group_scan_inclusive_##name(x), sub_sat(get_sub_group_local_id(), 1u));      \
    return get_sub_group_local_id() ? x : identity;                                                          \
  }                                                                                                          \
  BUILTIN T sub_group_reduce_##name(T x) { return sub_group_broadcast(sub_group_scan_inclusive_##name(x), get_sub_group_size() - 1); } \
  /* It joins the values of the first sub-groups. */                                                         \
  static T join_##name##_##T(T x, uint count) {                                                              \
    local T *totals = __goffload_group_scratch();                                                            \
    x = sub_group_scan_inclusive_##name(x);                                                                  \
    if (get_sub_group_local_id() == get_sub_group_size() - 1) totals[get_sub_group_id()] = x;                \
    __syncthreads();                                                                                         \
    x = identity;                                                                                            \
    for (uint i = 0; i < count; i++) x = join(x, totals[i]);                                                 \
    __syncthreads();                                                                                         \
    return x;                                                                                                \
  }                                                                                                          \
  BUILTIN T work_group_reduce_##name(T x) { return join_##name##_##T(x, get_num_sub_groups()); }             \
  BUILTIN T work_group_scan_inclusive_##name(T x) { return join(join_##name##_##T(x, get_sub_group_id()), sub_group_scan_inclusive_##name(x)); } \
  BUILTIN T work_group_scan_exclusive_##name(T x) { return join(join_##name##_##T(x, get_sub_group_id()), sub_group_scan_exclusive_##name(x)); }

#define SUM(a, b) ((a) + (b))
#define GROUP_FUNCTIONS(T, least, most)                                                                      \
  COLLECTIVES(T, add, SUM, 0)                                                                                \
  COLLECTIVES(T, min, min, most)                                                                             \
  COLLECTIVES(T, max, max, least)                                                                            \
  BUILTIN T work_group_broadcast(T x, size_t i, size_t j, size_t k) {                                        \
    local T *slot = __goffload_group_scratch();                                                              \
    if (get_local_linear_id() == (k * get_local_size(1) + j) * get_local_size(0) + i) *slot = x;             \
    __syncthreads();                                                                                         \
    x = *slot;                                                                                               \
    __syncthreads();                                                                                         \
    return x;                                                                                                \
  }                                                                                                          \
  BUILTIN T work_group_broadcast(T x, size_t i, size_t j) { return work_group_broadcast(x, i, j, 0); }       \
  BUILTIN T work_group_broadcast(T x, size_t i) { return work_group_broadcast(x, i, 0, 0); }
GROUP_FUNCTIONS(int, INT_MIN, INT_MAX)
GROUP_FUNCTIONS(uint, 0, UINT_MAX)
GROUP_FUNCTIONS(long, LONG_MIN, LONG_MAX)
GROUP_FUNCTIONS(ulong, 0, ULONG_MAX)
GROUP_FUNCTIONS(float, -INFINITY, INFINITY)
GROUP_FUNCTIONS(double, -INFINITY, INFINITY)

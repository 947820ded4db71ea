/* What a region on a GPU may call, and LLVM's device runtime lacks. A link takes only what it needs. */
#include "allocators.c"
#include "operators.c"
#include "printing.c"
#include "strings.c"
#ifdef __AMDGCN__
#include "host_printf.c"
#endif

void abort(void) { __builtin_trap(); }

/* The directive error, with at(execution). */
void __kmpc_error(void *location, int severity, const char *message) {
  (void)location;
  enum { FATAL = 2 };
  const char *words[] = {severity == FATAL ? "Error" : "Warning", message ? message : "the directive error was reached"};
  __llvm_omp_vprintf("OMP: %s: %s\n", words, sizeof words);
  if (severity == FATAL) __builtin_trap();
}

/* The device's own settings for teams are unset, and nothing in a region can set them. */
int omp_get_max_teams(void) { return 0; }
int omp_get_teams_thread_limit(void) { return 0; }

/* Nested parallel regions run on one thread, and tasks at once. */
int omp_get_supported_active_levels(void) { return 1; }

/* So a task adds to the item of its reduction directly, and has no use for a place to run. */
void *__kmpc_task_reduction_get_th_data(THREAD, void *group UNUSED, void *item) { return item; }
void *__kmpc_taskred_init(THREAD, int count UNUSED, void *items) { return items; }
void *__kmpc_taskred_modifier_init(void *location UNUSED, THREAD, int shares_work UNUSED, int count UNUSED, void *items) { return items; }
void __kmpc_task_reduction_modifier_fini(void *location UNUSED, THREAD, int shares_work UNUSED) {}
int __kmpc_omp_reg_task_with_affinity(void *location UNUSED, THREAD, void *task UNUSED, int count UNUSED, void *places UNUSED) { return 0; }

#ifdef __NVPTX__
/* The runtime's critical sections call these, which it defines only for AMD. */
void enter_critical(void *lock) __asm__("_ZN4impl15setCriticalLockEP10omp_lock_t");
void leave_critical(void *lock) __asm__("_ZN4impl17unsetCriticalLockEP10omp_lock_t");

void enter_critical(void *lock) {
  for (unsigned free = 0; !__atomic_compare_exchange_n((unsigned *)lock, &free, 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED); free = 0) {}
  __nvvm_membar_gl();
}

void leave_critical(void *lock) {
  __nvvm_membar_gl();
  __atomic_exchange_n((unsigned *)lock, 0, __ATOMIC_RELAXED);
}
#endif

/* A kernel's bad address ends the kernel, as on a GPU. Any other fault goes where it would have gone. */
#define _GNU_SOURCE
#include "faults.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

struct guard {
  sigjmp_buf back;
  volatile struct goffload_fault fault;
};

/* With this model the handler can read it without allocating. */
static _Thread_local struct guard *guard __attribute__((tls_model("initial-exec")));

static const int signals[] = {SIGSEGV, SIGBUS};
static struct sigaction programs[2];
static bool (*claims_fault)(void *address, void *context);
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void pass_on(int number, siginfo_t *info, void *context) {
  struct sigaction *action = &programs[number == SIGBUS];
  if (action->sa_handler == SIG_IGN && info->si_code <= 0) return;
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    if (info->si_code <= 0) raise(number); /* a real fault comes again by itself */
    return;
  }
  struct sigaction chosen = *action;
  if (chosen.sa_flags & SA_RESETHAND) action->sa_handler = SIG_DFL;
  if (!(chosen.sa_flags & SA_NODEFER)) sigaddset(&chosen.sa_mask, number);
  pthread_sigmask(SIG_BLOCK, &chosen.sa_mask, NULL);
  if (chosen.sa_flags & SA_SIGINFO) chosen.sa_sigaction(number, info, context);
  else chosen.sa_handler(number);
}

static void handle(int number, siginfo_t *info, void *context) {
  enum { NEAR = 64 << 10 };
  if (!guard && info->si_code > 0 && claims_fault && claims_fault(info->si_addr, context)) return;
  if (!guard || info->si_code <= 0) return pass_on(number, info, context);
  uintptr_t address = (uintptr_t)info->si_addr, stack = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
  guard->fault = (struct goffload_fault){.happened = true, .in_stack = address - (stack - NEAR) < 2 * NEAR, .address = address};
  siglongjmp(guard->back, 1);
}

static void install(void) {
  if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace")) return; /* a sanitizer says more */
  struct sigaction ours = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &ours, &programs[i]);
}

void goffload_offer_faults(size_t claims) { claims_fault = (bool (*)(void *, void *))claims, pthread_once(&once, install); }

struct goffload_fault goffload_guarded(void (*run)(void *), void *argument) {
  pthread_once(&once, install);
  struct guard here;
  here.fault.happened = false;
  if (!sigsetjmp(here.back, 0)) guard = &here, run(argument);
  guard = NULL;
  return here.fault;
}

void goffload_give_signal_stack(void *memory, size_t size) {
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = size}, NULL);
}

size_t goffload_stack_left(void) {
  static _Thread_local struct { void *low; size_t size; } stack;
  pthread_attr_t attributes;
  if (!stack.low && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &stack.low, &stack.size);
    pthread_attr_destroy(&attributes);
  }
  size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.low;
  return left < stack.size ? left : 0;
}

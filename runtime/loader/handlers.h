/* A signal can arrive while a thread is in the core, on one of Go's small stacks, which a handler
 * would overrun. Go moves the handlers that it finds to a stack of their own. These functions
 * stand before the C library's, and do the same for those that are installed later. */

static bool core_is_starting(void) {
  const struct process *p = __atomic_load_n(&goffload_loader.process, __ATOMIC_ACQUIRE);
  return p && __atomic_load_n(&p->owner, __ATOMIC_ACQUIRE);
}

/* The C library has each under a second name. */
int __sigaction(int, const struct sigaction *, struct sigaction *);

static int own_sigaction(int, const struct sigaction *, struct sigaction *);
EXPORT int sigaction(int, const struct sigaction *, struct sigaction *) __attribute__((alias("own_sigaction")));

static int own_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  struct sigaction moved;
  if (action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN && core_is_starting())
    moved = *action, moved.sa_flags |= SA_ONSTACK, action = &moved;
  /* A sanitizer in a library of its own has to see the call. One that stands before this has seen it, and is the caller. */
  extern int __interceptor_sigaction(int, const struct sigaction *, struct sigaction *) __attribute__((weak));
  return (__interceptor_sigaction && sigaction == own_sigaction ? __interceptor_sigaction : __sigaction)(number, action, old);
}

static sighandler_t move_handler(int number, sighandler_t old) {
  struct sigaction action;
  if (old != SIG_ERR && core_is_starting() && sigaction(number, NULL, &action) == 0) sigaction(number, &action, NULL);
  return old;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) { return move_handler(number, ssignal(number, handler)); }

/* That is its name in ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) { return move_handler(number, sysv_signal(number, handler)); }

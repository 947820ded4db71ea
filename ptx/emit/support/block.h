/* The scheduler of one block. In each step, every group that is ready runs until it waits. */

/* Runs a list of groups, the last of which comes back here. Generated code has the same instructions. */
static inline __attribute__((always_inline)) void run_list(struct group *from, struct group *first) {
  __asm__ volatile("leaq 1f(%%rip), %%rax; movq %%rsp, (%1); movq %%rax, 8(%1); movq %%rbp, 16(%1)\n"
                   "movq (%0), %%rsp; movq 16(%0), %%rbp; jmpq *8(%0); 1:"
                   : "+D"(first), "+S"(from)
                   :
                   : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "memory", "cc", "xmm0", "xmm1",
                     "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

/* The function takes the group, and never returns. Zeros end a debugger's backtrace. */
static void prime(struct group *g, void (*start)(struct group *)) {
  void **top = (void **)g->stack_top - 1;
  *top = g->fp = NULL, g->sp = top, g->pc = (void *)start;
}

/* A group that has exited starts again from there, as the same threads of another block. */
static void start_groups(struct block *b) {
  struct job *job = b->job;
  for (struct group *g = b->groups; g < b->groups + job->groups; g++) {
    if (g->wait == WAIT_ABANDONED) prime(g, job->version->run);
    g->lanes = g->living = g->all_lanes, g->next = g + 1;
  }
  b->groups[job->groups - 1].next = &job->scheduler;
  b->ready = b->groups, b->meetings = 0, b->is_whole = b->is_running = true;
}

static void clear_waits(struct block *b) {
  EACH_WARP(w, b) forget_splits(w), w->barrier = w->held = 0;
  memset(b->barriers, 0, sizeof b->barriers);
  b->has_waited = false;
}

static __attribute__((noreturn)) void report_deadlock(struct block *b) {
  EACH_WARP(w, b) EACH_GROUP(g, w)
    if (g->wait >= WAIT_SHUFFLE) goffload_fault(g, GOFFLOAD_DEADLOCKED, "a warp operation waits for a lane in its mask that waits somewhere else");
  goffload_fault(b->groups, GOFFLOAD_DEADLOCKED, "a barrier can never complete, since the threads that it counts on have exited or wait at another");
}

/* Lists the groups whose wait is over, and returns whether any lives. */
static __attribute__((noinline)) bool list_ready(struct block *b) {
  if (b->checker && goffload_tell(b->groups, 0, GOFFLOAD_ROUND, 0, 0, NULL)) goffload_fault(b->groups, GOFFLOAD_TRAPPED, "a thread has ended at a bad address");
  EACH_WARP(w, b) release_warp(w);
  bool waits_for_others = release_barriers(b);
  struct group **link = &b->ready;
  bool lives = false;
  b->is_whole = b->has_waited = true;
  EACH_WARP(w, b) {
    if (w->is_split) take_turn(w);
    lives |= w->living != 0;
    EACH_GROUP(g, w) {
      if (g->wait == WAIT_NONE && !g->saved_stack) *link = g, link = &g->next;
      else b->is_whole &= !g->lanes;
    }
  }
  *link = &b->job->scheduler;
  if (lives && link == &b->ready && !waits_for_others) report_deadlock(b);
  return lives;
}

/* Returns false once all have exited. Mostly all have stopped for one reason, and the list stays as it is. */
static inline bool step(struct block *b) {
  b->at_block = b->at_yield = b->at_exit = b->at_other = 0;
  if (b->ready != &b->job->scheduler) run_list(&b->job->scheduler, b->ready);
  if (b->is_whole && !b->at_other && b->at_block + b->at_yield + b->at_exit == 1) return !b->at_exit;
  return list_ready(b);
}

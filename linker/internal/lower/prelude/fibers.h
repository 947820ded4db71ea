/* A kernel that waits in a function which cannot be inlined gives each thread a stack.
 * The scheduler is the same; a point's region switches to its threads in turn. */

enum { STACK_MARGIN = 64 << 10 /* for the C library */ };

/* A new stack begins in a function that takes these same arguments. */
HELPER __attribute__((naked, noinline)) void switch_stacks(void **from, void *to, const struct thread *thread) {
  __asm__("pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15\n"
          "movq %rsp, (%rdi); movq %rsi, %rsp\n"
          "popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp; ret");
}

/* The top word of a thread's stack holds its stack pointer while it waits. */
INLINE void **stack_of(const struct block *b, u32 index) { return (void **)(b->saved + (index + 1) * b->stack_size) - 1; }

HELPER void suspend(const struct thread *self, u32 point) {
  self->block->next[self->index] = point;
  switch_stacks(stack_of(self->block, self->index), self->block->scheduler, self);
}

HELPER void start_fiber(void **from, void *to, const struct thread *thread) {
  (void)from, (void)to;
  const struct thread self = *thread;
  self.block->fiber(&self);
  suspend(&self, EXITED);
}

HELPER void run_fibers(THREADS) {
  struct thread self = block->first;
  EACH_ROW for (; count--; x++, index++) {
    void **top = stack_of(block, (u32)index);
    if (point == 0) { /* six registers, where to return to, and an end for backtraces */
      self.tid = (struct dim){x, y, z}, self.index = (u32)index;
      top[-2] = 0, top[-3] = (void *)start_fiber, top[-4] = 0, *top = top - 9;
    }
    switch_stacks(&block->scheduler, *top, &self);
    block->any |= block->next[index], block->all &= block->next[index];
  }
}

INLINE void check_stack(const struct thread *self, u64 frame_size) {
  const struct block *b = self->block;
  if (b->fiber && (u8 *)__builtin_frame_address(0) < b->saved + self->index * b->stack_size + STACK_MARGIN + frame_size)
    fault(self->block, GOFFLOAD_STACK_OVERFLOW, "a thread ran out of stack");
}

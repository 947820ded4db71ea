/* Runs the threads of a parallel region on one thread of the system. Each runs until it ends or comes to a barrier.
 * Only a thread that waits keeps a stack, so a region with no barrier is a plain loop. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

size_t kmp_get_stacksize_s(void);

/* A fiber lies at the top of its stack. */
struct fiber {
  void *stack_pointer;
  struct fiber *next; /* in its region's ring, or among the idle ones */
  void *mapping;
  size_t size;
};

struct parallel {
  void (*run)(void *);
  void *argument;
  int threads, started, current;
  struct fiber *running, *previous;
  struct fiber **idle; /* those that this thread of the system holds */
};

HIDDEN void goffload_switch(void **save, void *load, struct parallel *);
__asm__(".pushsection .text\n"
        ".type goffload_switch, @function\n"
        "goffload_switch:\n"
        ".irp r, rbp, rbx, r12, r13, r14, r15\n pushq %\\r\n.endr\n"
        "movq %rsp, (%rdi)\n"
        "movq %rsi, %rsp\n"
        ".irp r, r15, r14, r13, r12, rbx, rbp\n popq %\\r\n.endr\n"
        "movq %rdx, %rdi\n" /* for a fiber that starts */
        "retq\n"
        ".popsection");
enum { saved_registers = 6 };

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct fiber *pool;

static struct fiber *map_fiber(void) {
  enum { page = 4096, guard = 16 * page };
  static unsigned made;
  /* That is twice what a GPU allows. Thousands of libomp's size would exceed a limit on the process's address space. */
  size_t stack = getenv("OMP_STACKSIZE") ? kmp_get_stacksize_s() : 1 << 20;
  size_t size = guard + page + (stack + page - 1) / page * page;
  char *mapping = mmap(0, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED || mprotect(mapping + guard, size - guard, PROT_READ | PROT_WRITE) != 0) {
    perror("goffload: error: no stack for a thread of a target region; lower OMP_STACKSIZE or the region's thread_limit");
    abort();
  }
  madvise(mapping, size, MADV_NOHUGEPAGE);
  /* The tops of the stacks would all fall into the same sets of the cache. */
  size_t shift = __atomic_fetch_add(&made, 5 * 64, __ATOMIC_RELAXED) % page;
  struct fiber *f = (struct fiber *)(mapping + size - shift) - 1;
  *f = (struct fiber){.mapping = mapping, .size = size};
  return f;
}

static struct fiber *pop(struct fiber **list) {
  struct fiber *f = *list;
  if (f)
    *list = f->next;
  return f;
}

static void push(struct fiber **list, struct fiber *f) {
  f->next = *list;
  *list = f;
}

static struct fiber *take_fiber(struct fiber **idle) {
  if (*idle)
    return pop(idle);
  pthread_mutex_lock(&pool_lock);
  struct fiber *f = pop(&pool);
  pthread_mutex_unlock(&pool_lock);
  return f ? f : map_fiber();
}

static void release_fibers(struct fiber *idle) {
  pthread_mutex_lock(&pool_lock);
  while (idle)
    push(&pool, pop(&idle));
  pthread_mutex_unlock(&pool_lock);
}

__attribute__((destructor)) static void unmap_fibers(void) {
  pthread_mutex_lock(&pool_lock);
  while (pool) {
    struct fiber *f = pop(&pool);
    munmap(f->mapping, f->size);
  }
  pthread_mutex_unlock(&pool_lock);
}

static void start_threads(struct parallel *p) {
  while (p->started < p->threads) {
    p->current = p->started++;
    p->run(p->argument);
  }
}

static void fiber_main(struct parallel *p) {
  start_threads(p);
  struct fiber *self = p->running;
  p->running = p->previous->next = self->next;
  push(p->idle, self);
  goffload_switch(&self->stack_pointer, p->running->stack_pointer, p);
}

/* A barrier is one turn of the ring: every other thread then has ended, or has come to the barrier too. */
static void fibers_barrier(struct parallel *p) {
  struct fiber *self = p->running;
  if (p->started < p->threads) {
    struct fiber *f = take_fiber(p->idle);
    void **top = (void **)f;
    *--top = 0; /* ends a backtrace */
    *--top = (void *)fiber_main;
    f->stack_pointer = top - saved_registers;
    push(&self->next, f);
  }
  if (self->next == self)
    return;
  int thread = p->current;
  p->previous = self;
  p->running = self->next;
  goffload_switch(&self->stack_pointer, p->running->stack_pointer, p);
  p->current = thread;
}

static void fibers_run(struct parallel *p) {
  struct fiber first = {.next = &first};
  p->running = &first;
  start_threads(p);
  while (first.next != &first)
    fibers_barrier(p);
}

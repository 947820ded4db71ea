/* A kernel writes one buffer of the trace while Go reads the other. Semaphores do for locks, since Go may change threads. */
#include "check.h"

#include <sched.h>
#include <semaphore.h>

static struct goffload_trace buffers[2];
struct goffload_trace *goffload_trace = buffers;
static sem_t full, empty, device;
static u32 waiting, turns;

static void await(sem_t *s) {
  while (sem_wait(s) != 0) continue; /* a signal has come */
}

static struct goffload_trace *other(void) { return buffers + (goffload_trace == buffers); }

void goffload_start_tracing(void) { sem_init(&full, 0, 0), sem_init(&empty, 0, 1), sem_init(&device, 0, 1); }

void goffload_hand_over(void) {
  await(&empty);
  other()->launch = goffload_trace->launch, other()->length = 0;
  goffload_trace = other();
  sem_post(&full);
}

struct goffload_trace *goffload_await_trace(void) { return await(&full), other(); }
void goffload_return_trace(void) { sem_post(&empty); }
void goffload_await_reader(void) { await(&empty), sem_post(&empty); }

void goffload_take_device(void) {
  __atomic_add_fetch(&waiting, 1, __ATOMIC_SEQ_CST);
  await(&device);
  __atomic_sub_fetch(&waiting, 1, __ATOMIC_SEQ_CST), __atomic_add_fetch(&turns, 1, __ATOMIC_SEQ_CST);
  goffload_await_reader();
}

void goffload_leave_device(void) { sem_post(&device); }

bool goffload_share_device(void) {
  if (!__atomic_load_n(&waiting, __ATOMIC_SEQ_CST)) return false;
  if (goffload_trace->length) goffload_hand_over();
  u64 launch = goffload_trace->launch;
  u32 before = turns;
  for (goffload_leave_device(); __atomic_load_n(&turns, __ATOMIC_SEQ_CST) == before;) sched_yield();
  goffload_take_device();
  return goffload_trace->launch = launch, true;
}

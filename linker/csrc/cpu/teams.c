/* libomp gives a teams construct no more teams and threads than there are cores. A region that can tell the difference
 * gets the numbers that it asks for here. linker/teams.go finds those regions, and has the linker wrap what they call. */
#include <stdarg.h>
#include <string.h>

#define WRAP(result, name, ...)                                                                                        \
  result __real_##name(__VA_ARGS__);                                                                                   \
  HIDDEN result __wrap_##name(__VA_ARGS__)

int __kmpc_global_thread_num(void *);
int omp_get_num_procs(void), omp_get_max_teams(void), omp_get_teams_thread_limit(void), omp_get_max_threads(void);
int omp_get_active_level(void), omp_get_max_active_levels(void);
void omp_set_num_threads(int), omp_set_max_active_levels(int);
void __real___kmpc_push_num_teams(void *, int, int, int), __real___kmpc_barrier(void *, int);
void __real___kmpc_fork_teams(void *, int, void *, ...), __real___kmpc_fork_call(void *, int, void *, ...);

/* Calls a function with any number of words. It reads six at least. */
HIDDEN void goffload_call(void *function, void *const *words, long count);
__asm__(".pushsection .text\n"
        ".type goffload_call, @function\n"
        "goffload_call:\n"
        ".cfi_startproc\n"
        "pushq %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "movq %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "movq %rdi, %r10\n"
        "movq %rsi, %r11\n"
        "testb $1, %dl\n"
        "jz 2f\n"
        "pushq %rax\n" /* keeps the stack aligned */
        "jmp 2f\n"
        "1: decq %rdx\n"
        "pushq (%r11, %rdx, 8)\n"
        "2: cmpq $6, %rdx\n"
        "jg 1b\n"
        "andq $-16, %rsp\n"
        "movq (%r11), %rdi\n"
        "movq 8(%r11), %rsi\n"
        "movq 16(%r11), %rdx\n"
        "movq 24(%r11), %rcx\n"
        "movq 32(%r11), %r8\n"
        "movq 40(%r11), %r9\n"
        "xorl %eax, %eax\n"
        "callq *%r10\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "retq\n"
        ".cfi_endproc\n"
        ".popsection");

/* The arguments of a fork: a place in the source, the count of shared words, the outlined function, and those words. */
struct fork {
  void *where, *body;
  int count;
  void **words;
};

#define READ_FORK(name)                                                                                                \
  void *words[count + 6];                                                                                              \
  va_list list;                                                                                                        \
  va_start(list, body);                                                                                                \
  for (int i = 0; i < count; i++)                                                                                      \
    words[3 + i] = va_arg(list, void *);                                                                               \
  va_end(list);                                                                                                        \
  struct fork name = {where, body, count, words + 3}

/* READ_FORK leaves room on both sides of the words. */
static void pass_on(void *function, const struct fork *f) {
  f->words[-3] = f->where, f->words[-2] = (void *)(intptr_t)f->count, f->words[-1] = f->body;
  goffload_call(function, f->words - 3, f->count + 3);
}

static void run_body(const struct fork *f, int *id, int *thread) {
  void *words[f->count + 6];
  words[0] = id, words[1] = thread;
  memcpy(words + 2, f->words, f->count * sizeof *words);
  goffload_call(f->body, words, f->count + 2);
}

struct league {
  struct fork fork;
  int teams, limit; /* of a team's threads, or 0 */
  bool has_fibers;
  long next;
};

/* What a thread of the system is running. With no league, libomp is in charge. */
static _Thread_local struct place {
  struct league *league;
  int team;
  bool in_parallel;
  struct parallel *fibers;
  struct fiber **idle;
  int asked_teams, asked_limit, asked_threads; /* by the clauses of the next fork */
} here;

static int smaller(int a, int b) { return a < b ? a : b; }

enum { most_threads = 1024 }; /* of a team, as on a GPU */
static int within_limit(int threads) {
  return smaller(threads, here.league && here.league->limit ? here.league->limit : most_threads);
}

static bool is_team_alone(void) { return here.league && !here.in_parallel; }

HIDDEN void __wrap___kmpc_push_num_teams(void *where, int id, int teams, int limit) {
  (void)where, (void)id;
  here.asked_teams = teams, here.asked_limit = limit;
}

static struct league league_of(struct fork f) {
  struct league l = {.fork = f};
  l.teams = here.asked_teams > 0 ? here.asked_teams : omp_get_max_teams();
  l.limit = smaller(here.asked_limit > 0 ? here.asked_limit : omp_get_teams_thread_limit(), most_threads);
  here.asked_teams = here.asked_limit = 0;
  return l;
}

/* It would warn of more than the cores. */
static void leave_to_libomp(struct league *l) {
  if (l->teams || l->limit) {
    int cores = omp_get_num_procs(), teams = l->teams ? smaller(l->teams, cores) : 1;
    __real___kmpc_push_num_teams(l->fork.where, __kmpc_global_thread_num(l->fork.where), teams, smaller(l->limit, cores / teams));
  }
  pass_on(__real___kmpc_fork_teams, &l->fork);
}

static void run_teams(int *id, int *thread, struct league *l) {
  struct place outer = here;
  struct fiber *idle = 0;
  for (long team; (team = __atomic_fetch_add(&l->next, 1, __ATOMIC_RELAXED)) < l->teams;) {
    here = (struct place){.league = l, .team = team, .idle = &idle};
    if (l->limit)
      omp_set_num_threads(l->limit);
    run_body(&l->fork, id, thread);
  }
  here = outer;
  release_fibers(idle);
}

/* Each core takes one team after another. */
static void spread(struct league *l) {
  /* A stack takes two of the process's 65,530 mappings. */
  int most = l->limit ? 1 + 16384 / l->limit : 64;
  int workers = smaller(l->teams, l->has_fibers ? smaller(omp_get_num_procs(), most) : omp_get_num_procs());
  __real___kmpc_push_num_teams(l->fork.where, __kmpc_global_thread_num(l->fork.where), workers, 1);
  __real___kmpc_fork_teams(l->fork.where, 1, run_teams, l);
}

/* One team runs at a time, with threads of the system. The host may be in a parallel region. */
static void take_turns(struct league *l) {
  int id = __kmpc_global_thread_num(l->fork.where), thread = 0;
  int threads = omp_get_max_threads(), levels = omp_get_max_active_levels();
  if (levels <= omp_get_active_level())
    omp_set_max_active_levels(omp_get_active_level() + 1);
  l->teams = l->teams ? l->teams : 1;
  run_teams(&id, &thread, l);
  omp_set_num_threads(threads);
  omp_set_max_active_levels(levels);
}

static void run_exact_teams(struct league *l) { l->teams > omp_get_num_procs() ? spread(l) : leave_to_libomp(l); }

static void run_with_fibers(struct league *l) {
  int cores = omp_get_num_procs();
  l->has_fibers = l->limit > cores || l->teams >= cores;
  if (!l->has_fibers)
    return take_turns(l);
  l->teams = l->teams ? l->teams : cores;
  spread(l);
}

#define FORK_TEAMS(name, run)                                                                                          \
  HIDDEN void name(void *where, int count, void *body, ...) {                                                          \
    READ_FORK(f);                                                                                                      \
    struct league l = league_of(f);                                                                                    \
    run(&l);                                                                                                           \
  }
FORK_TEAMS(__wrap___kmpc_fork_teams, leave_to_libomp)
FORK_TEAMS(goffload_fork_exact_teams, run_exact_teams)
FORK_TEAMS(goffload_fork_exact_threads, take_turns)
FORK_TEAMS(goffload_fork_fibers, run_with_fibers)

WRAP(void, __kmpc_push_num_threads, void *where, int id, int threads) {
  if (here.league && here.league->has_fibers)
    here.asked_threads = threads;
  else
    __real___kmpc_push_num_threads(where, id, within_limit(threads));
}

static void run_thread(int *id, int *thread, struct fork *f, struct place *team) {
  struct place outer = here;
  here = *team;
  run_body(f, id, thread);
  __real___kmpc_barrier(f->where, *id); /* so that the tasks run in their team */
  here = outer;
}

static void run_fiber(void *fork) {
  const struct fork *f = fork;
  goffload_call(f->body, f->words - 2, f->count + 2);
}

HIDDEN void __wrap___kmpc_fork_call(void *where, int count, void *body, ...) {
  READ_FORK(f);
  if (!here.league)
    return pass_on(__real___kmpc_fork_call, &f);
  int asked = here.asked_threads;
  here.asked_threads = 0;
  struct place outer = here, inner = here;
  inner.in_parallel = true;
  if (!here.league->has_fibers)
    return __real___kmpc_fork_call(where, 2, run_thread, &f, &inner);
  int id = __kmpc_global_thread_num(where), thread = 0;
  struct parallel p = {.run = run_fiber, .argument = &f, .idle = here.idle};
  p.threads = here.in_parallel ? 1 : within_limit(asked > 0 ? asked : omp_get_max_threads());
  f.words[-2] = &id, f.words[-1] = &thread;
  here = inner, here.fibers = &p;
  fibers_run(&p);
  here = outer;
}

WRAP(int, omp_get_team_num, void) { return here.league ? here.team : __real_omp_get_team_num(); }
WRAP(int, omp_get_num_teams, void) { return here.league ? here.league->teams : __real_omp_get_num_teams(); }
WRAP(int, omp_get_thread_num, void) {
  return here.fibers ? here.fibers->current : is_team_alone() ? 0 : __real_omp_get_thread_num();
}
WRAP(int, omp_get_num_threads, void) {
  return here.fibers ? here.fibers->threads : is_team_alone() ? 1 : __real_omp_get_num_threads();
}
WRAP(int, omp_get_thread_limit, void) {
  return here.league && here.league->limit ? here.league->limit : __real_omp_get_thread_limit();
}

WRAP(void, __kmpc_barrier, void *where, int id) {
  here.fibers ? fibers_barrier(here.fibers) : __real___kmpc_barrier(where, id);
}

/* Of fibers, the first thread does what only one is to do. */
#define FOR_ONE(name)                                                                                                  \
  WRAP(int, __kmpc_##name, void *where, int id) {                                                                      \
    return here.fibers ? here.fibers->current == 0 : __real___kmpc_##name(where, id);                                  \
  }                                                                                                                    \
  WRAP(void, __kmpc_end_##name, void *where, int id) {                                                                 \
    if (!here.fibers)                                                                                                  \
      __real___kmpc_end_##name(where, id);                                                                             \
  }
FOR_ONE(master)
FOR_ONE(single)

/* The answer 1 has the caller add its part to the result. Teams need a lock for that, and fibers none. */
static pthread_mutex_t reduction_lock = PTHREAD_MUTEX_INITIALIZER;
#define REDUCTION(name, waits)                                                                                         \
  WRAP(int, __kmpc_##name, void *where, int id, int count, size_t size, void *data, void *combine, void *lock) {       \
    if (is_team_alone())                                                                                               \
      pthread_mutex_lock(&reduction_lock);                                                                             \
    else if (!here.fibers)                                                                                             \
      return __real___kmpc_##name(where, id, count, size, data, combine, lock);                                        \
    return 1;                                                                                                          \
  }                                                                                                                    \
  WRAP(void, __kmpc_end_##name, void *where, int id, void *lock) {                                                     \
    if (is_team_alone())                                                                                               \
      pthread_mutex_unlock(&reduction_lock);                                                                           \
    else if (!here.fibers)                                                                                             \
      __real___kmpc_end_##name(where, id, lock);                                                                       \
    else if (waits)                                                                                                    \
      fibers_barrier(here.fibers);                                                                                     \
  }
REDUCTION(reduce, true)
REDUCTION(reduce_nowait, false)

/* The iterations of a static schedule that one of several takes, counted from the loop's first. */
struct share {
  uint64_t first, length, stride;
  bool has_last;
};

enum { schedule_bits = 0xff, threads_unchunked = 34, teams_chunked = 91, teams_unchunked = 92 };

static struct share share_of(uint64_t trips, int schedule, int64_t chunk, uint64_t me, uint64_t all) {
  if (schedule == threads_unchunked || schedule == teams_unchunked) {
    uint64_t each = trips / all, more = trips % all;
    struct share s = {me * each + (me < more ? me : more), each + (me < more), trips, false};
    s.has_last = s.length && s.first + s.length == trips;
    return s;
  }
  uint64_t length = chunk < 1 ? 1 : (uint64_t)chunk < trips ? (uint64_t)chunk : trips, chunks = (trips - 1) / length + 1;
  if (me >= chunks)
    return (struct share){trips, 0, trips, false};
  return (struct share){me * length, length, length * (all < chunks ? all : chunks), me == (chunks - 1) % all};
}

/* Clang's loops count up by one. */
#define STATIC_SCHEDULE(suffix, Bound, Step)                                                                           \
  WRAP(void, __kmpc_for_static_init_##suffix, void *where, int id, int schedule, int *last, Bound *lower,              \
       Bound *upper, Step *stride, Step step, Step chunk) {                                                            \
    int kind = schedule & schedule_bits;                                                                               \
    bool of_teams = kind == teams_chunked || kind == teams_unchunked;                                                  \
    if (*upper < *lower || (of_teams ? !here.league : !here.fibers))                                                   \
      return __real___kmpc_for_static_init_##suffix(where, id, schedule, last, lower, upper, stride, step, chunk);     \
    uint64_t from = *lower, trips = *upper - from + 1;                                                                 \
    struct share s = of_teams ? share_of(trips, kind, chunk, here.team, here.league->teams)                            \
                              : share_of(trips, kind, chunk, here.fibers->current, here.fibers->threads);              \
    *lower = from + s.first, *upper = from + s.first + s.length - 1, *stride = s.stride, *last = s.has_last;           \
  }
STATIC_SCHEDULE(4, int32_t, int32_t)
STATIC_SCHEDULE(4u, uint32_t, int32_t)
STATIC_SCHEDULE(8, int64_t, int64_t)
STATIC_SCHEDULE(8u, uint64_t, int64_t)

/* What the groups of one warp wait for among themselves. */

static u32 reduce(u32 wait, u32 a, u32 b) {
  switch (wait) {
  case WAIT_AND: return a & b;
  case WAIT_OR: return a | b;
  case WAIT_XOR: return a ^ b;
  case WAIT_MINS: return (s32)a < (s32)b ? a : b;
  case WAIT_MINU: return a < b ? a : b;
  case WAIT_MAXS: return (s32)a > (s32)b ? a : b;
  case WAIT_MAXU: return a > b ? a : b;
  default: return a + b;
  }
}

static void exchange_among(struct warp *w, u32 wait, u32 lanes) {
  u32 total = wait >= WAIT_ADD ? w->value[__builtin_ctz(lanes)] : 0;
  EACH_LANE(lane, wait == WAIT_BALLOT ? lanes : 0) total |= (u32)(w->value[lane] != 0) << lane;
  EACH_LANE(lane, wait >= WAIT_ADD ? lanes & (lanes - 1) : 0) total = reduce(wait, total, w->value[lane]);
  EACH_LANE(lane, lanes) {
    u32 from = w->from[lane] % WARP_SIZE;
    w->result[lane] = wait == WAIT_SHUFFLE && lanes >> from & 1 ? w->value[from] : total;
    EACH_LANE(other, wait == WAIT_MATCH ? lanes : 0) w->result[lane] |= (u32)(w->value[other] == w->value[lane]) << other;
  }
}

/* Carries out the exchanges of one kind whose members have all arrived or exited, and returns their lanes. */
static u32 exchange(struct warp *w, u32 wait) {
  u32 arrived = 0, done = 0;
  EACH_GROUP(g, w) arrived |= g->wait == wait ? g->active << g->shift : 0;
  while (arrived) {
    u32 members = w->members[__builtin_ctz(arrived)], lanes = 0;
    EACH_LANE(lane, arrived) lanes |= (u32)(w->members[lane] == members) << lane;
    arrived &= ~lanes;
    if (lanes & ~members) goffload_fault(w->first, GOFFLOAD_BAD_INSTRUCTION, "a thread ran a warp operation with a mask that leaves out its own lane");
    if (lanes != (members & w->living)) continue;
    exchange_among(w, wait, lanes), done |= lanes;
    tell_of_warp(w->first, GOFFLOAD_MEET, lanes | (u64)members << 32, wait == WAIT_SHUFFLE ? (u64)w->from : 0);
  }
  return done;
}

static bool rejoins(const struct group *g) { return g->wait == WAIT_REJOIN || g->wait == WAIT_ACTIVE; }

/* Lets go the rejoining threads that none which can run is behind. Threads that stay behind for
 * long may be spinning on the others, so such a warp's threads go their own ways from then on. */
static void rejoin(struct warp *w) {
  enum { PATIENCE = 1024 };
  u32 lowest = ~0u;
  bool held = false;
  EACH_GROUP(g, w) if ((rejoins(g) || g->wait == WAIT_NONE) && g->rank < lowest) lowest = g->rank;
  EACH_GROUP(g, w) {
    if (!rejoins(g)) continue;
    if (g->rank != lowest && w->held < PATIENCE) {
      held = true;
    } else if (g->wait == WAIT_ACTIVE) {
      u32 lanes = 0;
      EACH_GROUP(other, w) if (other->wait == WAIT_ACTIVE && other->pc == g->pc) lanes |= 1u << other->shift, other->wait = WAIT_NONE;
      EACH_LANE(lane, lanes) w->result[lane] = lanes;
    } else {
      g->wait = WAIT_NONE;
    }
  }
  if (w->held < PATIENCE) w->held = held ? w->held + 1 : 0;
}

/* Lanes that go round a loop for long, with none leaving, may be waiting for others of their group. */
static bool is_stuck(const struct warp *w, struct group *g) {
  enum { PATIENCE = 16 };
  g->spins = g->turns > POLL_TURNS && g->active == g->spun ? g->spins + 1 : 0, g->spun = g->active;
  return g->turns && (w->is_split || g->spins >= PATIENCE);
}

/* Makes ready the groups that wait for no thread outside the warp, and whose partners have arrived or exited. */
static void release_warp(struct warp *w) {
  u32 waits = 0, done = 0;
  w->living = 0;
  EACH_GROUP(g, w) {
    if (g->wait == WAIT_EXITED || g->wait == WAIT_ABANDONED) g->lanes = 0;
    w->living |= g->lanes << g->shift, waits |= 1u << g->wait;
  }
  EACH_LANE(wait, waits >> WAIT_SHUFFLE << WAIT_SHUFFLE) done |= exchange(w, wait);
  EACH_GROUP(g, w) {
    u32 staying = g->wait == WAIT_BLOCK ? g->lanes : g->active & ~(done >> g->shift);
    g->living = w->living;
    if (g->wait >= WAIT_BLOCK && staying) split(w, g, staying);
    else if (g->wait == WAIT_POLL && is_stuck(w, g)) split(w, g, g->active);
    if (g->wait == WAIT_YIELD || g->wait == WAIT_POLL || (g->wait >= WAIT_SHUFFLE && !staying)) g->wait = WAIT_NONE;
  }
  if (waits & (1 << WAIT_REJOIN | 1 << WAIT_ACTIVE)) rejoin(w);
}

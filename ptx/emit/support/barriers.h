/* Barriers. As on a GPU they count warps, and a warp arrives when all its living lanes have. */

/* Lets the warps at a barrier go on, with the sum of their votes. */
static void pass(struct block *b, u32 number) {
  u32 votes = 0, warps = 0;
  EACH_WARP(w, b) if (w->barrier == number + 1) EACH_GROUP(g, w) votes += g->wait == WAIT_COUNT ? g->votes : 0;
  EACH_WARP(w, b) {
    if (w->barrier != number + 1) continue;
    w->barrier = 0, warps |= 1u << (w - b->warps) % 32;
    EACH_GROUP(g, w) if (g->lanes) g->votes = votes, g->wait = WAIT_NONE;
  }
  b->barriers[number].warps = 0;
  tell_of_warp(b->groups, GOFFLOAD_PASS, number, b->barriers[number].count ? warps : 0);
}

/* Counts a warp at the barrier where all its lanes are, if there is one. */
static void arrive(struct block *b, struct warp *w) {
  u32 numbers = 0, count = 0;
  bool stays = false;
  EACH_GROUP(g, w) {
    if (!g->lanes) continue;
    if (g->wait < WAIT_BLOCK || g->wait >= WAIT_SHUFFLE) return;
    if (g->wait == WAIT_BLOCK) g->number = g->count = 0;
    if (g->count == (u32)WHOLE_CLUSTER) g->number = BARRIERS;
    else if (g->number >= BARRIERS || g->count % WARP_SIZE)
      goffload_fault(g, GOFFLOAD_BAD_INSTRUCTION, "a barrier's number is above 15, or its count of threads is not a multiple of 32");
    numbers |= 1u << g->number, count = g->number < BARRIERS ? g->count : 0, stays |= g->wait != WAIT_ARRIVE;
  }
  if (numbers & (numbers - 1)) return;
  u32 number = (u32)__builtin_ctz(numbers);
  if (count || number == BARRIERS) tell_of_warp(w->first, GOFFLOAD_ARRIVE, number, 0);
  if (stays) w->barrier = number + 1;
  else EACH_GROUP(g, w) if (g->lanes) g->wait = WAIT_NONE;
  b->barriers[number].count = count;
  if (++b->barriers[number].warps * WARP_SIZE >= count && count) pass(b, number);
}

/* Returns whether the block still waits for others of its cluster. Its count then says that it has been seen to arrive. */
static bool waits_for_cluster(struct block *b) {
  struct job *job = b->job;
  if (!b->barriers[BARRIERS].count) b->barriers[BARRIERS].count = 1, b->meetings++;
  struct block *first = b - (b - job->blocks) % job->cluster;
  for (struct block *other = first; other < first + job->cluster; other++)
    if (other->is_running && other->meetings < b->meetings) return true;
  return b->barriers[BARRIERS].count = 0, false;
}

/* Returns whether the block waits for another. */
static bool release_barriers(struct block *b) {
  u32 living = 0, awaited = 0;
  EACH_WARP(w, b) {
    if (w->living && !w->barrier) arrive(b, w);
    living += w->living != 0, awaited |= 1u << w->barrier;
  }
  EACH_LANE(number, awaited >> 1) {
    if (b->barriers[number].warps < living) continue;
    if (number == BARRIERS && waits_for_cluster(b)) return true;
    if (!b->barriers[number].count) pass(b, number);
  }
  return false;
}

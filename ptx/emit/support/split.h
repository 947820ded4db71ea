/* The lanes of a vector take turns in a fixed order. Where some wait for others that are not with them, as for
 * a lock or in another branch's shuffle, the group is split in two, which run independently from then on.
 * The two go on from one point with one stack, whose contents are swapped in by turns. */

static size_t stack_in_use(const struct group *g) {
  enum { RED_ZONE = 128 };
  return (size_t)(g->stack_top - (u8 *)g->sp) + RED_ZONE;
}

static void *copy_of(const struct group *g, const void *bytes, size_t size) {
  void *copy = aligned_alloc(_Alignof(struct group), (size + sizeof *g - 1) / sizeof *g * sizeof *g);
  if (!copy) goffload_fault(g, GOFFLOAD_TRAPPED, "there is no memory for its threads");
  return memcpy(copy, bytes, size);
}

static u8 *copy_stack(const struct group *g) {
  return copy_of(g, g->saved_stack ? g->saved_stack : g->stack_top - stack_in_use(g), stack_in_use(g));
}

/* Lets all but the staying lanes of a group run on. */
static void split(struct warp *w, struct group *g, u32 staying) {
  if (staying == g->lanes) return;
  struct group *rest = copy_of(g, g, sizeof *g);
  rest->saved_stack = copy_stack(g), rest->lanes &= ~staying, rest->wait = WAIT_NONE;
  g->lanes = g->active = staying, g->sibling = rest, w->is_split = true;
}

/* Gives the stack to the group that has been ready the longest. Code knows a group by its address, so that changes hands too. */
static void take_turn(struct warp *w) {
  struct group *home = w->first, **link = &home->sibling;
  while (*link && (*link)->wait != WAIT_NONE) link = &(*link)->sibling;
  struct group *chosen = *link;
  if (!chosen) return;
  u8 *saved = home->lanes ? copy_stack(home) : NULL;
  *link = chosen->sibling;
  struct group before = *home;
  *home = *chosen, home->sibling = before.sibling, home->saved_stack = NULL;
  memcpy(home->stack_top - stack_in_use(home), chosen->saved_stack, stack_in_use(home));
  free(chosen->saved_stack);
  *chosen = before, chosen->saved_stack = saved, chosen->sibling = NULL;
  for (link = &home->sibling; *link;) link = &(*link)->sibling;
  *link = chosen;
}

static void forget_splits(struct warp *w) {
  for (struct group *g; w->is_split && (g = w->first->sibling);) {
    w->first->sibling = g->sibling;
    free(g->saved_stack), free(g);
  }
  w->is_split = false;
}

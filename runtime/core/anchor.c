/* The core is never unloaded, and every loader may be. It poses as one more, so
 * that a library loaded after that still finds the process's state. */
#include "note.h"

__attribute__((visibility("hidden"))) struct loader goffload_anchor;
NOTE(goffload_anchor);

void goffload_core_anchor(struct process *process) { __atomic_store_n(&goffload_anchor.process, process, __ATOMIC_RELEASE); }

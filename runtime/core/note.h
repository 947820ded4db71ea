/* An executable and its libraries may each hold a loader, from any release. They
 * find one another through an ELF note that points to this structure, which may
 * therefore only grow at the end. */
#ifndef GOFFLOAD_NOTE_H
#define GOFFLOAD_NOTE_H

#include <stdint.h>

struct loader {
  struct process *process; /* the one that they all share */
  uint64_t revision;
  const char *core, *core_end;
};

#define NOTE_NAME "goffload"

#define NOTE(loader)                                                         \
  __asm__(".pushsection .note.goffload, \"a\", @note\n"                      \
          ".balign 4\n"                                                      \
          ".long 9, 4, 1\n" /* the sizes of the name and the offset; the type */ \
          ".asciz \"" NOTE_NAME "\"\n"                                       \
          ".balign 4\n"                                                      \
          ".long " #loader " - .\n"                                          \
          ".popsection")

#endif

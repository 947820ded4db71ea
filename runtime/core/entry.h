#ifndef GOFFLOAD_ENTRY_H
#define GOFFLOAD_ENTRY_H

#include <stdint.h>

/* What the first call of a function has found. */
struct goffload_entry {
  uintptr_t address; /* in one of NVIDIA's libraries */
  uintptr_t handler; /* or else the cgo.Handle of an abi.Handler */
};

/* Where the thread's call will return to, if it is being checked. */
struct goffload_callers {
  uintptr_t addresses[24];
  int count;
};

struct goffload_callers *goffload_core_callers(void);

/* Defines a function with an entry of its own. Package runtime writes one for each symbol into entries.c. */
#define ENTRY(name)                                        \
  __asm__(".lcomm .Lentry_" #name ", 16\n"                 \
          ".pushsection .text\n"                           \
          ".globl " #name "\n"                             \
          ".type " #name ", @function\n" #name ":\n"       \
          "leaq .Lentry_" #name "(%rip), %r11\n"           \
          "leaq 1f(%rip), %r10\n"                          \
          "jmp goffload_core_enter\n"                      \
          ".section .rodata\n"                             \
          "1: .asciz \"" #name "\"\n"                      \
          ".popsection");

#endif

/* The loader is the part of the runtime that is linked into a program. */
#ifndef GOFFLOAD_LOADER_H
#define GOFFLOAD_LOADER_H

#include <stdint.h>

#include "../core/registration.h"

/* Weak, so that a link which takes in the vendor's runtime as well uses only that. */
#define EXPORT __attribute__((weak, visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))

/* Passes a registration to the core, or keeps it until there is one. */
HIDDEN void goffload_front_register(struct goffload_registration);

/* A function of the core. */
struct forward {
  const char *name;
  int (*failure)(void); /* takes its place when it cannot be called */
  void *address;
};

/* Defines a function that jumps to one in the core, through
 * goffload_front_enter. Like a PLT entry, it needs no signature. The file that
 * uses it defines failure(). */
#define FORWARD(function, target)                                                                    \
  __attribute__((used)) static struct forward forward_##function = {#target, failure, 0};          \
  EXPORT __attribute__((naked)) void function(void) {                                              \
    __asm__("leaq forward_" #function "(%rip), %r11\n"                                             \
            "jmp goffload_front_enter");                                                           \
  }

/* For a function whose meaning depends on the loader. Each library then calls its own, whichever others the process has. */
#define BIND_LOCALLY(function) __asm__(".protected " #function);

#endif

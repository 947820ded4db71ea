#include <stdbool.h>
#include <stddef.h>

struct goffload_fault {
  bool happened, in_stack;
  size_t address;
};

/* Calls a function, and ends it if it accesses a bad address. */
struct goffload_fault goffload_guarded(void (*run)(void *), void *argument);

/* Takes a bool (*)(void *address, void *context), which says whether it has dealt with a fault outside that call. */
void goffload_offer_faults(size_t claims);

/* Lets that work for an overflow of the stack too, unless the thread has a stack for signals already. */
void goffload_give_signal_stack(void *memory, size_t size);

/* Returns the bytes that are left of the thread's stack, or zero on another stack, such as a coroutine's. */
size_t goffload_stack_left(void);

/* The ABIs of MLIR and Polly, which have no way to return an error. */
#include "front.h"

#include <stdlib.h>

static int failure(void) { abort(); }

#include "clients_exports.inc"

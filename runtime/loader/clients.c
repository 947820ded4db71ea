/* The ABIs of MLIR and Polly, which have no way to return an error. */
#include "loader.h"

#include <stdlib.h>

static int failure(void) { abort(); }

#include "clients_exports.inc"

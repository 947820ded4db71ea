/* Shared by the kernel and the host. */
#pragma once

#define RADIUS 2

/* A row of Pascal's triangle. The 25 products sum to 256. */
#define WEIGHTS {1, 4, 6, 4, 1}

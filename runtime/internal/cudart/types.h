/* The structures that the API passes by value. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct { unsigned x, y, z; } dim3;
typedef struct { size_t width, height, depth; } extent;
typedef struct { uintptr_t address; size_t pitch, width, height; } pitched;
typedef struct { int kind, ordinal; } location;

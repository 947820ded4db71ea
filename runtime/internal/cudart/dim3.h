#pragma once

typedef struct {
  unsigned x, y, z;
} dim3;

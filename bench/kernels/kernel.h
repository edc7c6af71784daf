// What the kernels in C share. Each reads its sizes from its input, so that no compiler can know them.
#pragma once

#include "lightc_runtime.h"

static unsigned random_state = 1;

static inline int random_below(int limit) {
  random_state = random_state * 1664525 + 1013904223;
  return (int)((random_state >> 8) % (unsigned)limit);
}

static inline float random_fraction(void) { return (float)random_below(4096) / 4096; }

// Counts the ways to place n queens, by backtracking over bit masks.
#include "kernel.h"

static int place(unsigned all, unsigned columns, unsigned rising, unsigned falling) {
  if (columns == all) return 1;
  int ways = 0;
  for (unsigned open = all & ~(columns | rising | falling); open; open &= open - 1) {
    const unsigned queen = open & -open;
    ways += place(all, columns | queen, (rising | queen) << 1, (falling | queen) >> 1);
  }
  return ways;
}

int main(void) {
  const int n = getint();
  for (int size = 1; size <= n; size++) output(place((1U << size) - 1, 0, 0, 0));
  return 0;
}

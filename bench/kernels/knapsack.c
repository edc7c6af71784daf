// The 0/1 knapsack in one row, walked backwards.
#include "kernel.h"

static int best[200001];

int main(void) {
  const int items = getint(), capacity = getint();
  for (int item = 0; item < items; item++) {
    const int weight = 1 + random_below(500), value = random_below(1000);
    for (int room = capacity; room >= weight; room--) {
      if (best[room - weight] + value > best[room]) best[room] = best[room - weight] + value;
    }
  }
  output(best[capacity]);
  return 0;
}

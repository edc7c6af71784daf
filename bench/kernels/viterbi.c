// The cheapest path through a hidden Markov model, with back pointers.
#include "kernel.h"

static int transition[256][256], emission[256][16], cost[8001][256];
static unsigned char came_from[8001][256];

int main(void) {
  const int states = getint(), steps = getint();
  for (int state = 0; state < states; state++) {
    for (int next = 0; next < states; next++) transition[state][next] = random_below(1000);
    for (int symbol = 0; symbol < 16; symbol++) emission[state][symbol] = random_below(1000);
  }
  for (int step = 1; step <= steps; step++) {
    const int symbol = random_below(16);
    for (int state = 0; state < states; state++) {
      int least = 1 << 30, origin = 0;
      for (int previous = 0; previous < states; previous++) {
        const int total = cost[step - 1][previous] + transition[previous][state];
        if (total < least) least = total, origin = previous;
      }
      cost[step][state] = least + emission[state][symbol];
      came_from[step][state] = (unsigned char)origin;
    }
  }
  int state = 0, sum = 0;
  for (int step = steps; step > 0; step--) sum += state = came_from[step][state];
  output(cost[steps][0]);
  output(sum);
  return 0;
}

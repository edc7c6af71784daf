// Loops that become formulas, and divisions that become multiplications, at the ends of their ranges.
#include <limits.h>

#include "check.h"

static volatile int edges[] = {INT_MIN, INT_MIN + 1, -1000003, -65536, -7, -2, 1, 2, 3, 1 << 30, INT_MAX - 1, INT_MAX};

KERNEL unsigned triangle(int from, int to) {
  unsigned sum = 5;
  for (int i = from; i < to; i += 3) sum += 2 * i + to;
  return sum;
}
KERNEL int digit(int value, int place) {
  for (int i = 0; i < place; i++) value /= 16;
  return value;
}
KERNEL unsigned fibonacci(int n, unsigned extra) {
  unsigned previous = 0, current = 1;
  for (int i = 0; i < n; i++) {
    unsigned next = previous + 3 * current + extra;
    previous = current, current = next;
  }
  return current;
}
KERNEL unsigned char wrapping(unsigned char from, unsigned char to) {
  unsigned char steps = 0;
  for (unsigned char i = from; i != to; i++) steps += 2;
  return steps;
}
KERNEL unsigned divide_in_turn(int divisor) {
  unsigned hash = 0;
  for (int i = 0; i < 12; i++) {
    int value = edges[i];
    if (divisor != 0) hash = hash * 31 + value / divisor + value % divisor;
  }
  return hash;
}
KERNEL void divide_all(int* to, const int* from, int n, int divisor) {
  for (int i = 0; i < n; i++) to[i] = from[i] / divisor;
}

int main(void) {
  int values[48], quotients[48];
  for (int i = 0; i < 48; i++) values[i] = edges[i % 12] / (i / 12 + 1);
  EACH_SIZE(n) {
    printf("%u %u %u", triangle(-n, 7 * n), triangle(n, 8), wrapping(200 + n, 3 * n));
    printf(" %u %u %d", fibonacci(n, 0), fibonacci(1000 * n + which, n), digit(edges[which], n % 11));
    printf(" %u %u\n", divide_in_turn(edges[which]), divide_in_turn(n));
    divide_all(quotients, values, 48, edges[which]);
    show("quotients", quotients, sizeof quotients);
  }
  return 0;
}

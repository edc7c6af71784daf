// Phis that rotate more values than there are registers, so that the cycle runs through spill slots, and phis that
// rotate values of mixed width.
// CLANG: -O1
#include <stdio.h>

#define EACH(step)                                                                                                    \
  step(a, b) step(b, c) step(c, d) step(d, e) step(e, f) step(f, g) step(g, h) step(h, i) step(i, j) step(j, k) step( \
      k, l) step(l, m) step(m, n) step(n, o) step(o, p) step(p, q) step(q, r) step(r, s) step(s, t) step(t, first)
#define DECLARE(name, next) Value name = seed++;
#define SHIFT(name, next) name = next;
#define PRINT(name, next) printf("%g ", (double)name);
#define ROTATE(Type)                               \
  {                                                \
    typedef Type Value;                            \
    EACH(DECLARE)                                  \
    for (int round = 0; round < rounds; round++) { \
      const Value first = a;                       \
      EACH(SHIFT)                                  \
    }                                              \
    EACH(PRINT)                                    \
  }

volatile int rounds = 7, seed = 1;
volatile long wide = 0x1122334455667788;

int main(void) {
  ROTATE(long)
  ROTATE(double)
  ROTATE(char)
  long big = wide;
  int middle = seed;
  char small = (char)seed;
  for (int round = 0; round < rounds; round++) {
    const long old = big;
    big = (long)middle << 20;
    middle = small;
    small = (char)old;
  }
  printf("%ld %d %d\n", big, middle, small);
  return 0;
}

// Values that are live across setjmp survive the second return: their spill slots are not lent to others meanwhile.
#include <setjmp.h>
#include <stdio.h>

#define EACH(step) step(a) step(b) step(c) step(d) step(e) step(f) step(g) step(h) step(i) step(j)
#define DECLARE(name) const long name = seed++;
#define PRINT(name) printf("%ld ", name);

static jmp_buf target;
volatile long seed = 1;

int main(void) {
  EACH(DECLARE)
  volatile int jumps = 0;
  if (setjmp(target) < 2) {
    EACH(DECLARE)
    puts("jumping");
    EACH(PRINT)
    longjmp(target, ++jumps);
  }
  EACH(PRINT)
  return jumps;
}

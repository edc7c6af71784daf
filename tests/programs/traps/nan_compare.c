// Every comparison and its negation, as a value, a branch and a select, with NaN on either side.
#include <stdio.h>

#define TRY(test)                                      \
  printf("%d%d %g ", (test), !(test), (test) ? x : y); \
  if (test) putchar('t');                              \
  if (!(test)) putchar('f')

volatile double values[] = {1, 2, -0.0, 0, __builtin_nan("")};

int main(void) {
  for (int pair = 0; pair < 25; pair++) {
    const double x = values[pair / 5], y = values[pair % 5];
    TRY(x < y);
    TRY(x <= y);
    TRY(x > y);
    TRY(x >= y);
    TRY(x == y);
    TRY(x != y);
    TRY(__builtin_isunordered(x, y));
    TRY(__builtin_islessgreater(x, y));
    TRY((float)x < 1.5F);
    TRY(x == x);
    putchar('\n');
  }
  return 0;
}

// %al must count the vector registers at a variadic call, direct or not, and arguments spill to the stack in order.
#include <stdarg.h>
#include <stdio.h>

__attribute__((noinline)) static double weigh(int pairs, ...) {
  va_list arguments;
  va_start(arguments, pairs);
  double sum = 0;
  while (pairs-- > 0) {
    sum = sum * 3 + va_arg(arguments, int);
    sum = sum * 3 + va_arg(arguments, double);
  }
  va_end(arguments);
  return sum;
}

int (*volatile print)(const char*, ...) = printf;
volatile int zero;

int main(void) {
  printf("%g %d\n", 1.5, zero);
  print("%d %g %g\n", zero, 2.5, 3.5);
  print("%g\n", weigh(10, 1, .1, 2, .2, 3, .3, 4, .4, 5, .5, 6, .6, 7, .7, 8, .8, 9, .9, 10, 1.));
  return 0;
}

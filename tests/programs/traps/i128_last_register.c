// An i128 that meets the last argument register goes wholly to the stack, and leaves that register to the next
// argument.
#include <stdarg.h>
#include <stdio.h>

__attribute__((noinline)) void fixed(long a, long b, long c, long d, long e, __int128 wide, long f, long g,
                                     __int128 last) {
  printf("%ld %lx %lx %ld %ld %lx\n", a + b + c + d + e, (long)(wide >> 64), (long)wide, f, g, (long)(last >> 64));
}

__attribute__((noinline)) void variadic(long a, long b, long c, long d, long e, ...) {
  va_list arguments;
  va_start(arguments, e);
  const __int128 wide = va_arg(arguments, __int128);
  printf("%ld %lx %lx %ld\n", a + b + c + d + e, (long)(wide >> 64), (long)wide, va_arg(arguments, long));
  va_end(arguments);
}

volatile __int128 value = (__int128)0xabc << 64 | 0xdef;

int main(void) {
  fixed(1, 2, 3, 4, 5, value, 6, 7, value * 2);
  variadic(1, 2, 3, 4, 5, value, 6L);
  return 0;
}

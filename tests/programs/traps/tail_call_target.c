// The target of an indirect tail call lives in a callee-saved register until the epilogue restores that register.
#include <stdio.h>

typedef long Step(void* next, long a, long b, long c, long d, long e);

static long finish(void* next, long a, long b, long c, long d, long e) { return (next != NULL) + a * b + c * d + e; }

__attribute__((noinline)) long relay(void* next, long a, long b, long c, long d, long e) {
  printf("%ld\n", a);
  __attribute__((musttail)) return ((Step*)next)(NULL, e, d, c, b, a);
}

Step* volatile chosen = finish;

int main(void) { return (int)relay(chosen, 1, 2, 3, 4, 5); }

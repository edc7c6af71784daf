// Switches, threading, recursion and ranges, at the edges where each could go wrong.
// CLANG: -O2 -fwrapv -Xclang -disable-llvm-passes
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline)) static

APART const char* name_of(int value) {
  switch (value) {
    case -1: return "less";
    case 0: return "none";
    case 2: return "two";
    case 3: return "three";
    default: return "other";
  }
}

APART int on_a_line(signed char value) {
  switch (value) {
    case 125: return 10;
    case 126: return 13;
    case 127: return 16;
    default: return value;
  }
}

APART int is_space(int c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\t'; }

APART int chain(int x) {
  if (x == 1) return 9;
  if (x == 2) return 300;
  if (x == 1) return -1;
  if (x == 5) return x * x;
  if (x == 7) return 9;
  return 0;
}

APART unsigned factorial(unsigned n) { return n < 2 ? 1 : n * factorial(n - 1); }
APART int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
APART int depth(int n, int* outer) {
  int own = n;
  return n == 0 ? *outer : depth(n - 1, &own);
}

APART int multiply(int a, int b) {
  enum { modulus = 998244353 };
  if (b == 0) return 0;
  int half = multiply(a, b / 2);
  half = (half + half) % modulus;
  return b % 2 ? (half + a) % modulus : half;
}

// The counter wraps, so it is not always positive.
APART int wraps(int limit) {
  int sum = 0;
  for (int i = INT_MAX - 5, turns = 0; turns < limit; i += 2, turns++) sum += i / 4 + (i < 0);
  return sum;
}

static jmp_buf place;
APART void leave(int value) { longjmp(place, value); }
APART int comes_back(void) {
  volatile int seen = 1;
  if (setjmp(place)) return seen;
  seen = 2;
  leave(1);
  return 0;
}

int main(void) {
  for (int i = -3; i < 9; i++) printf("%s %d %d %d\n", name_of(i), on_a_line(122 + i), is_space(i + 6), chain(i));
  int start = 9;
  for (volatile int n = 0; n < 14; n += 3) {
    printf("%u %d %d %d\n", factorial(n), fibonacci(n), depth(n, &start), wraps(n));
    printf("%d %d\n", multiply(76543210 * n, 1234567 + n), multiply(-76543210 * n, 7654321 + n));
  }
  return comes_back();
}

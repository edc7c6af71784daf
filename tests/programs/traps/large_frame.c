// Frames and variable-size arrays of many pages.
// CLANG: -O0 -fstack-clash-protection
// CLANG: -O2
#include <stdio.h>

__attribute__((noinline)) static int touch(volatile char* bytes, int size) {
  bytes[0] = 1;
  bytes[size - 1] = 2;
  return bytes[0] + bytes[size - 1];
}

__attribute__((noinline)) int deep(int size, int a, int b, int c, int d, int e, int on_stack) {
  char fixed[1 << 20];
  char variable[size];
  return touch(fixed, sizeof fixed) + touch(variable, size) + a + b + c + d + e + on_stack;
}

volatile int size = 300001;

int main(void) { return deep(size, 1, 2, 3, 4, 5, 6); }

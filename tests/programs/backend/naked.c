// A naked function gets no prologue, and returns although its IR ends in `unreachable`.
// REFERENCE: clang
#include <stdio.h>

__attribute__((naked)) static int twice(int x) { __asm__("leal (%rdi,%rdi), %eax\n\tret"); }

int main(void) {
  printf("%d\n", twice(21));
  return 0;
}

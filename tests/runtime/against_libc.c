// Prints and reads the same numbers through the runtime or, given any argument, through printf and scanf.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "lightc_runtime.h"

static int use_libc;

static void print_both_ways(uint32_t bits) {
  float real;
  memcpy(&real, &bits, sizeof real);
  const float modest = (float)(int)bits / (float)(1U << (bits % 32));
  if (use_libc) {
    printf("%d\n%f\n%f\n%a", (int)bits, real, modest, real);
  } else {
    output((int)bits);
    outputFloat(real);
    outputFloat(modest);
    putfloat(real);
  }
  printf("|\n");
}

// Each item of the input is a letter that says what follows.
static void echo_input(void) {
  for (int kind; (kind = getchar()) != EOF;) {
    int integer = 0;
    float real = 0;
    if (kind == 'I') printf("%d\n", use_libc ? (scanf("%d", &integer), integer) : getint());
    if (kind == 'F') printf("%a\n", use_libc ? (scanf("%a", &real), real) : getfloat());
    if (kind == 'C') printf("%d\n", use_libc ? (signed char)getchar() : getch());
  }
}

int main(int count, char** arguments) {
  (void)arguments;
  use_libc = count > 1;
  const uint32_t edges[] = {0, 1, 0x80000000, 0x7fffffff, 0x7f800000, 0xff800000, 0xffc00000, 0x3f800000, 0x3c000000};
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) print_both_ways(edges[i]);
  for (uint32_t i = 0; i < 20000; i++) print_both_ways(i * 2654435761U);
  echo_input();
  return 0;
}

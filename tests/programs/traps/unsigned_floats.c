// Conversions between floats and unsigned integers, round the sign bit that x86's instructions assume.
#include <stdio.h>

volatile double reals[] = {0, 0.9, 2147483648.0, 4294967040.0, 0x1p63, 0x1.fffffep63, 0x1.fffffep62};
volatile unsigned long integers[] = {0,   0x80000000, 0xffffffff, 1UL << 63, 0x8000008000000001, 0x8000000000000401,
                                     -1UL};

int main(void) {
  for (int i = 0; i < 7; i++) {
    const double real = reals[i];
    const unsigned long integer = integers[i];
    printf("%lu %lu ", (unsigned long)real, (unsigned long)(float)real);
    if (real < 0x1p32) printf("%u %u ", (unsigned)real, (unsigned)(float)real);
    printf("%a %a %a %a\n", (double)integer, (float)integer, (double)(unsigned)integer, (float)(unsigned)integer);
  }
  return 0;
}

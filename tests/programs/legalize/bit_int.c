// _BitInt beyond 128 bits: long multiplication and division, switches, and conversions from and to floats.
#include <stdio.h>

typedef _BitInt(200) Signed;
typedef unsigned _BitInt(200) Unsigned;
typedef unsigned _BitInt(1000) Huge;

static volatile unsigned long long seed = 0x9e3779b97f4a7c15;

static Huge random_bits(int count) {
  Huge value = 0;
  for (int i = 0; i < 16; ++i) value = value << 64 | (seed = seed * 6364136223846793005 + 1442695040888963407);
  return value >> (1000 - count);
}

static int classify(Signed value) {
  switch (value) {
    case 0: return 1;
    case -1: return 2;
    case (Signed)1 << 150: return 3;
    default: return 4;
  }
}

int main(void) {
  int failures = 0;
  for (int bits = 2; bits < 200; bits += 3) {
    const Signed a = (Signed)random_bits(199) * (bits % 2 ? -1 : 1);
    const Signed b = ((Signed)random_bits(bits) | 1) * (bits % 5 ? 1 : -1);
    failures += a / b * b + a % b != a || (a % b != 0 && (a % b < 0) != (a < 0));
    const Huge x = random_bits(500), y = random_bits(bits + 300) | 1;
    failures += x * y / y != x || (x * y + 1) % y != 1;
    printf("%llx %llx %llx\n", (unsigned long long)(a / b), (unsigned long long)(a >> bits),
           (unsigned long long)(x * y >> 700));

    const double real = (double)(seed >> 11) * (double)((Unsigned)1 << (bits % 140));
    failures += (double)(Unsigned)real != real || (double)(Signed)-real != -real;
    // Half way between two doubles goes to the even one, and a last bit far below tips it.
    const Unsigned tie = ((Unsigned)1 << 53 | 1) << (bits % 140 + 2);
    failures += (Unsigned)(double)tie != (Unsigned)1 << (bits % 140 + 55) || (Unsigned)(double)(tie + 1) <= tie;
  }
  printf("%d %d %d %d\n", classify(seed * 0), classify((Signed)(seed * 0) - 1), classify((Signed)(seed | 1) % 2 << 150),
         classify(seed));
  return failures;
}

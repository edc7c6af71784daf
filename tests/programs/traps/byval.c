// Structs passed in memory: odd sizes, large alignments, and a copy that the callee may change.
#include <stdint.h>
#include <stdio.h>

typedef struct {
  char bytes[19];
} Odd;

typedef struct {
  _Alignas(64) long values[3];
} Aligned;

__attribute__((noinline)) long take(Odd first, Aligned second, Odd third, int last) {
  volatile uintptr_t address = (uintptr_t)&second;
  *(volatile char*)&first.bytes[18] += 1;
  return (long)(address % 64) * 100000 + first.bytes[18] + second.values[2] + third.bytes[0] * third.bytes[18] + last;
}

Odd odd = {{2, [18] = 9}};
Aligned aligned = {{1, 2, 300}};

int main(void) {
  printf("%ld ", take(odd, aligned, odd, 4000));
  printf("%ld %d\n", take(odd, aligned, odd, 5000), odd.bytes[18]);
  return 0;
}

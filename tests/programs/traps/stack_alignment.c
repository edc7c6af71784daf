// The stack is 16-byte aligned at every call, whatever is pushed or allocated, and locals keep their own alignment.
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

APART static int misalignment(void* address, int alignment) {
  volatile uintptr_t bits = (uintptr_t)address;
  return (int)(bits % (unsigned)alignment);
}

APART static int probe(void) {
  _Alignas(16) char local[16];
  return misalignment(local, 16);
}

APART int seven(int a, int b, int c, int d, int e, int f, int g) { return probe() + a + b + c + d + e + f + g; }

APART int dynamic(int size) {
  char bytes[size];
  _Alignas(128) char aligned[3];
  return misalignment(bytes, 1) + misalignment(aligned, 128) + seven(size, 0, 0, 0, 0, 0, -size);
}

volatile int three = 3;

int main(void) {
  printf("%d %d %d %d\n", probe(), seven(1, 2, 3, 4, 5, 6, three), dynamic(three), dynamic(three * 7));
  return 0;
}

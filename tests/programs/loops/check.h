// What the loop programs share: sizes that the compiler cannot know, data, and a digest of results.
#include <stdio.h>

#define KERNEL __attribute__((noinline)) static
#define EACH_SIZE(n) for (int which = 0, n; which < 12 && (n = sizes[which], 1); which++)

static volatile int sizes[] = {0, 1, 3, 7, 8, 9, 16, 31, 32, 33, 65, 100};
static unsigned state = 1;

static int next_random(int range) {
  state = state * 1103515245 + 12345;
  return (int)(state >> 16) % (2 * range + 1) - range;
}

KERNEL void fill(int* values, int count, int range) {
  for (int i = 0; i < count; i++) values[i] = next_random(range);
}

KERNEL void show(const char* name, const void* data, int bytes) {
  unsigned hash = 0;
  for (int i = 0; i < bytes; i++) hash = hash * 31 + ((const unsigned char*)data)[i];
  printf("%s %08x\n", name, hash);
}

// Inputs and output for the tests of vector intrinsics.
#include <stdio.h>
#include <string.h>

static int round_number;
static unsigned char pool[256];

static __attribute__((noinline)) void* fill(void* vector, size_t size, int which) {
  for (unsigned i = 0; i < sizeof pool; ++i) pool[i] = (i + 1) * (i + round_number) * 2654435761u >> 13;
  return memcpy(vector, pool + 41 * which, size);
}

static __attribute__((noinline)) void show(const char* text, const void* bytes, size_t size) {
  printf("%s ", text);
  for (size_t i = 0; i < size; ++i) printf("%02x", ((const unsigned char*)bytes)[i]);
  putchar('\n');
}

#define input(Type, which) (*(Type*)fill(&(Type){0}, sizeof(Type), which))
#define SHOW(expression)                        \
  {                                             \
    __auto_type result = expression;            \
    show(#expression, &result, sizeof(result)); \
  }

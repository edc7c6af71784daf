// Aggregates, addresses, library calls and aliases. Inputs come through a volatile, so that nothing folds away.
// CLANG: -O2 -Xclang -disable-llvm-passes
// CLANG: -O0 -fno-builtin
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int one = 1;

struct pair {
  int first, second;
};
struct record {
  char tag;
  double weight;
  struct pair pair;
  const char* name;
  char text[100];
};
union word {
  unsigned long bits;
  double real;
  unsigned char bytes[8];
  void* address;
  float halves[2];
};

static struct pair swapped(struct pair pair) { return (struct pair){pair.second, pair.first}; }
static double weigh(struct record record) {
  record.weight += record.pair.second;
  return record.weight + record.text[7];
}

static void aggregates(void) {
  struct record record = {'r', 2.5, {one, 7}, "name", "some longer text"}, copy = record, blank;
  copy.pair = swapped(copy.pair);
  memset(&blank, one, sizeof blank);
  printf("%g %g %g %s %x\n", weigh(copy), weigh(record), copy.weight, copy.name, blank.pair.second);
  union word word = {.real = 1.5 * one};
  word.bytes[1] = 9;
  word.halves[1] += 1;
  printf("%lx %d\n", word.bits, word.bytes[7]);
  int low = one, high = 2 * one;
  printf("%d\n", *(one ? &low : &high));
}

static unsigned big_endian(const unsigned char* p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
static unsigned little_endian(const unsigned char* p) { return p[0] + (p[1] << 8); }
static unsigned with_store_between(unsigned char* p, unsigned char* q) {
  unsigned low = p[0];
  *q = 77;
  return low | p[1] << 8;
}

static void addresses(void) {
  unsigned char bytes[12];
  struct {
    long key, value;
  } table[16];
  for (int i = 0; i < 12; i++) bytes[i] = 17 * i * one;
  for (int i = 0; i < 16; i++) table[i].key = table[i].value = i * one;
  unsigned code = 0x2A5 * one;
  int index = 3 * one;
  printf("%x %x\n", big_endian(bytes + one), little_endian(bytes + index - 1));
  printf("%x\n", with_store_between(bytes, bytes + one - 1));
  printf("%ld %ld %td\n", table[code >> 6 & 15].value, table[index - 2].key, &table[index + 1] - &table[1]);
}

static void library(void) {
  char text[16], other[16] = "abcdeg";
  strcpy(text, "abcdef");
  memmove(text + 8, other, 4 * one);
  printf("%zu %d %d %d %d\n", strlen("four"), strcmp("a", "b") < 0, memcmp(text, other, 5) == 0,
         memcmp(text, other, 6) == 0, memcmp(text + 5, other + 5, 1) < 0);
  float third = (float)((double)one / 3.0f);
  printf("%d %g %g %d %a %a\n", abs(-one), fabs(-1.5 * one), sqrt(2.0 * one), isnan(sqrt(-1.0 * one)) != 0, third,
         third / 8 - -third);
}

static int counter, shared[8], apart[8];
static void bump(void) { counter++; }
__attribute__((noinline)) static int overlap(int* a, int* b) {
  *a = 1;
  *b = 2;
  return *a;
}
__attribute__((noinline)) static int reaches_global(int* a) {
  *a = 1;
  shared[0] = 5;
  return *a;
}
__attribute__((noinline)) static void call_back(void (*function)(void)) { function(); }

static void aliases(void) {
  printf("%d ", overlap(shared, apart));
  printf("%d ", overlap(shared, shared));
  printf("%d ", reaches_global(apart));
  printf("%d ", reaches_global(shared));
  counter = 3;
  call_back(one ? bump : abort);
  printf("%d\n", counter);
}

int main(void) {
  aggregates();
  addresses();
  library();
  aliases();
  return 0;
}

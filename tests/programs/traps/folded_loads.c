// A load folded into its user must not grow past the end of a page, nor move over a store.
// CLANG: -O1
#include <stdio.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))

APART int add_byte(const unsigned char* p, unsigned char x) { return (unsigned char)(*p + x); }
APART int multiply_byte(const unsigned char* p, unsigned char x) { return (unsigned char)(*p * x); }
APART short choose_short(const short* p, short x) { return x > *p ? *p : x; }
APART float negate(const float* p) { return -*p; }
APART double magnitude(const double* p) { return __builtin_fabs(*p); }

APART int across_store(const int* p, int* q, int x) {
  const int old = *p;
  *q = 9;
  return x * old;
}

APART void update_across_store(int* p, int* q) {
  const int old = *p;
  *q = 100;
  *p = old + 1;
}

int main(void) {
  char* end = (char*)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
  mprotect(end, 4096, PROT_NONE);
  ((double*)end)[-1] = -2.7;
  printf("%d %d ", add_byte((unsigned char*)end - 1, 100), multiply_byte((unsigned char*)end - 1, 3));
  printf("%d %g %g ", choose_short((short*)end - 1, 5), negate((float*)end - 1), magnitude((double*)end - 1));
  int cell = 4;
  printf("%d ", across_store(&cell, &cell, 3));
  update_across_store(&cell, &cell);
  printf("%d\n", cell);
  return 0;
}

// Copies, overlapping moves and fills of every length that is inline, and just beyond.
#include <stdio.h>
#include <string.h>

static unsigned char buffer[640];
static volatile int fill = 0xa5;

static void show(int length) {
  unsigned hash = 0;
  for (unsigned i = 0; i < sizeof buffer; ++i) {
    hash = hash * 31 + buffer[i];
    buffer[i] = i * 7 + length;
  }
  printf("%d %x\n", length, hash);
}

#define TRY(length)                                                                                   \
  memcpy(buffer + 321, buffer + 2, length), show(length);                                             \
  memmove(buffer + 5, buffer + 2, length), memmove(buffer + 300, buffer + 307, length), show(length); \
  memset(buffer + 3, fill, length), memset(buffer + 320, 0x81, length), show(length);
#define FOUR(base) TRY(base) TRY(base + 1) TRY(base + 2) TRY(base + 3)

int main(void) { FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16) FOUR(23) FOUR(31) FOUR(47) FOUR(63) FOUR(127) FOUR(255) }

// Bytes that are read or written one by one, in both orders, and where merging them would be wrong.
// CLANG: -O2 -Xclang -disable-llvm-passes
#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP uint32_t little(const uint8_t* p) { return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24; }
KEEP uint32_t big(const uint8_t* p) { return (((uint32_t)p[0] << 8 | p[1]) << 8 | p[2]) << 8 | p[3]; }
KEEP uint64_t shifted(const uint8_t* p) { return ((uint64_t)p[1] << 24) + ((uint64_t)p[2] << 16); }
KEEP uint32_t with_gap(const uint8_t* p) { return p[0] | p[2] << 8; }
KEEP uint32_t top_lost(const uint8_t* p) { return (uint32_t)p[0] << 20 | (uint32_t)p[1] << 28; }

KEEP uint32_t written_between(uint8_t* p, uint8_t* q) {
  const uint32_t low = p[0];
  *q = 99;
  return low | p[1] << 8;
}

KEEP void put_big(uint8_t* p, uint32_t x) {
  p[3] = x;
  p[0] = x >> 24;
  p[1] = x >> 16;
  p[2] = x >> 8;
}

KEEP void put_middle(uint8_t* p, int32_t x) {
  p[0] = x >> 8;
  p[1] = x >> 16;
  p[2] = x >> 28;
}

KEEP int put_constants(uint8_t* p, const uint8_t* q) {
  p[0] = 1;
  p[1] = 2;
  const int seen = *q;
  p[2] = 3;
  p[3] = 0xf4;
  p[4] = 5;
  return seen;
}

int main(void) {
  uint8_t bytes[8] = {0x81, 0x92, 0xa3, 0xb4, 0xc5, 0xd6, 0xe7, 0xf8};
  printf("%x %x %lx %x %x\n", little(bytes + 1), big(bytes + 3), shifted(bytes), with_gap(bytes), top_lost(bytes));
  printf("%x\n", written_between(bytes, bytes));
  put_big(bytes, 0x01020384);
  put_middle(bytes + 4, -0x12345678);
  printf("%x %x\n", little(bytes), little(bytes + 4));
  printf("%d\n", put_constants(bytes + 1, bytes + 2));
  printf("%x %x\n", little(bytes), little(bytes + 4));
  return 0;
}

// Every atomic update on every size, and a race among threads that loses counts unless the loops are right.
// CLANG: -O0 -mcx16
// CLANG: -O2 -mcx16
#include <pthread.h>
#include <stdio.h>

#define TRY(Type)                                                                                             \
  {                                                                                                           \
    static Type cell;                                                                                         \
    Type expected = 3;                                                                                        \
    __atomic_store_n(&cell, (Type) - 77, __ATOMIC_SEQ_CST);                                                   \
    long long trace = __atomic_fetch_add(&cell, 200, __ATOMIC_RELAXED);                                       \
    trace += 3 * (long long)__atomic_fetch_and(&cell, 0x5d, __ATOMIC_ACQUIRE);                                \
    trace += 5 * (long long)__atomic_fetch_or(&cell, 0x22, __ATOMIC_RELEASE);                                 \
    trace += 7 * (long long)__atomic_xor_fetch(&cell, 0x0f, __ATOMIC_SEQ_CST);                                \
    trace += 11 * (long long)__atomic_fetch_nand(&cell, 0x3c, __ATOMIC_SEQ_CST);                              \
    trace += 13 * (long long)__atomic_fetch_max(&cell, 9, __ATOMIC_SEQ_CST);                                  \
    trace += 17 * (long long)__atomic_fetch_min(&cell, 4, __ATOMIC_SEQ_CST);                                  \
    trace += __atomic_compare_exchange_n(&cell, &expected, 50, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);        \
    trace += 19 * __atomic_compare_exchange_n(&cell, &expected, 60, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);   \
    trace += 23 * (long long)__atomic_exchange_n(&cell, (Type) - 2, __ATOMIC_SEQ_CST);                        \
    printf("%lld %lld\n", trace, (long long)(__atomic_load_n(&cell, __ATOMIC_ACQUIRE) >> (4 * sizeof cell))); \
  }

static double real;
static unsigned __int128 wide;
static unsigned parity;

static void* count(void* unused) {
  for (int i = 0; i < 20001; ++i) {
    __atomic_fetch_add(&real, 0.5, __ATOMIC_RELAXED);
    __atomic_fetch_add(&wide, 0xf000000000000001, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&parity, i, __ATOMIC_RELAXED);
  }
  return unused;
}

int main(void) {
  TRY(signed char) TRY(unsigned short) TRY(int) TRY(unsigned) TRY(long) TRY(__int128) pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], 0, count, 0);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], 0);
  double total;
  __atomic_load(&real, &total, __ATOMIC_ACQUIRE);
  printf("%f %lu %lu %u\n", total, (unsigned long)(wide >> 64), (unsigned long)wide, parity);
}

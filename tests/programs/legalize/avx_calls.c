// With AVX but not AVX2, 256-bit vectors travel in one register and are computed in two.
// CLANG: -O0 -mavx
// CLANG: -O2 -mavx
#include <immintrin.h>

#include "lanes.h"

typedef int Ints __attribute__((vector_size(32)));

__attribute__((noinline)) Ints mix(Ints a, double between, Ints b) { return a * b + (a >> 3) + (int)between; }

int main(void) {
  for (round_number = 0; round_number < 4; ++round_number) {
    const Ints a = input(Ints, 0), b = input(Ints, 1);
    const __m256 x = _mm256_cvtepi32_ps((__m256i)a);
    SHOW(mix(a, 2.5, b));
    SHOW(mix(a, 1, (Ints){1, 2, 3, 4, 5, 6, 7, 8}));
    SHOW(_mm256_hadd_ps(x, x * x));
    SHOW(_mm256_movemask_ps(x));
    SHOW(_mm256_cvtpd_ps(_mm256_cvtepi32_pd(input(__m128i, 2))));
    SHOW(_mm256_maskload_ps((const float*)&x, (__m256i)b));
  }
}

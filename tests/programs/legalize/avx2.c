// The functions of <immintrin.h>, from SSE3 to AVX2, that need an intrinsic.
// CLANG: -O0 -march=x86-64-v3
// CLANG: -O2 -march=x86-64-v3
#include <immintrin.h>

#include "lanes.h"

int main(void) {
  for (round_number = 0; round_number < 8; ++round_number) {
    const __m256i a = input(__m256i, 0), b = input(__m256i, 1), small = _mm256_srli_epi32(b, 26);
    const __m128i c = input(__m128i, 2), d = input(__m128i, 3);
    const __m256 x = _mm256_cvtepi32_ps(a) / 1000, y = _mm256_cvtepi32_ps(_mm256_srai_epi32(b, 20));
    const __m256d p = _mm256_cvtepi32_pd(c) / 7, q = _mm256_cvtepi32_pd(d);
    const __m128 z = _mm256_castps256_ps128(x);
    SHOW(_mm_shuffle_epi8(c, d));
    SHOW(_mm256_shuffle_epi8(a, b));
    SHOW(_mm256_alignr_epi8(a, b, 5));
    SHOW(_mm_hadd_epi16(c, d));
    SHOW(_mm256_hsubs_epi16(a, b));
    SHOW(_mm256_maddubs_epi16(a, b));
    SHOW(_mm256_mulhrs_epi16(a, b));
    SHOW(_mm_sign_epi8(c, d));
    SHOW(_mm256_madd_epi16(a, b));
    SHOW(_mm256_packus_epi32(a, b));
    SHOW(_mm256_mul_epi32(a, b));
    SHOW(_mm256_sad_epu8(a, b));
    SHOW(_mm256_mpsadbw_epu8(a, b, 9));
    SHOW(_mm_minpos_epu16(c));
    SHOW(_mm256_movemask_epi8(a));
    SHOW(_mm256_movemask_pd(p));
    SHOW(_mm256_sllv_epi32(a, small));
    SHOW(_mm256_srav_epi32(a, small));
    SHOW(_mm256_srl_epi16(a, _mm_cvtsi32_si128(3)));
    SHOW(_mm256_slli_epi64(a, round_number * 10));
    SHOW(_mm256_permutevar8x32_epi32(a, b));
    SHOW(_mm256_permutevar_ps(x, b));
    SHOW(_mm256_permute2x128_si256(a, b, 0x21));
    SHOW(_mm256_blendv_epi8(a, b, small << 3));
    SHOW(_mm256_blendv_pd(p, q, p));
    SHOW(_mm256_testz_si256(a, ~a));
    SHOW(_mm256_testc_si256(a, b));
    SHOW(_mm_testnzc_si128(c, d));
    SHOW(_mm256_hadd_ps(x, y));
    SHOW(_mm256_addsub_pd(p, q));
    SHOW(_mm256_dp_ps(x, y, 0xf3));
    SHOW(_mm256_fnmadd_ps(x, y, x));
    SHOW(_mm256_round_ps(x, 9));
    SHOW(_mm_ceil_ss(z * z, z));
    SHOW(_mm256_cmp_pd(p, q, _CMP_GT_OQ));
    SHOW(_mm_insert_ps(z, z * z, 0x94));
    SHOW(_mm256_cvtpd_ps(p));
    SHOW(_mm256_cvtpd_epi32(p));
    SHOW(_mm256_cvttps_epi32(x));
    SHOW(_mm256_cvtph_ps(_mm256_cvtps_ph(y, 0)));
    SHOW(_mm256_maskload_epi32((const int*)pool, a));
    SHOW(_mm256_lddqu_si256((const __m256i*)(pool + 1)));
    SHOW(_mm256_i32gather_epi32((const int*)pool, small, 2));
    SHOW(_mm256_mask_i64gather_epi32(c, (const int*)pool, _mm256_srli_epi64(a, 60), d, 4));
    SHOW(_pdep_u64(c[0], c[1]));
    SHOW(_pext_u32(c[0], c[1]));
    SHOW(_bzhi_u32(c[0], small[0]));
    SHOW(_bextr_u64(c[0], 5, d[0] & 31));
    __m256d stored = p;
    _mm256_maskstore_pd((double*)&stored, a, q);
    SHOW(stored);
  }
}

// The functions of <emmintrin.h> and <xmmintrin.h> that need an intrinsic or a special lowering.
#include <emmintrin.h>

#include "lanes.h"

int main(void) {
  for (round_number = 0; round_number < 12; ++round_number) {
    const __m128i a = input(__m128i, 0), b = input(__m128i, 1), small = _mm_srli_epi64(input(__m128i, 2), 58);
    const __m128 x = _mm_cvtepi32_ps(a) / 1000, y = _mm_cvtepi32_ps(_mm_srai_epi32(b, 20));
    const __m128d p = _mm_cvtps_pd(x), q = _mm_cvtepi32_pd(b);
    SHOW(_mm_madd_epi16(a, b));
    SHOW(_mm_mulhi_epi16(a, b));
    SHOW(_mm_mulhi_epu16(a, b));
    SHOW(_mm_mul_epu32(a, b));
    SHOW(_mm_avg_epu8(a, b));
    SHOW(_mm_avg_epu16(a, b));
    SHOW(_mm_sad_epu8(a, b));
    SHOW(_mm_adds_epi8(a, b));
    SHOW(_mm_subs_epu16(a, b));
    SHOW(_mm_packs_epi16(a, b));
    SHOW(_mm_packs_epi32(a, b));
    SHOW(_mm_packus_epi16(a, b));
    SHOW(_mm_sll_epi16(a, small));
    SHOW(_mm_srl_epi32(a, small));
    SHOW(_mm_sra_epi32(a, small));
    SHOW(_mm_sll_epi64(a, small));
    SHOW(_mm_slli_epi32(a, round_number * 3));
    SHOW(_mm_srai_epi16(a, 300));
    SHOW(_mm_srli_epi64(a, 7));
    SHOW(_mm_slli_si128(a, 3));
    SHOW(_mm_srli_si128(a, 5));
    SHOW(_mm_shufflelo_epi16(a, 27));
    SHOW(_mm_unpackhi_epi8(a, b));
    SHOW(_mm_movemask_epi8(a));
    SHOW(_mm_movemask_ps(x));
    SHOW(_mm_movemask_pd(q));
    SHOW(_mm_insert_epi16(a, round_number, 5));
    SHOW(_mm_min_ps(x, y));
    SHOW(_mm_max_ss(x, y));
    SHOW(_mm_min_sd(p, q));
    SHOW(_mm_max_pd(p, q));
    SHOW(_mm_sqrt_sd(p, q * q));
    SHOW(_mm_rcp_ps(y));
    SHOW(_mm_rsqrt_ss(y * y));
    SHOW(_mm_cmplt_ss(x, y));
    SHOW(_mm_cmpnge_sd(p, q));
    SHOW(_mm_cmpord_ps(x, y));
    SHOW(_mm_comilt_ss(x, y));
    SHOW(_mm_ucomige_sd(p, q));
    SHOW(_mm_comineq_sd(p, p));
    SHOW(_mm_cvtps_epi32(x));
    SHOW(_mm_cvttps_epi32(x));
    SHOW(_mm_cvtpd_epi32(p));
    SHOW(_mm_cvttpd_epi32(p));
    SHOW(_mm_cvtpd_ps(q));
    SHOW(_mm_cvtss_si32(x));
    SHOW(_mm_cvttsd_si64(p));
    SHOW(_mm_cvtsd_ss(x, q));
    SHOW(_mm_cvtsi32_sd(p, round_number));
    __m128i stored = a;
    _mm_maskmoveu_si128(b, _mm_slli_epi16(a, 3), (char*)&stored);
    _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause(), _mm_clflush(&stored);
    SHOW(stored);
  }
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  SHOW(_MM_GET_ROUNDING_MODE());
}

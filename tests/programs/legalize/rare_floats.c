// long double, __float128 and _Float16: arithmetic, comparisons, conversions and calls.
// CLANG: -O0 -fno-math-errno
// CLANG: -O2 -fno-math-errno
#include <stdio.h>

static volatile double inputs[] = {
    0.0, -0.0, 1.0 / 3, -2.5, 1000.25, 6e4, 1e19, -1e30, __builtin_inf(), __builtin_nan("")};
enum { count = sizeof inputs / sizeof *inputs };

static void show(long double value) { printf(value != value ? " nan" : " %La", value); }

#define TRY(Type)                                                                                          \
  for (int i = 0; i < count; ++i) {                                                                        \
    const Type a = inputs[i];                                                                              \
    for (int j = 0; j < count; ++j) {                                                                      \
      const Type b = inputs[j];                                                                            \
      show((Type)(a + b)), show((Type)(a - b)), show((Type)(a * b)), show((Type)(a / b));                  \
      printf(" %d%d%d%d%d%d%d\n", a<b, a <= b, a> b, a >= b, a == b, a != b, __builtin_isunordered(a, b)); \
    }                                                                                                      \
    show(-a), show((float)a), show((double)a), show((_Float16)a), show((__float128)a);                     \
    printf(" %d %d %d", __builtin_isinf(a), __builtin_isnormal(a), a == a && __builtin_signbit(a));        \
    if (a > -1 && (double)a < 1.8e19) show((Type)(unsigned long)a);                                        \
    if ((double)a > -1e35 && (double)a < 1e35)                                                             \
      show((Type)((__int128)a + 1)), show((Type)(unsigned __int128)(__int128)a);                           \
    if (a > -3e4 && a < 3e4) show((Type)(short)a);                                                         \
    putchar('\n');                                                                                         \
  }

int main(void) {
  TRY(long double)
  TRY(__float128)
  TRY(_Float16)
  for (int i = 0; i < count - 1; ++i) {
    const long double a = inputs[i];
    int exponent = 0;
    long double whole;
    show(__builtin_fabsl(a)), show(__builtin_sqrtl(a)), show(__builtin_floorl(a)), show(__builtin_copysignl(3, a));
    show(__builtin_fmodl(a, 7)), show(__builtin_frexpl(a, &exponent)), show(__builtin_modfl(a, &whole)), show(whole);
    show(__builtin_ldexpl(a, i)), show(__builtin_powil(a, i)), show(__builtin_fmaxl(a, 1)), show(__builtin_roundl(a));
    printf(" %d\n", i < count - 2 ? exponent : 0);
  }
}

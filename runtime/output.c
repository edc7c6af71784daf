// Numbers are formatted here and put straight into stdout's own buffer, so they stay in order with the program's
// printf.
#include <stdint.h>

#include "runtime/libc.h"
#include "runtime/lightc_runtime.h"

// Text is built backwards from the middle of a scratch array: each prepend function returns the new start. The second
// half lets the text be copied in one piece of fixed size.
enum { longest_text = 32, scratch_size = 2 * longest_text };

static inline void write_scratch(const char* begin, const char* end) {
  FILE* stream = &standard_output;
  const bool locked = lock(stream);
  if (stream->_IO_write_end - stream->_IO_write_ptr >= longest_text) {
    __builtin_memcpy(stream->_IO_write_ptr, begin, longest_text);
    stream->_IO_write_ptr += end - begin;
  } else {
    for (; begin < end; begin++) __putc_unlocked_body(*begin, stream);
  }
  unlock(stream, locked);
}

static inline void write_byte(char byte) {
  const bool locked = lock(&standard_output);
  __putc_unlocked_body(byte, &standard_output);
  unlock(&standard_output, locked);
}

static inline char* prepend_two_digits(char* text, uint32_t value) {
  static const char pairs[] =
      "00010203040506070809101112131415161718192021222324252627282930313233343536373839404142434445464748495051525354"
      "555657585960616263646566676869707172737475767778798081828384858687888990919293949596979899";
  __builtin_memcpy(text - 2, &pairs[2 * value], 2);
  return text - 2;
}

static inline char* prepend_decimal(char* text, uint32_t value) {
  for (; value >= 100; value /= 100) text = prepend_two_digits(text, value % 100);
  return prepend_two_digits(text, value) + (value < 10);
}

static void write_int(int value) {
  char scratch[scratch_size];
  char* text = prepend_decimal(scratch + longest_text, value < 0 ? -(uint32_t)value : (uint32_t)value);
  if (value < 0) *--text = '-';
  write_scratch(text, scratch + longest_text);
}

// "%f". A float times a million is exact in a double, so rounding that to an integer rounds just as printf does.
static void write_fixed(float value) {
  const double millionths = __builtin_fabs(value) * 1e6;
  if (!(millionths < 4e15)) {
    libc_fprintf(&standard_output, 0, "%f", value);
    return;
  }
  const uint64_t rounded = (uint64_t)(millionths + 0x1p52 - 0x1p52);
  char scratch[scratch_size];
  // A leading 1 keeps the fraction's zeros, and the point takes its place.
  char* text = prepend_decimal(scratch + longest_text, (uint32_t)(1000000 + rounded % 1000000));
  *text = '.';
  text = prepend_decimal(text, (uint32_t)(rounded / 1000000));
  if (__builtin_signbit(value)) *--text = '-';
  write_scratch(text, scratch + longest_text);
}

static char* prepend_hexadecimal_fraction(char* text, uint32_t six_digits) {
  if (six_digits == 0) return text;
  const int zeros = __builtin_ctz(six_digits) / 4;
  for (int digit = zeros; digit < 6; digit++) *--text = "0123456789abcdef"[(six_digits >> (4 * digit)) & 15];
  *--text = '.';
  return text;
}

// "%a". As a double, every finite float but zero is normal.
static void write_hexadecimal(float value) {
  if (!__builtin_isfinite(value)) {
    libc_fprintf(&standard_output, 0, "%a", value);
    return;
  }
  const union {
    double real;
    uint64_t bits;
  } wide = {.real = value};
  const int exponent = value == 0 ? 0 : (int)((wide.bits >> 52) & 0x7ff) - 1023;
  char scratch[scratch_size];
  char* text = prepend_decimal(scratch + longest_text, (uint32_t)(exponent < 0 ? -exponent : exponent));
  *--text = exponent < 0 ? '-' : '+';
  *--text = 'p';
  text = prepend_hexadecimal_fraction(text, (wide.bits >> 28) & 0xffffff);
  *--text = value == 0 ? '0' : '1';
  *--text = 'x';
  *--text = '0';
  if (__builtin_signbit(value)) *--text = '-';
  write_scratch(text, scratch + longest_text);
}

OVERRIDABLE void output(int value) {
  write_int(value);
  write_byte('\n');
}

OVERRIDABLE void outputFloat(float value) {
  write_fixed(value);
  write_byte('\n');
}

OVERRIDABLE void neg_idx_except(void) {
  libc_fputs("negative index exception\n", &standard_output);
  // These are the steps of exit(), which has no reserved alias.
  libc_run_exit_handlers(NULL);
  libc_fflush(NULL);
  libc_exit_now(0);
}

OVERRIDABLE void putint(int value) { write_int(value); }
OVERRIDABLE void putch(int byte) { write_byte((char)byte); }
OVERRIDABLE void putfloat(float value) { write_hexadecimal(value); }
OVERRIDABLE void putstr(const char* text) { libc_fputs(text, &standard_output); }

OVERRIDABLE void putarray(int count, const int* values) {
  write_int(count);
  write_byte(':');
  for (int i = 0; i < count; i++) {
    write_byte(' ');
    write_int(values[i]);
  }
  write_byte('\n');
}

OVERRIDABLE void putfarray(int count, const float* values) {
  write_int(count);
  write_byte(':');
  for (int i = 0; i < count; i++) {
    write_byte(' ');
    write_hexadecimal(values[i]);
  }
  write_byte('\n');
}

OVERRIDABLE void putf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  libc_vfprintf(&standard_output, 0, format, arguments);
  va_end(arguments);
}

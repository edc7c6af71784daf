// Numbers are formatted here and put straight into stdout's own buffer, so they stay in order with the program's
// printf.
#include <stdint.h>

#include "runtime/libc.h"
#include "runtime/lightc_runtime.h"

// Text is built backwards from the end of a scratch array: each prepend function returns the new start.
enum { scratch_size = 32 };

static void write_bytes(const char* begin, const char* end) {
  FILE* stream = &standard_output;
  const bool locked = lock(stream);
  if (stream->_IO_write_end - stream->_IO_write_ptr >= end - begin) {
    char* target = stream->_IO_write_ptr;
    while (begin < end) *target++ = *begin++;
    stream->_IO_write_ptr = target;
  } else {
    for (; begin < end; begin++) __putc_unlocked_body(*begin, stream);
  }
  unlock(stream, locked);
}

static void write_byte(char byte) { write_bytes(&byte, &byte + 1); }

static inline char* prepend_decimal(char* text, uint64_t value, int least_digits) {
  do {
    *--text = (char)('0' + value % 10);
    value /= 10;
  } while (--least_digits > 0 || value != 0);
  return text;
}

static void write_int(int value) {
  char scratch[scratch_size];
  char* text = prepend_decimal(scratch + scratch_size, (uint64_t)(value < 0 ? -(int64_t)value : value), 1);
  if (value < 0) *--text = '-';
  write_bytes(text, scratch + scratch_size);
}

// "%f". A float times a million is exact in a double, so rounding that to an integer rounds just as printf does.
static void write_fixed(float value) {
  const double millionths = __builtin_fabs(value) * 1e6;
  if (!(millionths < 0x1p52)) {
    libc_fprintf(&standard_output, 0, "%f", value);
    return;
  }
  const uint64_t rounded = (uint64_t)(millionths + 0x1p52 - 0x1p52);
  char scratch[scratch_size];
  char* text = prepend_decimal(scratch + scratch_size, rounded % 1000000, 6);
  *--text = '.';
  text = prepend_decimal(text, rounded / 1000000, 1);
  if (__builtin_signbit(value)) *--text = '-';
  write_bytes(text, scratch + scratch_size);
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
  char* text = prepend_decimal(scratch + scratch_size, (uint64_t)(exponent < 0 ? -exponent : exponent), 1);
  *--text = exponent < 0 ? '-' : '+';
  *--text = 'p';
  text = prepend_hexadecimal_fraction(text, (wide.bits >> 28) & 0xffffff);
  *--text = value == 0 ? '0' : '1';
  *--text = 'x';
  *--text = '0';
  if (__builtin_signbit(value)) *--text = '-';
  write_bytes(text, scratch + scratch_size);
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

// Numbers are parsed straight from stdin's own buffer, so they stay in order with the program's scanf and getchar.
#include <stdint.h>

#include "runtime/libc.h"
#include "runtime/lightc_runtime.h"

static inline int peek(void) {
  FILE* stream = &standard_input;
  return stream->_IO_read_ptr < stream->_IO_read_end ? (unsigned char)*stream->_IO_read_ptr : libc_refill(stream);
}

// Consumes the byte that peek() gave, and peeks at the next.
static inline int advance(void) {
  standard_input._IO_read_ptr++;
  return peek();
}

static inline bool is_space(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
static inline bool is_digit(int byte) { return byte >= '0' && byte <= '9'; }

static inline int skip_spaces(void) {
  int byte = peek();
  while (is_space(byte)) byte = advance();
  return byte;
}

// As %d does, this saturates to a long and then truncates to an int.
static int scan_int(void) {
  int byte = skip_spaces();
  const bool negative = byte == '-';
  if (negative || byte == '+') byte = advance();
  uint64_t magnitude = 0;
  for (; is_digit(byte); byte = advance()) {
    magnitude = magnitude > INT64_MAX / 10 ? UINT64_MAX : magnitude * 10 + (uint64_t)(byte - '0');
  }
  if (magnitude > INT64_MAX) return negative ? 0 : -1;
  return (int)(negative ? -magnitude : magnitude);
}

// A float literal, taken apart: its value is significand * (hexadecimal ? 2 : 10)^exponent.
typedef struct {
  bool negative;
  bool hexadecimal;
  int64_t significand;
  int exponent;
} Literal;

static inline int digit_value(int byte, bool hexadecimal) {
  if (is_digit(byte)) return byte - '0';
  const int letter = (byte | ' ') - 'a';
  return hexadecimal && letter >= 0 && letter < 6 ? letter + 10 : -1;
}

// These parsers return where they stopped, or NULL for anything unusual. A space ends the text, so none needs a bound.
static char* parse_significand(char* text, Literal* literal) {
  int digits = 0;
  bool fraction = false;
  for (;; text++) {
    const int digit = digit_value(*text, literal->hexadecimal);
    if (digit >= 0) {
      if (++digits > 15) return NULL;
      literal->significand = literal->significand * (literal->hexadecimal ? 16 : 10) + digit;
      if (fraction) literal->exponent -= literal->hexadecimal ? 4 : 1;
    } else if (*text == '.' && !fraction) {
      fraction = true;
    } else {
      return digits > 0 ? text : NULL;
    }
  }
}

static char* parse_exponent(char* text, Literal* literal) {
  if ((*text | ' ') != (literal->hexadecimal ? 'p' : 'e')) return text;
  const bool negative = *++text == '-';
  if (negative || *text == '+') text++;
  if (!is_digit(*text)) return NULL;
  int exponent = 0;
  for (; is_digit(*text) && exponent < 1000; text++) exponent = exponent * 10 + (*text - '0');
  literal->exponent += negative ? -exponent : exponent;
  return text;
}

static char* parse_literal(char* text, Literal* literal) {
  literal->negative = *text == '-';
  if (literal->negative || *text == '+') text++;
  literal->hexadecimal = text[0] == '0' && (text[1] | ' ') == 'x';
  text = parse_significand(literal->hexadecimal ? text + 2 : text, literal);
  return text ? parse_exponent(text, literal) : NULL;
}

typedef union {
  double real;
  uint64_t bits;
} Double;

// Gives the correctly rounded magnitude where one operation on exact doubles can (Clinger's fast path).
static bool evaluate(const Literal* literal, float* result) {
  static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                         1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const int exponent = literal->exponent;
  const int limit = literal->hexadecimal ? 900 : 22;
  if (literal->significand >> 53 || exponent < -limit || exponent > limit) return false;
  Double value = {.real = (double)literal->significand};
  if (literal->hexadecimal) {
    value.real *= (Double){.bits = (uint64_t)(1023 + exponent) << 52}.real;
  } else {
    value.real = exponent < 0 ? value.real / powers_of_ten[-exponent] : value.real * powers_of_ten[exponent];
    // Halfway between two floats, the second rounding could go the wrong way.
    if ((value.bits & 0x1fffffff) == 0x10000000) return false;
  }
  *result = (float)value.real;
  return true;
}

// Takes the next word if it lies wholly in the buffer and is an ordinary literal.
static bool scan_buffered_float(float* result) {
  char* end = standard_input._IO_read_ptr;
  while (end < standard_input._IO_read_end && !is_space(*end)) end++;
  if (end == standard_input._IO_read_end) return false;
  Literal literal = {0};
  if (parse_literal(standard_input._IO_read_ptr, &literal) != end || !evaluate(&literal, result)) return false;
  if (literal.negative) *result = -*result;
  standard_input._IO_read_ptr = end;
  return true;
}

static float scan_float(void) {
  float value = 0;
  if (skip_spaces() != EOF && !scan_buffered_float(&value)) libc_fscanf(&standard_input, "%a", &value);
  return value;
}

static int read_int(void) {
  const bool locked = lock(&standard_input);
  const int value = scan_int();
  unlock(&standard_input, locked);
  return value;
}

static float read_float(void) {
  const bool locked = lock(&standard_input);
  const float value = scan_float();
  unlock(&standard_input, locked);
  return value;
}

OVERRIDABLE int input(void) { return read_int(); }
OVERRIDABLE int getint(void) { return read_int(); }
OVERRIDABLE float getfloat(void) { return read_float(); }

OVERRIDABLE int getch(void) {
  const bool locked = lock(&standard_input);
  const int byte = __getc_unlocked_body(&standard_input);
  unlock(&standard_input, locked);
  return (signed char)byte;
}

OVERRIDABLE int getarray(int* values) {
  const int count = read_int();
  for (int i = 0; i < count; i++) values[i] = read_int();
  return count;
}

OVERRIDABLE int getfarray(float* values) {
  const int count = read_int();
  for (int i = 0; i < count; i++) values[i] = read_float();
  return count;
}

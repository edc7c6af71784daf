// Integer and floating-point literals.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <vector>

#include "ir/support/format.hpp"
#include "ir/text/float_bits.hpp"
#include "ir/text/parser.hpp"
#include "ir/verify/limits.hpp"

namespace lightir::text {

namespace {

/// An integer in 32-bit pieces, the lowest first, that wraps round.
class WideInteger {
 public:
  explicit WideInteger(unsigned bits) : bits_(bits), pieces_((bits + 31) / 32) {}

  void multiply_add(uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (uint32_t& piece : pieces_) {
      carry += uint64_t{piece} * factor;
      piece = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
  }
  void negate() {
    for (uint32_t& piece : pieces_) piece = ~piece;
    multiply_add(1, 1);
  }
  /// Takes the highest bit that is set for the sign, as LLVM does with `s0x`.
  void extend_highest_bit() {
    size_t count = pieces_.size();
    while (count > 0 && pieces_[count - 1] == 0) --count;
    if (count == 0) return;
    pieces_[count - 1] |= ~uint32_t{0} << floor_log2(pieces_[count - 1]);
    std::fill(pieces_.begin() + static_cast<ptrdiff_t>(count), pieces_.end(), ~uint32_t{0});
  }
  std::string_view bytes() {
    if (bits_ % 32 != 0) pieces_.back() &= low_mask(bits_ % 32);
    return {reinterpret_cast<const char*>(pieces_.data()), (bits_ + 7) / 8};
  }

 private:
  unsigned bits_;
  std::vector<uint32_t> pieces_;
};

/// What from_chars leaves unsaid: whether a decimal out of range is too large or too small.
bool is_huge(std::string_view decimal) {
  const size_t exponent = decimal.find_first_of("eE");
  if (exponent != std::string_view::npos) return decimal[exponent + 1] != '-';
  return decimal.find_first_of("123456789") < decimal.find('.');
}

}  // namespace

Constant* Parser::read_number(Type* type) {
  if (type->is_word_integer()) return ConstantInt::get(type, read_word_integer(type));
  if (type->is_integer_type()) return read_wide_integer(type);
  if (type->is_floating_point()) {
    const __uint128_t bits = read_floating_point(type);
    return Constant::from_bytes(type, {reinterpret_cast<const char*>(&bits), type->store_size()});
  }
  const char* help = "";
  if (type->is_pointer_type()) help = "the null pointer is 'null', and inttoptr makes any other from a number";
  if (type->is_aggregate() || type->is_vector_type()) help = "for all zeros, write zeroinitializer";
  fail(formatted("this is a number, but {} expects {}", consumer_, type->print()), help);
}

// As in LLVM, the bits that the type lacks are dropped.
uint64_t Parser::read_word_integer(Type* type) {
  const bool is_negative = peek() == '-';
  size_t length = is_digit(peek()) ? 0 : 1;
  uint64_t value = 0;
  for (; is_digit(peek(length)); ++length) value = value * 10 + (peek(length) - '0');
  if (is_name_character(peek(length))) {
    const bool is_hexadecimal = peek(length) == 'x';
    fail(formatted("'{}' is not an integer, but {} expects {}", peek_word(), consumer_, type->print()),
         is_hexadecimal ? "a hexadecimal integer starts with u0x"
                        : "floating-point numbers have the type float or double");
  }
  advance(length);
  return is_negative ? 0 - value : value;
}

Constant* Parser::read_wide_integer(Type* type) {
  const char prefix = peek();
  const bool is_hexadecimal = prefix == 'u' || prefix == 's';
  if (prefix == '+') advance(1);
  const std::string_view digits = peek_word().substr(is_hexadecimal ? 3 : prefix == '-');
  const int base = is_hexadecimal ? 16 : 10;
  if (digits.size() > limits::integer_bits / 3) fail("this number is longer than any integer type");
  WideInteger value(type->bits());
  for (const char digit : digits) {
    if (hex_value(digit) < 0 || hex_value(digit) >= base) fail_expected("an integer");
    value.multiply_add(base, hex_value(digit));
  }
  if (prefix == '-') value.negate();
  if (prefix == 's') value.extend_highest_bit();
  read_word();
  return Constant::from_bytes(type, value.bytes());
}

__uint128_t Parser::read_floating_point(Type* type) {
  if (peek() == '0' && peek(1) == 'x') return read_hexadecimal_floating_point(type);
  const Location start = location();
  const char* first = text().data() + start + (peek() == '+');
  double value = 0;
  const auto [end, status] = std::from_chars(first, text().data() + text().size(), value);
  const std::string_view decimal(first, end);
  if (status == std::errc::result_out_of_range)
    value = std::copysign(is_huge(decimal) ? HUGE_VAL : 0, *first == '-' ? -1 : 1);
  if (is_name_character(*end)) fail_expected("a floating-point number", "a number takes no suffix");
  advance(end - text().data() - start);

  __uint128_t bits = double_to_bits(type, value);
  const bool is_exact = type->bits() >= 64 || bits_to_double(type, static_cast<uint64_t>(bits)) == value;
  if (type->is_float_type() && !is_exact) {
    // Rounding twice, through a double, could miss the nearest float.
    auto single = static_cast<float>(value);
    std::from_chars(first, end, single);
    bits = std::bit_cast<uint32_t>(single);
  }
  const char* problem = nullptr;
  if (decimal.find('.') == std::string_view::npos) problem = "needs a decimal point in LLVM to be a";
  if (!is_exact) problem = "is not exactly a";
  if (type->bits() > 64) problem = "is read as a double, as LLVM takes no decimal for the type";
  if (problem) {
    scope_.diagnostics.warn(error_since(start, formatted("'{}' {} {}", decimal, problem, type->print()),
                                        "write it as " + spell_floating_point(type, bits)));
  }
  return bits;
}

// Plain 0x gives the bits of a double, whatever the type. A letter after it names another format.
__uint128_t Parser::read_hexadecimal_floating_point(Type* type) {
  const Location start = location();
  std::string_view digits = read_word().substr(2);
  const char format = digits.empty() || hex_value(digits[0]) >= 0 ? '\0' : digits[0];
  if (format) digits.remove_prefix(1);
  const size_t most_digits = format ? type->bits() / 4 : 16;
  const bool is_long_enough = type->bits() > 64 && format ? digits.size() == most_digits : !digits.empty();
  if ((format && format != format_letter(type)) || digits.size() > most_digits || !is_long_enough ||
      !std::ranges::all_of(digits, [](char digit) { return hex_value(digit) >= 0; })) {
    throw error_since(start, formatted("this is not a hexadecimal {}", type->print()));
  }
  __uint128_t bits = 0;
  for (const char digit : digits) bits = bits << 4 | hex_value(digit);
  if (format) return format == 'L' ? bits << 64 | bits >> 64 : bits;

  const auto value = std::bit_cast<double>(static_cast<uint64_t>(bits));
  const __uint128_t result = double_to_bits(type, value);
  if (type->bits() < 64 && std::bit_cast<uint64_t>(bits_to_double(type, static_cast<uint64_t>(result))) != bits) {
    throw error_since(start, formatted("this is not exactly a {}", type->print()),
                      formatted("16 digits give the bits of a double, even for a {}; the nearest is {}", type->print(),
                                spell_floating_point(type, result)));
  }
  return result;
}

}  // namespace lightir::text

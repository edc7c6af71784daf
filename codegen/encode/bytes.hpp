// Appending numbers to a binary file's bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace lightir::x86 {

/// As it lies in memory.
template <typename T>
void append(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Overwrites `size` bytes.
inline void patch(std::string& out, size_t offset, int64_t value, unsigned size = 4) {
  std::memcpy(&out[offset], &value, size);
}

inline void append_bytes(std::string& out, std::initializer_list<uint8_t> bytes) {
  out.append(bytes.begin(), bytes.end());
}

inline void append_c_string(std::string& out, std::string_view text) {
  (out += text.substr(0, text.find('\0'))) += '\0';
}

/// DWARF's LEB128: seven bits in each byte, the lowest first.
inline void append_unsigned(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

inline void append_signed(std::string& out, int64_t value) {
  for (; value >= 0x40 || value < -0x40; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value & 0x7F);
}

}  // namespace lightir::x86

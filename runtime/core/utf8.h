// Reads UTF-8.
#pragma once

#include <cstddef>
#include <string_view>

namespace oikos::rt {

/// A byte that is not part of any UTF-8 character counts as a character of its own, which is not `valid`.
struct Character {
  char32_t code;
  std::size_t size;
  bool valid = true;
};

constexpr bool within(char32_t code, char32_t first, char32_t last) { return code >= first && code <= last; }

constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// Of a text that is not empty.
Character first_character(std::string_view text);

}  // namespace oikos::rt

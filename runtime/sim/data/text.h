// UTF-8 text, handled the same way in every locale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/core/utf8.h"

namespace oikos::sim {

using rt::Character;
using rt::first_character;

/// Of a text that is not empty.
Character last_character(std::string_view text);

std::size_t count_characters(std::string_view text);

/// The offset just past the first `count` characters, or the size of a shorter text.
std::size_t skip_characters(std::string_view text, std::size_t count);

/// The offset of the first byte that is NUL or is not UTF-8, or npos.
std::size_t find_bad_byte(std::string_view text);

/// Includes line ends, and the no-break and thin spaces.
bool is_space(char32_t code);

std::string_view trim(std::string_view text);

/// Lowers the letters of the Latin, Greek and Cyrillic alphabets.
std::u32string lower_case(std::string_view text);

/// Equal for names that differ only in case, spaces, hyphens and underscores: `Tax Rate` and `tax_rate`.
std::u32string loose_name(std::string_view name);

/// Safe for a terminal: control characters and bad bytes are spelled out as escapes.
std::string printable(std::string_view text);

/// A user's text as a message shows it: printable, cut short if it is long, and in backticks.
std::string quote(std::string_view text);

}  // namespace oikos::sim

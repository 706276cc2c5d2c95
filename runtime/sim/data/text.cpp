#include "runtime/sim/data/text.h"

#include <algorithm>
#include <array>

namespace oikos::sim {
namespace {

using rt::is_continuation;
using rt::within;

char32_t to_lower(char32_t code) {
  if (within(code, U'A', U'Z') || within(code, U'À', U'Ö') || within(code, U'Ø', U'Þ') || within(code, U'Α', U'Ω') ||
      within(code, U'А', U'Я')) {
    return code + 0x20;
  }
  if (within(code, U'Ѐ', U'Џ')) return code + 0x50;
  // Here each capital stands just before its small letter.
  if (within(code, U'Ā', U'į') || within(code, U'Ŋ', U'ŷ')) return code | 1U;
  if (within(code, U'Ĺ', U'ň') || within(code, U'Ź', U'ž')) return code + (code & 1U);
  return code;
}

/// Controls, and the marks that hide, break or reorder text.
bool is_unprintable(char32_t code) {
  return code < 0x20 || within(code, 0x7F, 0x9F) || code == 0x200B || within(code, 0x200E, 0x200F) ||
         within(code, 0x2028, 0x202E) || within(code, 0x2060, 0x2069) || code == 0xFEFF;
}

std::string hexadecimal(char32_t code, std::size_t digits) {
  std::string text(digits, '0');
  for (; digits > 0; code /= 16) text[--digits] = "0123456789ABCDEF"[code % 16];
  return text;
}

std::string escape(char32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return code <= 0xFF ? "\\x" + hexadecimal(code, 2) : "\\u" + hexadecimal(code, 4);
}

}  // namespace

Character last_character(std::string_view text) {
  std::size_t size = 1;
  while (size < std::min<std::size_t>(4, text.size()) && is_continuation(text[text.size() - size])) ++size;
  const Character last = first_character(text.substr(text.size() - size));
  return last.size == size ? last : first_character(text.substr(text.size() - 1));
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(first_character(text).size);
  return count;
}

std::size_t skip_characters(std::string_view text, std::size_t count) {
  std::size_t offset = 0;
  for (; count > 0 && offset < text.size(); --count) offset += first_character(text.substr(offset)).size;
  return offset;
}

std::size_t find_bad_byte(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size();) {
    if (static_cast<signed char>(text[offset]) > 0) {
      ++offset;
      continue;
    }
    const Character next = first_character(text.substr(offset));
    if (!next.valid || next.code == 0) return offset;
    offset += next.size;
  }
  return std::string_view::npos;
}

bool is_space(char32_t code) {
  return code == ' ' || within(code, '\t', '\r') || code == 0xA0 || within(code, 0x2000, 0x200B) || code == 0x202F ||
         code == 0x205F || code == 0x3000 || code == 0xFEFF;
}

std::string_view trim(std::string_view text) {
  const auto is_plain = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  const auto is_padding = [](Character character) { return character.valid && is_space(character.code); };
  while (!text.empty() && !is_plain(text.front()) && is_padding(first_character(text))) {
    text.remove_prefix(first_character(text).size);
  }
  while (!text.empty() && !is_plain(text.back()) && is_padding(last_character(text))) {
    text.remove_suffix(last_character(text).size);
  }
  return text;
}

std::u32string lower_case(std::string_view text) {
  std::u32string lowered;
  while (!text.empty()) {
    const Character next = first_character(text);
    lowered += to_lower(next.code);
    text.remove_prefix(next.size);
  }
  return lowered;
}

std::u32string loose_name(std::string_view name) {
  std::u32string loose = lower_case(name);
  std::erase_if(loose, [](char32_t code) { return is_space(code) || code == '_' || code == '-'; });
  return loose;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.valid && !is_unprintable(next.code)) {
      shown += text.substr(0, next.size);
    } else {
      shown += escape(next.code);
    }
    text.remove_prefix(next.size);
  }
  return shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t most_characters = 60;
  const std::size_t end = skip_characters(text, most_characters);
  return '`' + printable(text.substr(0, end)) + (end < text.size() ? "...`" : "`");
}

}  // namespace oikos::sim

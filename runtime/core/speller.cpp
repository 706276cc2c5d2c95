#include "runtime/core/speller.h"

#include <array>
#include <charconv>
#include <cmath>

namespace oikos::rt {
namespace {

template <class... Arguments>
void append_chars(std::string& text, Arguments... arguments) {
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), arguments...).ptr;
  text.append(digits.data(), end - digits.data());
}

}  // namespace

void append_int(std::string& text, std::int64_t number) { append_chars(text, number); }

void append_real(std::string& text, double number) {
  const double size = std::abs(number);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e16);
  append_chars(text, number, plain ? std::chars_format::fixed : std::chars_format::scientific);
}

void Speller::append(std::string& text, Tag tag, Cell cell) const {
  switch (tag.kind) {
    case Kind::Real:
      return append_real(text, cell.real);
    case Kind::Int:
      return append_int(text, cell.integer);
    case Kind::Bool:
      text += cell.integer != 0 ? "true" : "false";
      return;
    case Kind::Text:
      text += state_.texts[cell.integer];
      return;
    case Kind::Enum:
      text += state_.model.enums[tag.target].keys[static_cast<std::int32_t>(cell.integer)];
      return;
    case Kind::Row:
      return state_.keys.append_name(text, tag.target, cell.integer);
  }
}

bool Speller::is_word(Tag tag, Cell cell) const {
  if (tag.kind == Kind::Row) return !state_.keys.named_by_number(tag.target, cell.integer);
  return tag.kind == Kind::Text || tag.kind == Kind::Enum;
}

}  // namespace oikos::rt

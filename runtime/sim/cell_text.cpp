#include "runtime/sim/cell_text.h"

#include <array>
#include <charconv>
#include <cmath>

namespace oikos::sim {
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

void append_cell(std::string& text, const rt::World& world, const rt::Part& part, rt::Cell cell) {
  switch (part.kind) {
    case rt::Kind::Real:
      return append_real(text, cell.real);
    case rt::Kind::Int:
      return append_int(text, cell.integer);
    case rt::Kind::Bool:
      text += cell.integer != 0 ? "true" : "false";
      return;
    case rt::Kind::Text:
      text += world.text(cell.integer);
      return;
    case rt::Kind::Enum:
      text += world.model().enums[part.target].keys[static_cast<std::int32_t>(cell.integer)];
      return;
    case rt::Kind::Row:
      text += world.keys().name_of(part.target, cell.integer);
      return;
  }
}

}  // namespace oikos::sim

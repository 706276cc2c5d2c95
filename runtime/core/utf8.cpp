#include "runtime/core/utf8.h"

#include <array>

namespace oikos::rt {

Character first_character(std::string_view text) {
  const char32_t lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};

  const Character bad{lead, 1, false};
  std::size_t size = 2;
  if (lead >= 0xE0) size = lead >= 0xF0 ? 4 : 3;
  if (!within(lead, 0xC2, 0xF4) || text.size() < size) return bad;
  char32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!is_continuation(byte)) return bad;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least_code{0x80, 0x800, 0x10000};
  if (!within(code, least_code[size - 2], 0x10FFFF) || within(code, 0xD800, 0xDFFF)) return bad;
  return {code, size};
}

}  // namespace oikos::rt

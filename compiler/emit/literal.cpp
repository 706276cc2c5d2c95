#include "compiler/emit/literal.h"

namespace oikos::emit {

std::string string_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const char character : bytes) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '"' || byte == '\\' || byte == '?') {  // Two question marks could start a trigraph.
      literal += {'\\', character};
    } else if (byte == '\n') {
      literal += "\\n";
    } else if (byte >= ' ' && byte <= '~') {
      literal += character;
    } else {
      // Unlike a hex escape, three octal digits cannot run on into the next character.
      literal += '\\';
      for (const int shift : {6, 3, 0}) literal += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  literal += '"';
  return literal;
}

}  // namespace oikos::emit

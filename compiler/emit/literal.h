// Any bytes as C++ source.
#pragma once

#include <string>
#include <string_view>

namespace oikos::emit {

/// A string literal of exactly these bytes, on one line of printable ASCII. It is also safe at the end of a comment.
std::string string_literal(std::string_view bytes);

}  // namespace oikos::emit

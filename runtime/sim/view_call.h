// The argument of --view, such as `report("Ada", target: 7)`. The JIT reads it before compiling, to learn which views
// to compile in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oikos::sim {

struct ViewCall {
  struct Argument {
    std::string name{};  ///< Empty for one that goes by position.
    std::string text{};  ///< Without its quotes and escapes.
    bool quoted = false;
  };

  std::string name{};
  std::vector<Argument> arguments{};
};

/// Throws Failure for a call that is not well formed.
ViewCall parse_view_call(std::string_view text);

}  // namespace oikos::sim

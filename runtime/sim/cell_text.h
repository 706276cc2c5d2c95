// Values as reports and messages write them.
#pragma once

#include <string>

#include "runtime/core/world.h"

namespace oikos::sim {

using rt::append_int;
using rt::append_real;

inline void append_cell(std::string& text, const rt::World& world, const rt::Part& part, rt::Cell cell) {
  world.speller().append(text, {part.kind, part.target}, cell);
}

inline bool is_number(rt::Kind kind) { return kind == rt::Kind::Real || kind == rt::Kind::Int; }

}  // namespace oikos::sim

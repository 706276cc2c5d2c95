// Values as reports and messages write them.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/world.h"

namespace oikos::sim {

void append_int(std::string& text, std::int64_t number);

/// The fewest digits that read back exactly, with an exponent only below 1e-4 and from 1e16 up.
void append_real(std::string& text, double number);

/// Rows and enum keys go by name.
void append_cell(std::string& text, const rt::World& world, const rt::Part& part, rt::Cell cell);

inline bool is_number(rt::Kind kind) { return kind == rt::Kind::Real || kind == rt::Kind::Int; }

}  // namespace oikos::sim

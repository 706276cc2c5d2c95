// One number that stands for a world's whole state.
#pragma once

#include <cstdint>

#include "runtime/core/world.h"

namespace oikos::rt {

/// A hash of the tick, the seed, the row counts and every Source::State value. Values count by name, rows by id, and
/// texts and enum keys by their letters, so neither the layout nor the order of declarations has any effect.
std::uint64_t state_hash(const World& world);

}  // namespace oikos::rt

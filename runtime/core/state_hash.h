// One number that stands for a world's whole state.
#pragma once

#include <cstdint>

#include "runtime/core/world.h"

namespace oikos::rt {

/// A hash of the tick, the seed, each table's ids and next id, and every Source::State value. Values count by name,
/// rows by id, and texts and enum keys by their letters, so neither the layout, nor the order of declarations, nor
/// whether the world is settled has any effect.
std::uint64_t state_hash(const World& world);

}  // namespace oikos::rt

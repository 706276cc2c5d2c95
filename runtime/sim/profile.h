// --profile: where the time of a tick goes, in the model's own names.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/world.h"

namespace oikos::sim {

/// `spent` is the whole time of those ticks, over which the world's timings were on.
std::string profile_text(const rt::World& world, const rt::Timings& timings, std::int64_t ticks,
                         rt::Clock::duration spent);

}  // namespace oikos::sim

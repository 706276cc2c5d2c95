// --profile: where the time of a tick goes, in the model's own names.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/core/world.h"

namespace oikos::sim {

/// `spent` is the whole time of those ticks, over which the world's timings were on.
std::string profile_text(const rt::World& world, const rt::Timings& timings, std::int64_t ticks,
                         rt::Clock::duration spent);

/// By view: how long each answer took, in order.
using ViewTimes = std::map<std::string, std::vector<rt::Clock::duration>>;

std::string view_profile_text(const ViewTimes& views);

}  // namespace oikos::sim

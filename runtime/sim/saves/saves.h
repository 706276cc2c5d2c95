// Saves as files. Each function throws Failure.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/core/descriptor.h"
#include "runtime/core/input.h"
#include "runtime/sim/console.h"

namespace oikos::rt {
class World;
}

namespace oikos::sim {

/// Refuses, before a long run, a path that save_world could not write. It changes nothing.
void check_writable(const std::string& path);

/// Settles the world and saves it. If that fails or is interrupted, an old file at `path` stays whole.
void save_world(rt::World& world, const std::string& path);

/// What to start a world with. Whatever the input does not give takes its start value.
struct Loaded {
  rt::Input input;  ///< Has no entry for an entity that the save lacks, which starts as it does in a new world.
  std::int64_t tick, seed;
};

/// `drops` name what the load may discard.
Loaded load_world(const rt::Descriptor& model, const std::string& path, std::span<const std::string> drops);

/// Prints what differs. The status is Fine whether or not anything does.
ExitStatus diff_saves(const std::string& a, const std::string& b, const Console& console = {});

}  // namespace oikos::sim

// A fault as people read it: its cause, source line, entity, row and tick.
#pragma once

#include <cstdint>

#include "runtime/core/world.h"
#include "runtime/sim/data/message.h"

namespace oikos::sim {

enum class When : std::uint8_t { Start, Load, Tick };

Message fault_message(const rt::World& world, const rt::Fault& fault, When when);

/// The first of the world's latest faults, of which there is at least one, and how many there are.
Message first_fault_message(const rt::World& world, When when);

/// The step at which a script failed, and the cause with its own place.
Message failure_message(const rt::World& world, const rt::ScriptFailure& failure);

}  // namespace oikos::sim

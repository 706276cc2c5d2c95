// The cells of saved rows that a save does not give: those of new fields and keys, and those that were dropped.
#pragma once

#include <vector>

#include "runtime/core/input.h"
#include "runtime/sim/data/message.h"

namespace oikos::sim {

/// Takes them from the entity's data file, if it has one. Throws Failure if that file is needed and is bad.
/// `table` is one of `saved`.
void fill_gaps(const rt::Descriptor& model, const rt::Input& saved, rt::TableInput& table);

/// A message for each field that still has one, and has no start value.
std::vector<Message> explain_gaps(const rt::Descriptor& model, const rt::TableInput& table);

}  // namespace oikos::sim

// The `many` side of links, and the order of rows that follows from it.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/core/storage.h"

namespace oikos::rt {

/// Fills the group's columns from its link. A row whose link is none is in no group.
void build_group(Storage& storage, std::int32_t group);

/// Sorts each table that has a home, then builds every group. Returns the table at which memory ran out, if it did.
[[nodiscard]] std::optional<std::int32_t> cluster(Storage& storage);

}  // namespace oikos::rt

// Acyclic links: finding loops, and putting rows in order along them. No depth is too great, as nothing recurses.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/core/state.h"

namespace oikos::rt {

/// Whether the row in `slot` is `target`, which is a handle or -1, or is above it.
bool closes_loop(const State& state, LinkEnds& link, std::int64_t slot, std::int64_t target);

class Lineage {
 public:
  /// These three are Service::Trace for all rows and for one, and Service::Untangle.
  std::int64_t trace_all(const State& state, Descent descent);
  std::int64_t trace(const State& state, Descent descent, std::int64_t slot, std::int64_t version);
  void untangle(const State& state, std::int32_t input, std::int32_t output);

  /// The slot of a row in a loop.
  std::optional<std::int64_t> find_loop(const State& state, const LinkEnds& link);

 private:
  enum class Mark : std::uint8_t { Unseen, OnPath, Done };

  /// Calls `done(slot)` for each row, after the one that is `above` it. `mend(slots)` says if it has broken that loop.
  template <class Above, class Mend, class Done>
  void climb(std::int64_t rows, const Above& above, const Mend& mend, const Done& done);

  std::vector<Mark> marks_;
  std::vector<std::int32_t> path_;
};

}  // namespace oikos::rt

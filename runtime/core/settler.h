// Closes the gaps that removed rows have left, and puts groups in order again, so that flow kernels can run.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/runner.h"
#include "runtime/core/state.h"

namespace oikos::rt {

class Settler {
 public:
  Settler(State& state, Runner& runner) : state_(state), runner_(runner), moved_(state.model.tables.count) {}

  void settle();

 private:
  /// Neighbouring live rows, and where they go.
  struct Stretch {
    std::int32_t from, to, count;
  };

  void compact(std::int32_t table);
  void find_stretches(std::int32_t table);
  void move_stretches(Strip strip) const;
  void renumber(std::int32_t table, std::span<const std::int32_t> live);

  State& state_;
  Runner& runner_;
  std::vector<bool> moved_;  ///< By table.
  std::vector<Stretch> stretches_;
  std::vector<std::int32_t> new_handles_;
};

}  // namespace oikos::rt

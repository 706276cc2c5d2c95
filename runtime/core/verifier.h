// Checks the invariants of the rows that a command has written: Service::Verify.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/core/faults.h"
#include "runtime/core/journal.h"
#include "runtime/core/runner.h"

namespace oikos::rt {

struct Breach {
  std::int32_t step;  ///< The last that wrote the row.
  Fault fault;        ///< Not yet described.
};

class Verifier : Worker {
 public:
  Verifier(State& state, Runner& runner);

  /// Of several breaches, it gives the one with the earliest step.
  std::optional<Breach> verify(std::span<const Change> changes);

 private:
  struct Written {
    std::int32_t table, slot, step;

    auto operator<=>(const Written&) const = default;
  };

  static std::int64_t serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c);
  void find_written(std::span<const Change> changes);
  void run(std::int32_t table, std::int64_t begin, std::int64_t end);
  void consider(std::int64_t guard, std::int64_t site, std::int64_t slot);

  State& state_;
  Runner& runner_;
  std::vector<std::vector<std::int32_t>> kernels_;  ///< By table.
  std::vector<bool> is_param_;                      ///< By column.
  std::vector<Written> written_;                    ///< Falling, with only the last step for each row.
  std::optional<std::int32_t> param_step_;
  std::optional<Breach> breach_;
};

}  // namespace oikos::rt

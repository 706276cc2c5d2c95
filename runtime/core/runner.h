// Calls kernels, on several threads where that pays, and answers their calls back.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/core/faults.h"
#include "runtime/core/keys.h"
#include "runtime/core/pool.h"
#include "runtime/core/storage.h"

namespace oikos::rt {

/// Whether a fault of this guard, in the row with this id, is wanted. Any thread may ask.
using FaultFilter = std::function<bool(const Guard& guard, std::int64_t row)>;

class Runner {
 public:
  Runner(Storage& storage, const Keys& keys, std::int32_t threads, std::int64_t chunk_operations);

  /// Does a step of Action::Run.
  void run(const Step& step) {
    if (step.other == world_table) {
      kernels_[step.subject](storage_.cells(), 0, 1, &contexts_.front());
    } else {
      run_table(step);
    }
  }

  /// The faults of all threads.
  [[nodiscard]] Faults& faults() { return contexts_.front().faults; }

  /// Null keeps every fault.
  void set_filter(const FaultFilter* filter) { filter_ = filter; }

  [[nodiscard]] std::int32_t threads_started() const { return pool_.started(); }

 private:
  struct alignas(cache_line) Context : Worker {
    const Runner* runner;
    Faults faults{};
  };

  static std::int64_t serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c);
  void run_table(const Step& step);
  [[nodiscard]] std::int64_t chunk_rows(const Step& step) const;

  Storage& storage_;
  const Keys& keys_;
  List<Kernel> kernels_;
  std::int64_t chunk_operations_;
  const FaultFilter* filter_ = nullptr;
  std::vector<Context> contexts_;  ///< One for each thread.
  Pool pool_;
};

}  // namespace oikos::rt

// Calls flow kernels, on several threads where that pays, and answers their calls back.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/core/faults.h"
#include "runtime/core/pool.h"
#include "runtime/core/services.h"

namespace oikos::rt {

/// Whether a fault of this guard, in the row with this handle, is wanted. Any thread may ask.
using FaultFilter = std::function<bool(const Guard& guard, std::int64_t row)>;

class Runner {
 public:
  Runner(State& state, std::int32_t threads, std::int64_t chunk_operations);

  /// Does a step of Action::Run.
  void run(const Step& step) {
    if (step.other == world_table && !timings_.on) {
      kernels_[step.subject](storage_.cells(), 0, 1, &contexts_.front());
    } else {
      run_table(step);
    }
  }

  /// Does a step of Action::Repeat.
  void repeat(const Step& step, std::int64_t ticks) {
    const Stopwatch stopwatch(timings_, timings_.kernels[step.subject]);
    kernels_[step.subject](storage_.cells(), 0, ticks, &contexts_.front());
  }

  /// Calls `work(job)` for each of the jobs, which take about that many operations each.
  template <class Work>
  void share(std::int64_t jobs, std::int64_t operations, const Work& work) {
    if (pool_.threads() > 1 && jobs * operations >= 2 * chunk_operations_) {
      return run_on_pool(jobs, [&](std::int32_t job, std::int32_t) { work(job); });
    }
    for (std::int32_t job = 0; job < jobs; ++job) work(job);
  }

  /// Answers a live kernel's call of a service that any kernel may call, other than Service::Fault.
  std::int64_t answer(Service service, std::int64_t a, std::int64_t b, std::int64_t c) {
    return services_.answer(0, service, a, b, c);
  }

  /// The faults of all threads.
  [[nodiscard]] Faults& faults() { return contexts_.front().faults; }

  /// Null keeps every fault.
  void set_filter(const FaultFilter* filter) { filter_ = filter; }

  /// While they are excused, no faults are kept.
  void excuse(bool excused) { excused_ = excused; }
  [[nodiscard]] bool excused() const { return excused_; }

  /// Whether a false invariant is an error, as it is at the start.
  void set_strict(bool strict) { strict_ = strict; }

  [[nodiscard]] std::int32_t threads_started() const { return pool_.started(); }

 private:
  struct alignas(cache_line) Context : Worker {
    Runner* runner;
    std::int32_t thread = 0;
    Faults faults{};
  };

  template <class Work>
  void run_on_pool(std::int64_t chunks, const Work& work) {
    const Clock::duration waited = pool_.run(static_cast<std::int32_t>(chunks), work);
    if (timings_.on) timings_.waiting += waited;
  }

  static std::int64_t serve(Worker* self, std::int64_t service, std::int64_t a, std::int64_t b, std::int64_t c);
  std::int64_t fault(Context& context, std::int64_t guard, std::int64_t site, std::int64_t slot) const;
  void run_table(const Step& step);
  /// As Services::Spread.
  template <class Work>
  void spread(std::int64_t rows, double operations, const Work& work);
  [[nodiscard]] std::int64_t chunk_rows(std::int64_t rows, double operations) const;

  const State& state_;
  Storage& storage_;
  Timings& timings_;
  List<Kernel> kernels_;
  std::int64_t chunk_operations_;
  const FaultFilter* filter_ = nullptr;
  bool excused_ = false;
  bool strict_ = false;
  std::vector<Context> contexts_;  ///< One for each thread.
  Services services_;
  Pool pool_;
};

}  // namespace oikos::rt

// Where a world's time goes. No clock is read for it until it is switched on.
#pragma once

#include <chrono>
#include <vector>

namespace oikos::rt {

using Clock = std::chrono::steady_clock;

/// Each is elapsed time, however many threads worked in it.
struct Timings {
  std::vector<Clock::duration> kernels;
  Clock::duration settling{}, regrouping{};
  Clock::duration waiting{};  ///< For workers. It is a part of the others.
  bool on = false;
};

/// Adds its own lifetime to one of the timings.
class Stopwatch {
 public:
  Stopwatch(const Timings& timings, Clock::duration& total) : total_(timings.on ? &total : nullptr) {
    if (total_ != nullptr) *total_ -= Clock::now().time_since_epoch();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (total_ != nullptr) *total_ += Clock::now().time_since_epoch();
  }

 private:
  Clock::duration* total_;
};

}  // namespace oikos::rt

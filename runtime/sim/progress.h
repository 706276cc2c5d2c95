// A line on the terminal that shows how far a long run has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>

namespace oikos::sim {

/// Such as `[#####---------------] 25%  tick 50 of 200, 6 s left`. At least one tick is done.
std::string progress_line(std::int64_t done, std::int64_t total, std::chrono::duration<double> spent);

/// It writes nothing unless `file` is a terminal and the run has gone on for a while.
class Progress {
 public:
  Progress(std::FILE* file, std::int64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// The count of ticks at which to call `update` next. Ticks can be far quicker than reading the clock.
  [[nodiscard]] std::int64_t due() const { return due_; }

  void update(std::int64_t done);

  /// Makes way for other text.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::FILE* file_;
  int width_;
  std::int64_t total_;
  std::int64_t due_;
  Clock::time_point began_ = Clock::now();
  std::size_t shown_ = 0;
};

}  // namespace oikos::sim

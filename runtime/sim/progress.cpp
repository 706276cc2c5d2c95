#include "runtime/sim/progress.h"

#include <algorithm>
#include <cmath>

#include "runtime/sim/output.h"

namespace oikos::sim {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds long_run{0.5};
constexpr Seconds between_updates{0.1};

std::string rough_time(Seconds time) {
  const auto in = [&](double unit, const char* name) {
    return std::to_string(std::llround(time.count() / unit)) + name;
  };
  if (time < std::chrono::seconds(100)) return in(1, " s");
  return time < std::chrono::minutes(100) ? in(60, " min") : in(3600, " h");
}

}  // namespace

std::string progress_line(std::int64_t done, std::int64_t total, Seconds spent) {
  constexpr std::size_t bar_width = 20;
  const double part = static_cast<double>(done) / static_cast<double>(total);
  std::string bar(static_cast<std::size_t>(part * bar_width), '#');
  bar.resize(bar_width, '-');
  return "[" + bar + "] " + std::to_string(static_cast<int>(part * 100)) + "%  tick " + std::to_string(done) + " of " +
         std::to_string(total) + ", " + rough_time(spent / part - spent) + " left";
}

Progress::Progress(std::FILE* file, std::int64_t total)
    : file_(file), width_(terminal_width(file).value_or(0)), total_(total), due_(width_ > 0 ? 1 : total) {}

void Progress::update(std::int64_t done) {
  if (done == total_) return;
  const Seconds spent = Clock::now() - began_;
  // The pace of a few ticks says little, so the stride at most doubles the count.
  const double stride = static_cast<double>(done) * (between_updates / std::max(spent, between_updates));
  due_ = done + std::clamp<std::int64_t>(std::llround(stride), 1, total_ - done);
  if (spent < long_run) return;

  std::string line = progress_line(done, total_, spent).substr(0, width_ - 1);
  shown_ = std::max(shown_, line.size());
  line.resize(shown_, ' ');
  std::fputs(("\r" + line).c_str(), file_);
}

void Progress::clear() {
  if (shown_ > 0) std::fputs(("\r" + std::string(shown_, ' ') + "\r").c_str(), file_);
  shown_ = 0;
}

}  // namespace oikos::sim

#include "runtime/sim/sparkline.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace oikos::sim {

void Sparkline::Bar::merge(Bar other) {
  if (other.count == 0) return;
  count += other.count;
  mean = std::lerp(mean, other.mean, other.count / count);
}

void Sparkline::add(std::optional<double> value) {
  if (added_ == stretch_ * std::int64_t{width}) {
    for (std::size_t bar = 0; bar < width / 2; ++bar) {
      bars_[bar] = bars_[2 * bar];
      bars_[bar].merge(bars_[2 * bar + 1]);
    }
    bars_.resize(width / 2);
    stretch_ *= 2;
  }
  if (added_++ == stretch_ * std::ssize(bars_)) bars_.emplace_back();
  if (!value || !std::isfinite(*value)) return;
  bars_.back().merge({*value, 1});
  least_ = std::min(least_, *value);
  most_ = std::max(most_, *value);
}

std::string Sparkline::draw() const {
  constexpr std::array glyphs{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double range = most_ / 2 - least_ / 2;  // The whole could overflow.
  std::string line;
  for (const Bar& bar : bars_) {
    if (bar.count == 0) {
      line += ' ';
      continue;
    }
    const double height = range > 0 ? (bar.mean / 2 - least_ / 2) / range : 0;
    line += glyphs[std::lround(height * (glyphs.size() - 1))];
  }
  return line;
}

}  // namespace oikos::sim

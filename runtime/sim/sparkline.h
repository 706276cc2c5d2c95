// The shape of a series of any length, in one short line and fixed memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace oikos::sim {

class Sparkline {
 public:
  /// The most characters that it takes.
  static constexpr std::size_t width = 48;

  void add(std::optional<double> value);

  /// A bar for the mean of each stretch of values, from `least` up to `most`, or a space where all were none.
  [[nodiscard]] std::string draw() const;

  [[nodiscard]] bool has_values() const { return least_ <= most_; }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }

 private:
  struct Bar {
    double mean = 0;
    double count = 0;

    void merge(Bar other);
  };

  std::vector<Bar> bars_;
  std::int64_t added_ = 0;
  std::int64_t stretch_ = 1;  ///< It doubles whenever the line is full.
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = -std::numeric_limits<double>::infinity();
};

}  // namespace oikos::sim

// Numbers as people write them: `-1,234.5`, `1 234,5`, `12 %`, `1e-9`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace oikos::sim {

/// A set of decimal marks.
enum class Mark : std::uint8_t { None = 0, Point = 1, Comma = 2, Either = 3 };

constexpr Mark operator|(Mark a, Mark b) { return static_cast<Mark>(static_cast<int>(a) | static_cast<int>(b)); }

/// The decimal mark that a number's own spelling calls for: None for `12`, Point for `1.5` and `1,200,000`, and
/// Either for `1,200` and `1.200`, whose value depends on the choice.
Mark mark_of(std::string_view text);

/// An exact decimal number.
class Number {
 public:
  /// The mark that is not the decimal one groups thousands, as spaces and apostrophes do. Any `mark` but Comma
  /// stands for Point.
  static std::optional<Number> read(std::string_view text, Mark mark);

  /// The nearest double, unless that is infinite, or is 0 for a number that is not.
  [[nodiscard]] std::optional<double> real() const;

  /// Only for a whole number that fits.
  [[nodiscard]] std::optional<std::int64_t> integer() const;

  [[nodiscard]] bool is_whole() const { return exponent_ >= 0; }

 private:
  std::string digits_;  ///< With any minus sign, and no zero at either end. Empty for 0.
  std::int64_t exponent_ = 0;
};

/// Whether the text is a number under some decimal mark.
bool is_number(std::string_view text);

}  // namespace oikos::sim

#include "runtime/sim/data/scalar.h"

#include "runtime/sim/data/number.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

std::optional<Number> parse_number(std::string_view text) {
  if (text.find(',') != std::string_view::npos) return std::nullopt;
  return Number::read(trim(text), Mark::Point);
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  const std::optional<Number> number = parse_number(text);
  return number ? number->real() : std::nullopt;
}

std::optional<std::int64_t> parse_int(std::string_view text) {
  const std::optional<Number> number = parse_number(text);
  return number ? number->integer() : std::nullopt;
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::u32string word = lower_case(trim(text));
  if (word == U"true" || word == U"yes" || word == U"1") return true;
  if (word == U"false" || word == U"no" || word == U"0") return false;
  return std::nullopt;
}

}  // namespace oikos::sim

#include "runtime/sim/data/number.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "runtime/sim/data/text.h"

namespace oikos::sim {
namespace {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool skip(std::string_view& rest, std::string_view prefix) {
  const bool found = rest.starts_with(prefix);
  if (found) rest.remove_prefix(prefix.size());
  return found;
}

std::string_view take_digits(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, std::ranges::find_if_not(rest, is_digit) - rest.begin());
  rest.remove_prefix(digits.size());
  return digits;
}

/// Whether it was a minus: a hyphen, the minus sign or an en dash.
bool take_sign(std::string_view& rest) {
  return !skip(rest, "+") && (skip(rest, "-") || skip(rest, "\u2212") || skip(rest, "\u2013"));
}

/// Takes `separator` only when a digit follows it.
bool skip_before_digit(std::string_view& rest, std::string_view separator) {
  return rest.size() > separator.size() && is_digit(rest[separator.size()]) && skip(rest, separator);
}

/// Appends a run of digits, which may have underscores between them as in a model.
void append_digits(std::string_view& rest, std::string& digits) {
  if (rest.empty() || !is_digit(rest.front())) return;
  do digits += take_digits(rest);
  while (skip_before_digit(rest, "_"));
}

bool can_lead_groups(std::string_view digits) { return !digits.empty() && digits.size() <= 3 && digits[0] != '0'; }

/// Appends the groups that follow the leading `digits`, and says whether they are well formed.
bool append_groups(std::string_view& rest, std::string_view group_mark, std::string& digits) {
  if (rest.empty() || !can_lead_groups(digits)) return true;
  const Character next = first_character(rest);
  const std::string_view separator = rest.substr(0, next.size);
  const bool is_gap = next.valid && next.code >= ' ' && is_space(next.code);
  if (separator != group_mark && separator != "'" && separator != "\u2019" && !is_gap) return true;

  // Indian grouping has pairs before the last three: 1,23,45,678.
  bool pairs_allowed = separator == "," && digits.size() <= 2;
  bool after_pair = false;
  while (skip_before_digit(rest, separator)) {
    const std::string_view group = take_digits(rest);
    after_pair = group.size() == 2 && pairs_allowed;
    if (!after_pair && group.size() != 3) return false;
    pairs_allowed = after_pair;
    digits += group;
  }
  return !after_pair;
}

/// The power of ten that an exponent and a percent sign ask for, if they are all that is left.
std::optional<std::int64_t> read_scale(std::string_view rest) {
  std::int64_t scale = 0;
  if (skip(rest, "e") || skip(rest, "E")) {
    const bool negative = take_sign(rest);
    const std::string_view digits = take_digits(rest);
    if (digits.empty()) return std::nullopt;
    constexpr std::int64_t beyond_any_range = std::int64_t{1} << 48;
    for (const char digit : digits) scale = std::min((scale * 10) + (digit - '0'), beyond_any_range);
    if (negative) scale = -scale;
  }
  if (rest.empty()) return scale;
  return trim(rest) == "%" ? std::optional(scale - 2) : std::nullopt;
}

template <class T>
std::optional<T> convert(std::string_view text) {
  T value{};
  const bool fits = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
  return fits ? std::optional(value) : std::nullopt;
}

}  // namespace

Mark mark_of(std::string_view text) {
  const auto last = std::find_if(text.rbegin(), text.rend(), [](char byte) { return byte == '.' || byte == ','; });
  if (last == text.rend()) return Mark::None;
  const bool is_point = *last == '.';
  std::string_view before = text.substr(0, text.rend() - last - 1);
  if (before.find(*last) != std::string_view::npos) return is_point ? Mark::Comma : Mark::Point;

  std::string_view after = text.substr(before.size() + 1);
  take_sign(before);
  const bool could_group = take_digits(after).size() == 3 && (after.empty() || trim(after) == "%") &&
                           can_lead_groups(take_digits(before)) && before.empty();
  if (could_group) return Mark::Either;
  return is_point ? Mark::Point : Mark::Comma;
}

std::optional<Number> Number::read(std::string_view text, Mark mark) {
  const bool comma = mark == Mark::Comma;
  const bool negative = take_sign(text);
  Number number;
  std::string& digits = number.digits_;
  append_digits(text, digits);
  if (!append_groups(text, comma ? "." : ",", digits)) return std::nullopt;
  const std::size_t whole_digits = digits.size();
  if (comma ? skip_before_digit(text, ",") : skip(text, ".")) append_digits(text, digits);
  const std::optional<std::int64_t> scale = read_scale(text);
  if (digits.empty() || !scale) return std::nullopt;

  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.empty()) return number;
  number.exponent_ = *scale + static_cast<std::int64_t>(whole_digits) - static_cast<std::int64_t>(digits.size());
  digits.erase(0, digits.find_first_not_of('0'));
  if (negative) digits.insert(0, 1, '-');
  return number;
}

std::optional<double> Number::real() const {
  return digits_.empty() ? 0.0 : convert<double>(digits_ + 'e' + std::to_string(exponent_));
}

std::optional<std::int64_t> Number::integer() const {
  if (!is_whole() || exponent_ > std::numeric_limits<std::int64_t>::digits10) return std::nullopt;
  return digits_.empty() ? 0 : convert<std::int64_t>(digits_ + std::string(exponent_, '0'));
}

bool is_number(std::string_view text) { return Number::read(text, mark_of(text)).has_value(); }

}  // namespace oikos::sim

// "Did you mean": the part of message.h that compares spellings.
#include <algorithm>

#include "runtime/sim/data/message.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim {

std::size_t edit_distance(std::u32string_view a, std::u32string_view b, std::size_t limit) {
  const std::size_t beyond = limit + 1;
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > limit) return beyond;

  // The last three rows of the table of distances between prefixes. Only a band along its diagonal can be in range.
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> rows(3 * width, beyond);
  const auto at = [&](std::size_t i, std::size_t j) -> std::size_t& { return rows[(i % 3 * width) + j]; };
  for (std::size_t j = 0; j < width; ++j) at(0, j) = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::size_t first = i > limit ? i - limit : 1;
    std::size_t least = at(i, first - 1) = std::min(i, beyond);
    for (std::size_t j = first; j <= std::min(b.size(), i + limit); ++j) {
      const std::size_t changed = a[i - 1] == b[j - 1] ? 0 : 1;
      std::size_t best = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + changed});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) best = std::min(best, at(i - 2, j - 2) + 1);
      at(i, j) = best;
      least = std::min(least, best);
    }
    if (least > limit) return beyond;
  }
  return std::min(at(a.size(), b.size()), beyond);
}

std::optional<std::string> closest_name(std::string_view name, std::span<const std::string> candidates) {
  const std::u32string wanted = lower_case(name);
  // One slip in three letters. Any single letter is one slip from any other, which says nothing.
  std::size_t limit = wanted.size() < 2 ? 0 : std::clamp<std::size_t>(wanted.size() / 3, 1, 4);
  std::optional<std::string> closest;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, lower_case(candidate), limit);
    if (distance > limit) continue;
    closest = candidate;
    if (distance == 0) break;
    limit = distance - 1;
  }
  return closest;
}

}  // namespace oikos::sim

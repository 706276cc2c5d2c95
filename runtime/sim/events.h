// Emitted records as lines of JSON: {"tick": 3, "event": "Found", "who": "Ada", "loot": {"gold": 2, "gems": null}}
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/world.h"

namespace oikos::sim {

/// In quotes. A byte that is not UTF-8 becomes U+FFFD.
void append_json_text(std::string& json, std::string_view text);

class EventWriter {
 public:
  using Cells = std::span<const std::optional<rt::Cell>>;

  explicit EventWriter(const rt::World& world) : world_(world) {}

  /// Appends the line of an event of the world's current tick.
  void append(std::string& json, std::int32_t value, Cells cells);

 private:
  /// A record or bundle, or with no members a scalar. It covers the value's parts from `first` to before `end`.
  struct Node {
    std::string name{};
    std::int32_t first = 0, end = 0;
    std::vector<Node> members{};
    std::int32_t absent_with = -1;  ///< A part that is none only if this whole record or bundle is.
  };

  [[nodiscard]] Node shape_of(const rt::Value& value) const;
  static void find_optionals(Node& node, rt::List<rt::Part> parts);
  void append_members(std::string& json, const Node& node, rt::List<rt::Part> parts, Cells cells) const;
  void append_scalar(std::string& json, const rt::Part& part, const std::optional<rt::Cell>& cell) const;

  const rt::World& world_;
  std::map<std::int32_t, Node> shapes_;  ///< By value.
};

}  // namespace oikos::sim

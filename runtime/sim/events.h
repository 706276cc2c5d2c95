// Emitted records as lines of JSON: {"tick": 3, "event": "Found", "who": "Ada", "loot": {"gold": 2, "gems": null}}
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/core/json.h"
#include "runtime/core/world.h"

namespace oikos::sim {

class EventWriter {
 public:
  using Cells = std::span<const std::optional<rt::Cell>>;

  explicit EventWriter(const rt::World& world) : world_(world), writer_(world.speller()) {}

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
  void write_members(const Node& node, rt::List<rt::Part> parts, Cells cells);

  const rt::World& world_;
  rt::JsonWriter writer_;
  std::map<std::int32_t, Node> shapes_;  ///< By value.
};

}  // namespace oikos::sim

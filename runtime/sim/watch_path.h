// The argument of --watch. The JIT reads it before compiling, to learn which values to compile in.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace oikos::sim {

struct WatchPath {
  enum class Rows : std::uint8_t {
    World,    ///< `gdp`
    All,      ///< `Nation[*].revenue`, `Nation.revenue`
    Key,      ///< `Nation["Gaul"].revenue`
    KeyOrId,  ///< `Nation[Gaul].revenue`, `Pop[12].money`
  };

  std::string table{};  ///< Empty for the world.
  Rows rows = Rows::World;
  std::string row{};   ///< The key or id, without quotes.
  std::string name{};  ///< A value's name and then any keys, all joined by dots: `price[grain]` gives "price.grain".

  /// Whether this asks for the value of that name in `table`, or for a part of it.
  [[nodiscard]] bool selects(std::string_view value_name) const;
};

/// `entities` are the model's entities' names, which tell `Nation[Gaul].revenue` from `works[farm].output`.
/// Throws Failure for a path that is not well formed.
WatchPath parse_watch_path(std::string_view text, std::span<const std::string> entities);

/// Such as `Nation[Gaul]`. The key or id is in quotes where it would otherwise be misread.
std::string row_path(const std::string& table, std::string_view key);

}  // namespace oikos::sim

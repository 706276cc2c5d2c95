// Finds a model's names in what people type for them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace oikos::sim::csv {

/// As loose_name, and also equal for `stock.grain`, `Stock Grain` and `stock[grain]`.
std::u32string loose_header(std::string_view header);

/// "did you mean ...?", or "" when no candidate is close.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

/// The first few names, quoted, with commas between them.
std::string list_names(std::span<const std::string> names);

/// The keys of an enum.
class KeyIndex {
 public:
  KeyIndex() = default;
  explicit KeyIndex(std::vector<std::string> keys);

  /// The key with this very name, or else the only one that has it loosely.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;

  /// For a name that is no key.
  [[nodiscard]] std::string hint(std::string_view name) const;

  const std::string& operator[](std::size_t key) const { return keys_[key]; }

 private:
  std::vector<std::string> keys_;
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_map<std::u32string, std::optional<std::size_t>> loose_;
};

}  // namespace oikos::sim::csv

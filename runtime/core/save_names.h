// The names by which a save and a model find each other's parts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::rt::saves {

/// Of an entity, a value or an enum's key.
struct Name {
  std::string_view now;
  std::string_view was{};  ///< Or empty.
};

/// The world's is empty.
Name table_name(const Descriptor& model, std::int32_t table);
Name value_name(const Value& value);
std::vector<Name> key_names(const Enum& type);

inline constexpr std::int32_t gone = -1;
inline constexpr std::int32_t ambiguous = -2;

/// For each saved name, the index of the current one that it goes to, or `gone` or `ambiguous`. No two go to the same.
std::vector<std::int32_t> match_names(std::span<const Name> saved, std::span<const Name> current);

/// A bundle's key or a record's field.
struct PathStep {
  std::int32_t bundle;  ///< The enum, or -1 in a record.
  std::int32_t key;     ///< Its number in that enum.
  std::string_view name;
  std::string_view was{};  ///< Of a field in the model.
};

using Path = std::vector<PathStep>;

/// Compares names alone.
bool comes_before(const Path& a, const Path& b);

/// Such as ".peasant.grain".
std::string suffix_of(const Path& path);

/// The parts of a value that have one path: a single part, or each turn of a delay.
struct Scalar {
  Path path;
  std::vector<std::int32_t> turns;
};

/// In order of path.
std::vector<Scalar> scalars_of(const Descriptor& model, const Value& value);

/// For each table, its Source::State values.
std::vector<std::vector<std::int32_t>> state_by_table(const Descriptor& model);

}  // namespace oikos::rt::saves

// The CSV files that shape a model, which the compiler reads. Each function throws Failure on a bad file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/core/descriptor.h"

namespace oikos::sim {

/// The first column's cells, below its header: at least one, none blank and no two alike.
std::vector<std::string> read_enum_keys(const std::filesystem::path& file);

/// Two columns of numbers, with or without a header: at least one point, in strictly rising order of x.
std::vector<std::pair<double, double>> read_curve_points(const std::filesystem::path& file);

struct WantedColumn {
  std::string header;
  rt::Kind kind;                         ///< Not Row.
  std::vector<std::string> enum_keys{};  ///< For Kind::Enum.
  bool required = true;                  ///< A blank cell, missing row or missing column is an error.
};

/// A real; an int, a bool or an enum's key; or a text.
using Datum = std::variant<double, std::int64_t, std::string>;

/// result[column][key]. The file's first column names the key of each row, in any order.
std::vector<std::vector<std::optional<Datum>>> read_bundle(const std::filesystem::path& file,
                                                           std::span<const std::string> keys,
                                                           std::span<const WantedColumn> columns);

}  // namespace oikos::sim

// One number or bool, as a person types it on a command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace oikos::sim {

/// Always finite. The decimal mark is a point, and a comma is refused: `0.5`, `-1e-9`, `2_000_000`, `12.5%`.
std::optional<double> parse_real(std::string_view text);

/// As parse_real, but exact, and only for a whole number that fits: `12`, `12.0`, `1e3`.
std::optional<std::int64_t> parse_int(std::string_view text);

/// `true`, `yes` or `1`; `false`, `no` or `0`; in any case.
std::optional<bool> parse_bool(std::string_view text);

}  // namespace oikos::sim

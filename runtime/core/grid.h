// A grid's size, and how the rows that it is given fall on its cells.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/core/input.h"
#include "runtime/core/storage.h"

namespace oikos::rt {

struct GridSides {
  std::int64_t width, height;

  [[nodiscard]] bool sound() const { return width >= 1 && height >= 1 && width <= max_rows / height; }
  [[nodiscard]] bool holds(std::array<std::int64_t, 2> place) const {
    return place[0] >= 0 && place[0] < width && place[1] >= 0 && place[1] < height;
  }
  [[nodiscard]] std::int64_t id(std::array<std::int64_t, 2> place) const { return place[1] * width + place[0]; }
};

GridSides sides_of(const Storage& storage, std::int32_t table);

/// The rows whose place is outside the grid, or is taken.
std::vector<BadCell> misplaced_rows(GridSides sides, const TableInput& given);

/// Whether every cell that needs a row has one.
bool fills(const Descriptor& model, GridSides sides, const TableInput& given);

/// Which of the rows given is the one with this handle, or -1. `given` may be null.
std::int64_t given_row(const Storage& storage, const TableInput* given, std::int64_t handle);

}  // namespace oikos::rt

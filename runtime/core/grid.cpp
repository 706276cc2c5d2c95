#include "runtime/core/grid.h"

#include <algorithm>
#include <unordered_map>

namespace oikos::rt {

GridSides sides_of(const Storage& storage, std::int32_t table) {
  const Descriptor& model = storage.model();
  const auto side = [&](std::int32_t value) {
    return storage.strip(model.values[value].parts[0].value).get(0).integer;
  };
  return {side(model.tables[table].width), side(model.tables[table].height)};
}

std::vector<BadCell> misplaced_rows(GridSides sides, const TableInput& given) {
  std::vector<BadCell> bad;
  if (!given.places) return bad;
  std::unordered_map<std::int64_t, std::int64_t> rows(given.rows);
  for (std::int64_t row = 0; row < given.rows; ++row) {
    const auto [x, y] = (*given.places)[row];
    if (!sides.holds({x, y})) {
      bad.push_back({BadCell::Cause::OffGrid, given.table, 0, sides.holds({x, 0}) ? 1 : 0, row});
    } else if (const auto [first, fresh] = rows.try_emplace(sides.id({x, y}), row); !fresh) {
      bad.push_back({BadCell::Cause::SamePlace, given.table, 0, 0, row, first->second});
    }
  }
  return bad;
}

bool fills(const Descriptor& model, GridSides sides, const TableInput& given) {
  if (given.rows == sides.width * sides.height) return given.next_id < 0 || given.next_id == given.rows;
  return given.places && std::ranges::none_of(model.values, [&](const Value& value) {
           return value.table == given.table && std::ranges::any_of(value.parts, &Part::required);
         });
}

std::int64_t given_row(const Storage& storage, const TableInput* given, std::int64_t handle) {
  if (given == nullptr || !given->places) return handle;
  const GridSides sides = sides_of(storage, given->table);
  const auto found = std::ranges::find(*given->places, handle, [&](const auto& place) { return sides.id(place); });
  return found != given->places->end() ? found - given->places->begin() : -1;
}

}  // namespace oikos::rt

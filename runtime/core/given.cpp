#include "runtime/core/given.h"

#include <algorithm>

#include "runtime/core/grid.h"

namespace oikos::rt {

const TableInput* find_input(const Input& input, std::int32_t table) {
  const auto found = std::ranges::find(input, table, &TableInput::table);
  return found == input.end() ? nullptr : &*found;
}

std::vector<bool> deciding_values(const Descriptor& model, const Input& input) {
  std::vector<std::int32_t> whole_parts(model.values.count);
  for (const TableInput& table : input) {
    for (const InputColumn& column : table.columns) {
      if (!table.places && std::ranges::count(column.given, Given::No) == 0) ++whole_parts[column.value];
    }
  }
  std::vector<std::int32_t> open;
  for (std::int32_t index = 0; index < model.values.count; ++index) {
    const Value& value = model.values[index];
    if (value.source != Source::State || whole_parts[index] == value.parts.count) continue;
    const TableInput* given = find_input(input, value.table);
    if (given == nullptr || given->rows > 0 || given->places) open.push_back(index);
  }
  for (std::int32_t table = 0; table < model.tables.count; ++table) {
    const std::int32_t rows = model.tables[table].rows_value;
    if (rows >= 0 && find_input(input, table) == nullptr) open.push_back(rows);
  }
  std::vector<bool> deciding(model.values.count);
  while (!open.empty()) {
    const std::int32_t value = open.back();
    open.pop_back();
    if (deciding[value]) continue;
    deciding[value] = true;
    open.insert(open.end(), model.values[value].uses.begin(), model.values[value].uses.end());
  }
  return deciding;
}

std::vector<BadCell> GivenWriter::write_table(std::int32_t table) {
  std::vector<BadCell> bad;
  const List<Value> values = storage_.model().values;
  for (std::int32_t index = 0; index < values.count; ++index) {
    const Value& value = values[index];
    if (value.table != table || value.source != Source::State) continue;
    if (value.parts.count > 0 && value.parts[0].kind != Kind::Row) write_value(index, bad);
  }
  return bad;
}

std::vector<BadCell> GivenWriter::write_link(std::int32_t value) {
  std::vector<BadCell> bad;
  write_value(value, bad);
  return bad;
}

void GivenWriter::write_value(std::int32_t value, std::vector<BadCell>& bad) {
  const Value& about = storage_.model().values[value];
  if (storage_.rows(about.table) == 0) return;
  std::vector<bool> written(about.parts.count);
  if (const TableInput* table = find_input(input_, about.table)) {
    for (const InputColumn& column : table->columns) {
      if (column.value != value) continue;
      write_column(*table, column, bad);
      written[column.part] = true;
    }
  } else if (std::ranges::count(storage_.model().tables[about.table].listed, about.parts[0].value.column,
                                &Location::column) > 0) {
    return;
  }
  for (std::int32_t part = 0; part < about.parts.count; ++part) {
    if (about.parts[part].required && !written[part])
      bad.push_back({BadCell::Cause::Missing, about.table, value, part});
  }
}

void GivenWriter::write_column(const TableInput& table, const InputColumn& column, std::vector<BadCell>& bad) {
  const Value& value = storage_.model().values[column.value];
  const Part& part = value.parts[column.part];
  const Strip cells = storage_.strip(part.value);
  const Strip given = storage_.strip(part.given);
  const bool writes_presence = part.turn >= 0 && part.present.column >= 0;
  const GridSides grid = table.places ? sides_of(storage_, table.table) : GridSides{};
  const bool by_text = part.kind == Kind::Text || (part.kind == Kind::Row && !column.handles);
  const std::vector<std::int32_t> named =
      part.kind == Kind::Row ? keys_.find_all(part.target, column.texts) : texts_.intern_all(column.texts);
  for (std::int64_t row = 0; row < table.rows; ++row) {
    const std::int64_t slot = table.places ? grid.id((*table.places)[row]) : row;
    const auto refuse = [&](BadCell::Cause cause) {
      bad.push_back({cause, value.table, column.value, column.part, row});
    };
    given.set(slot, {static_cast<std::int64_t>(column.given[row])});
    if (writes_presence) storage_.strip(part.present).set(slot, {column.given[row] == Given::Value ? 1 : 0});
    if (column.given[row] != Given::Value) {
      if (part.required) refuse(BadCell::Cause::Missing);
      continue;
    }
    const Cell cell = by_text ? Cell{named[column.cells[row].integer]} : column.cells[row];
    if (part.kind == Kind::Row && (cell.integer < 0 || cell.integer >= storage_.rows(part.target))) {
      refuse(BadCell::Cause::UnknownTarget);
    }
    cells.set(slot, cell);
  }
}

}  // namespace oikos::rt

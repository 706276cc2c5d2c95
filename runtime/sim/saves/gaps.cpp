#include "runtime/sim/saves/gaps.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "runtime/core/given.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/table_file.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/names.h"

namespace oikos::sim {
namespace {

using PartId = std::pair<std::int32_t, std::int32_t>;  ///< A value, and its part.

struct Gap {
  std::int64_t first_row = 0;
  std::optional<std::size_t> column;  ///< If the part has one.
};

std::map<PartId, Gap> find_gaps(const rt::Descriptor& model, const rt::TableInput& table) {
  std::map<PartId, Gap> gaps;
  if (table.rows == 0) return gaps;
  for (std::int32_t index = 0; index < model.values.count; ++index) {
    const rt::Value& value = model.values[index];
    if (value.table != table.table || value.role != rt::Role::Field) continue;
    for (std::int32_t part = 0; part < value.parts.count; ++part) gaps[{index, part}] = {};
  }
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const rt::InputColumn& column = table.columns[at];
    const auto gap = gaps.find({column.value, column.part});
    if (gap == gaps.end()) continue;
    gap->second = {std::ranges::find(column.given, rt::Given::No) - column.given.begin(), at};
    if (gap->second.first_row == table.rows) gaps.erase(gap);
  }
  return gaps;
}

std::int64_t id_of(const rt::TableInput& table, std::int64_t row) { return table.ids.empty() ? row : table.ids[row]; }

const rt::InputColumn* key_column(const rt::Descriptor& model, const rt::TableInput& table) {
  const auto key = std::ranges::find(table.columns, model.tables[table.table].key_value, &rt::InputColumn::value);
  return key == table.columns.end() ? nullptr : &*key;
}

using RowsByName = std::unordered_map<std::string, std::int64_t>;

/// As a link's cell names the row.
std::string key_name(const rt::Descriptor& model, const rt::InputColumn& keys, std::int64_t row) {
  const rt::Part& part = model.values[keys.value].parts[0];
  const std::int64_t key = keys.cells[row].integer;
  if (part.kind == rt::Kind::Enum) return model.enums[part.target].keys[static_cast<std::int32_t>(key)];
  return part.kind == rt::Kind::Text ? std::string(keys.texts[key]) : std::to_string(key);
}

/// For each saved row, its row in the file or -1. They go by key if both have the keys, and else by id.
std::vector<std::int64_t> match_rows(const rt::Descriptor& model, const rt::TableInput& saved, const TableFile& source,
                                     const rt::TableInput& file) {
  std::vector<std::int64_t> matches(saved.rows, -1);
  const rt::InputColumn* saved_keys = key_column(model, saved);
  const rt::InputColumn* file_keys = key_column(model, file);
  if (saved_keys == nullptr || file_keys == nullptr) {
    for (std::int64_t row = 0; row < saved.rows; ++row) {
      if (id_of(saved, row) < file.rows) matches[row] = id_of(saved, row);
    }
    return matches;
  }

  RowsByName by_key;
  for (std::int64_t row = 0; row < file.rows; ++row) {
    if (file_keys->given[row] != rt::Given::Value) continue;
    const auto [first, is_new] = by_key.emplace(key_name(model, *file_keys, row), row);
    if (is_new) continue;
    const rt::BadCell twice{rt::BadCell::Cause::DuplicateKey, file.table, file_keys->value, 0, row, first->second};
    throw Failure(ExitStatus::BadInput, explain_cells(model, source, {&twice, 1}, {}));
  }
  for (std::int64_t row = 0; row < saved.rows; ++row) {
    if (saved_keys->given[row] != rt::Given::Value) continue;
    const auto found = by_key.find(key_name(model, *saved_keys, row));
    if (found != by_key.end()) matches[row] = found->second;
  }
  return matches;
}

/// Turns a file's links to saved rows into handles. One whose target has been removed since is then not given.
/// Links to a new entity, or by a new key, are left for the start to resolve.
void resolve_links(const rt::Descriptor& model, const rt::Input& saved, rt::InputColumn& links) {
  const rt::TableInput* target = rt::find_input(saved, model.values[links.value].parts[links.part].target);
  if (target == nullptr) return;
  const rt::InputColumn* keys = key_column(model, *target);
  if (keys == nullptr && model.tables[target->table].key_value >= 0) return;

  RowsByName handles;
  for (std::int64_t row = 0; keys != nullptr && row < target->rows; ++row) {
    if (keys->given[row] == rt::Given::Value) handles.emplace(key_name(model, *keys, row), row);
  }
  if (std::ranges::none_of(handles, [](const auto& named) { return parse_int(named.first).has_value(); })) {
    for (std::int64_t row = 0; row < target->rows; ++row) handles.emplace(std::to_string(id_of(*target, row)), row);
  }
  for (std::size_t row = 0; row < links.given.size(); ++row) {
    if (links.given[row] != rt::Given::Value) continue;
    const auto found = handles.find(std::string(links.texts[links.cells[row].integer]));
    if (found == handles.end()) {
      links.given[row] = rt::Given::No;
    } else {
      links.cells[row].integer = found->second;
    }
  }
  links.handles = true;
}

void copy_cells(rt::Kind kind, const rt::InputColumn& from, const std::vector<std::int64_t>& rows,
                rt::InputColumn& to) {
  const bool is_text = kind == rt::Kind::Text || (kind == rt::Kind::Row && !from.handles);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] < 0 || to.given[row] != rt::Given::No) continue;
    to.given[row] = from.given[rows[row]];
    if (to.given[row] != rt::Given::Value) continue;
    const rt::Cell cell = from.cells[rows[row]];
    to.cells[row] = is_text ? rt::Cell{to.texts.add(from.texts[cell.integer])} : cell;
  }
}

}  // namespace

void fill_gaps(const rt::Descriptor& model, const rt::Input& saved, rt::TableInput& table) {
  const rt::DataFile& data = model.tables[table.table].data;
  if (data.path == nullptr) return;
  const std::map<PartId, Gap> gaps = find_gaps(model, table);
  if (gaps.empty()) return;

  const std::string bytes = data.bytes != nullptr ? std::string(data.bytes, data.size) : read_file(data.path);
  const TableFile source{table.table, data.path, bytes};
  rt::TableInput file = read_table(model, source);
  const std::vector<std::int64_t> rows = match_rows(model, table, source, file);
  for (rt::InputColumn& from : file.columns) {
    const auto gap = gaps.find({from.value, from.part});
    if (gap == gaps.end()) continue;
    const rt::Kind kind = model.values[from.value].parts[from.part].kind;
    if (kind == rt::Kind::Row) resolve_links(model, saved, from);
    if (!gap->second.column) {
      table.columns.push_back({from.value,
                               from.part,
                               std::vector(table.rows, rt::Given::No),
                               std::vector<rt::Cell>(table.rows),
                               {},
                               from.handles});
    }
    rt::InputColumn& to = table.columns[gap->second.column.value_or(table.columns.size() - 1)];
    if (to.handles == from.handles) copy_cells(kind, from, rows, to);
  }
}

std::vector<Message> explain_gaps(const rt::Descriptor& model, const rt::TableInput& table) {
  const rt::Table& entity = model.tables[table.table];
  std::vector<Message> messages;
  std::int32_t explained = -1;
  for (const auto& [id, gap] : find_gaps(model, table)) {
    const rt::Value& value = model.values[id.first];
    const rt::Part& part = value.parts[id.second];
    if (!part.required || std::exchange(explained, id.first) == id.first) continue;
    const std::string name = std::string(entity.name) + '.' + value.name + part.suffix;
    const std::string sources = entity.data.path != nullptr
                                    ? "neither the save nor " + quote(entity.data.path) + " has one"
                                    : "the save has none";
    messages.push_back({quote(name) + " has no start value, and " + sources + " for the row with id " +
                            std::to_string(id_of(table, gap.first_row)),
                        {excerpt_of(value.place)},
                        "give it a start value, make it optional, or say with `was` what it used to be called"});
  }
  return messages;
}

}  // namespace oikos::sim

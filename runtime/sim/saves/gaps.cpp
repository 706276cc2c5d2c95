#include "runtime/sim/saves/gaps.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "runtime/core/given.h"
#include "runtime/core/grid.h"
#include "runtime/core/key_names.h"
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

/// Names rows as a link's cell does. Their links must be handles of saved rows.
class RowNamer {
 public:
  RowNamer(const rt::Descriptor& model, const rt::Input& saved) : model_(model), saved_(saved) {}

  /// Whether there are columns for all that the names are made of.
  [[nodiscard]] bool has_keys(const rt::TableInput& table) const {
    return std::ranges::all_of(model_.tables[table.table].key, [&](std::int32_t field) {
      const auto column = std::ranges::find(table.columns, field, &rt::InputColumn::value);
      if (column == table.columns.end()) return false;
      const rt::Part& part = model_.values[field].parts[0];
      return part.kind != rt::Kind::Row || (column->handles && has_keys(*rt::find_input(saved_, part.target)));
    });
  }

  /// Empty if a field of the row's key is not given.
  [[nodiscard]] std::optional<std::string> name(const rt::TableInput& table, std::int64_t row) const {
    std::vector<std::string> words;
    return add_words(table, row, words) ? std::optional(rt::join_words(words)) : std::nullopt;
  }

 private:
  bool add_words(const rt::TableInput& table, std::int64_t row, std::vector<std::string>& words) const {
    const rt::List<std::int32_t> key = model_.tables[table.table].key;
    if (key.count == 0) words.push_back(std::to_string(id_of(table, row)));
    return std::ranges::all_of(key, [&](std::int32_t field) {
      const rt::InputColumn& column = *std::ranges::find(table.columns, field, &rt::InputColumn::value);
      if (column.given[row] != rt::Given::Value) return false;
      const rt::Part& part = model_.values[field].parts[0];
      const std::int64_t number = column.cells[row].integer;
      if (part.kind == rt::Kind::Row) return add_words(*rt::find_input(saved_, part.target), number, words);
      words.push_back(word(part, column, number));
      return true;
    });
  }

  [[nodiscard]] std::string word(const rt::Part& part, const rt::InputColumn& column, std::int64_t number) const {
    if (part.kind == rt::Kind::Enum) return model_.enums[part.target].keys[static_cast<std::int32_t>(number)];
    if (part.kind == rt::Kind::Bool) return number != 0 ? "true" : "false";
    return part.kind == rt::Kind::Text ? std::string(column.texts[number]) : std::to_string(number);
  }

  const rt::Descriptor& model_;
  const rt::Input& saved_;
};

using RowsByName = std::unordered_map<std::string, std::int64_t>;

/// For each saved row, its row in the file or -1. They go by key if both have the keys, and else by id.
std::vector<std::int64_t> match_rows(const rt::Descriptor& model, const RowNamer& namer, const rt::TableInput& saved,
                                     const TableFile& source, const rt::TableInput& file) {
  std::vector<std::int64_t> matches(saved.rows, -1);
  const rt::List<std::int32_t> key = model.tables[file.table].key;
  if (key.count == 0 || !namer.has_keys(saved) || !namer.has_keys(file)) {
    for (std::int64_t row = 0; row < saved.rows; ++row) {
      if (id_of(saved, row) < file.rows) matches[row] = id_of(saved, row);
    }
    return matches;
  }

  RowsByName by_key;
  for (std::int64_t row = 0; row < file.rows; ++row) {
    const auto name = namer.name(file, row);
    if (!name) continue;
    const auto [first, is_new] = by_key.emplace(*name, row);
    if (is_new) continue;
    const rt::BadCell twice{rt::BadCell::Cause::DuplicateKey, file.table, key[0], 0, row, first->second};
    throw Failure(ExitStatus::BadInput, explain_cells(model, source, {&twice, 1}, {}));
  }
  for (std::int64_t row = 0; row < saved.rows; ++row) {
    const auto name = namer.name(saved, row);
    if (const auto found = name ? by_key.find(*name) : by_key.end(); found != by_key.end())
      matches[row] = found->second;
  }
  return matches;
}

/// Likewise for a grid, whose cells go by their place. The save's sides may not be those that the file is for.
std::vector<std::int64_t> match_cells(const rt::Descriptor& model, const rt::Input& input, const rt::TableInput& saved,
                                      const TableFile& source, const rt::TableInput& file) {
  const rt::Table& grid = model.tables[saved.table];
  const std::vector<rt::InputColumn>& world = rt::find_input(input, rt::world_table)->columns;
  const auto side = std::ranges::find(world, grid.width, &rt::InputColumn::value);
  const std::int64_t width = side != world.end() ? side->cells[0].integer : 0;
  if (file.places ? width < 1 : file.rows != saved.rows) {
    throw Failure(
        ExitStatus::BadInput,
        {{"the rows of " + quote(grid.data.path) + " cannot be matched with the saved cells of " + quote(grid.name),
          {excerpt_of(grid.place)},
          file.places ? "the save is from before it was a grid; load and save it once without the new fields"
                      : "the save has another size, so give the file the columns `x` and `y`"}});
  }
  std::vector<std::int64_t> matches(saved.rows, -1);
  if (!file.places) std::iota(matches.begin(), matches.end(), 0);
  for (std::int64_t row = 0; file.places && row < file.rows; ++row) {
    const rt::GridSides sides{width, saved.rows / width};
    if (!sides.holds((*file.places)[row])) continue;
    const std::int64_t first = std::exchange(matches[sides.id((*file.places)[row])], row);
    const rt::BadCell twice{rt::BadCell::Cause::SamePlace, file.table, 0, 0, row, first};
    if (first >= 0) throw Failure(ExitStatus::BadInput, explain_cells(model, source, {&twice, 1}, {}));
  }
  return matches;
}

/// Turns a file's links to saved rows into handles. One whose target has been removed since is then not given.
/// Links to a new entity, or by a new key, are left for the start to resolve.
void resolve_links(const rt::Descriptor& model, const rt::Input& saved, rt::InputColumn& links) {
  const rt::TableInput* target = rt::find_input(saved, model.values[links.value].parts[links.part].target);
  const RowNamer namer(model, saved);
  if (target == nullptr || !namer.has_keys(*target)) return;

  RowsByName handles;
  for (std::int64_t row = 0; row < target->rows; ++row) {
    if (const auto name = namer.name(*target, row)) handles.emplace(*name, row);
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
  for (rt::InputColumn& column : file.columns) {
    if (model.values[column.value].parts[column.part].kind == rt::Kind::Row) resolve_links(model, saved, column);
  }
  const std::vector<std::int64_t> rows = model.tables[table.table].width >= 0
                                             ? match_cells(model, saved, table, source, file)
                                             : match_rows(model, RowNamer(model, saved), table, source, file);
  for (const rt::InputColumn& from : file.columns) {
    const auto gap = gaps.find({from.value, from.part});
    if (gap == gaps.end()) continue;
    const rt::Kind kind = model.values[from.value].parts[from.part].kind;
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

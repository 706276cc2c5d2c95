#include "runtime/sim/data/table_file.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "runtime/core/key_names.h"
#include "runtime/sim/data/columns.h"
#include "runtime/sim/data/rows.h"
#include "runtime/sim/data/scalar.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/data/values.h"

namespace oikos::sim {
namespace {

/// The parts of an entity that a file may give.
struct Parts {
  std::vector<std::pair<std::int32_t, std::int32_t>> indices;  ///< Of a value, and of its part.
  std::vector<csv::Wanted> wanted;                             ///< For each of those, and then for a grid's x and y.
};

Parts parts_of(const rt::Descriptor& model, std::int32_t table) {
  Parts parts;
  for (std::int32_t index = 0; index < model.values.count; ++index) {
    const rt::Value& value = model.values[index];
    if (value.table != table || value.role != rt::Role::Field) continue;
    const std::string header = value.header != nullptr ? value.header : value.name;
    for (std::int32_t at = 0; at < value.parts.count; ++at) {
      const rt::Part& part = value.parts[at];
      if (part.given.column < 0) continue;
      parts.indices.emplace_back(index, at);
      parts.wanted.push_back({header + part.suffix, std::string(value.name) + part.suffix, part.required});
    }
  }
  if (model.tables[table].width >= 0) parts.wanted.insert(parts.wanted.end(), {{"x", "x", false}, {"y", "y", false}});
  return parts;
}

/// Empty unless it is a grid's file, and says which cell each row is.
std::vector<csv::Field> place_fields(csv::Document& document, const Parts& parts, const csv::Table& table) {
  std::vector<csv::Field> fields;
  for (std::size_t index = parts.indices.size(); index < parts.wanted.size(); ++index) {
    if (table.columns[index])
      fields.push_back({*table.columns[index], quote(parts.wanted[index].field), rt::Kind::Int, true});
  }
  if (fields.size() == 1) {
    document.fail(table.layout.header.cells[fields[0].column].raw, "a grid's file has both `x` and `y`, or neither",
                  "without them, its rows are the cells in order of id");
  }
  return fields;
}

bool has_key(const rt::Descriptor& model, std::int32_t table) { return model.tables[table].key.count > 0; }

std::vector<std::string> keys_of(const rt::Enum& type) { return {type.keys.begin(), type.keys.end()}; }

/// Fills the input of one part from its column.
class PartReader {
 public:
  PartReader(const rt::Descriptor& model, rt::InputColumn input, std::size_t column, const csv::Wanted& wanted)
      : part_(model.values[input.value].parts[input.part]),
        field_{column, quote(wanted.field), part_.kind, part_.required},
        input_(std::move(input)) {
    // A link's cell is written as its target's key is, or as an id.
    const auto words = part_.kind == rt::Kind::Row ? rt::key_words(model, part_.target) : std::vector{&part_};
    for (const rt::Part* word : words) {
      word_keys_.push_back(word->kind == rt::Kind::Enum ? csv::KeyIndex(keys_of(model.enums[word->target]))
                                                        : csv::KeyIndex());
    }
    field_.kind = words.size() > 1                                   ? rt::Kind::Text
                  : words.empty() || words[0]->kind == rt::Kind::Row ? rt::Kind::Int
                                                                     : words[0]->kind;
    if (field_.kind == rt::Kind::Enum) field_.keys = word_keys_[0];
  }

  [[nodiscard]] const csv::Field& field() const { return field_; }

  /// From the mean bytes in a column. It is generous, since memory costs only where it is touched.
  void reserve(std::size_t bytes) {
    const std::size_t rows = bytes / 2;
    if (part_.kind == rt::Kind::Text || part_.kind == rt::Kind::Row) input_.texts.reserve(rows, 2 * bytes);
    input_.given.reserve(rows);
    input_.cells.reserve(rows);
  }

  void add(csv::ValueReader& values, const csv::Record& row) {
    const csv::Cell& cell = row.cells[field_.column];
    rt::Given given = values.is_given(field_, cell) ? rt::Given::Value : rt::Given::No;
    if (part_.present.column >= 0 && part_.kind != rt::Kind::Text && cell.raw == "none") given = rt::Given::None;
    input_.given.push_back(given);
    input_.cells.push_back(given == rt::Given::Value ? read(values, cell) : rt::Cell{});
  }

  rt::InputColumn take() { return std::move(input_); }

 private:
  rt::Cell read(csv::ValueReader& values, const csv::Cell& cell) {
    if (field_.kind == rt::Kind::Text && word_keys_.size() == 1)
      return cell.quoted ? store(cell.text()) : store(cell.raw);
    if (part_.kind == rt::Kind::Row) return store(link_text(values, cell));
    return values.read(field_, cell).value_or(rt::Cell{});
  }

  std::string link_text(csv::ValueReader& values, const csv::Cell& cell) const {
    if (field_.kind == rt::Kind::Int) return std::to_string(values.read(field_, cell).value_or(rt::Cell{}).integer);
    std::vector<std::string> words = word_keys_.size() > 1 ? rt::split_words(cell.text()) : std::vector{cell.text()};
    for (std::size_t at = 0; at < std::min(words.size(), word_keys_.size()); ++at) {
      if (const auto key = word_keys_[at].find(words[at])) words[at] = word_keys_[at][*key];
    }
    return rt::join_words(words);
  }

  /// Files are often sorted by their links, so a run of one text is stored once.
  rt::Cell store(std::string_view text) {
    const std::int64_t last = input_.texts.size() - 1;
    return {.integer = last >= 0 && input_.texts[last] == text ? last : input_.texts.add(text)};
  }

  const rt::Part& part_;
  csv::Field field_;
  std::vector<csv::KeyIndex> word_keys_;  ///< For each word of the cell: its enum's keys, if it has one.
  rt::InputColumn input_;
};

/// Whether another file names this table's rows by their ids, having no key to go by.
bool is_linked_by_id(const rt::Descriptor& model, std::int32_t table) {
  return !has_key(model, table) && std::ranges::any_of(model.values, [&](const rt::Value& value) {
    return model.tables[value.table].data.path != nullptr &&
           std::ranges::any_of(value.parts, [&](const rt::Part& part) {
             return part.kind == rt::Kind::Row && part.target == table && part.given.column >= 0;
           });
  });
}

/// A column `id` that numbers the rows in its own way would send every link to the wrong row, unnoticed.
void check_ids(csv::Document& document, const csv::Layout& layout) {
  const std::vector<csv::Cell>& header = layout.header.cells;
  const auto is_id = [](const csv::Cell& cell) { return loose_name(cell.raw) == U"id"; };
  const std::size_t column = std::ranges::find_if(header, is_id) - header.begin();
  if (column == header.size()) return;
  csv::RowReader rows(layout);
  for (std::int64_t id = 0; const csv::Record* row = rows.next(); ++id) {
    if (column >= row->width || parse_int(row->cells[column].raw) == id) continue;
    document.fail(row->cells[column].raw,
                  "this row's id is " + std::to_string(id) + ", since ids count rows from 0 and links go by them",
                  "to link by this column, declare `key code: int column \"id\"`");
  }
}

/// The text keys that a table was given, or enough of them for a suggestion to stay quick.
std::vector<std::string> given_keys(const rt::Descriptor& model, const rt::Input& input, std::int32_t table) {
  constexpr std::int64_t most_keys = 100'000;
  const std::vector<const rt::Part*> words = rt::key_words(model, table);
  std::vector<std::string> keys;
  for (const rt::TableInput& given : input) {
    for (const rt::InputColumn& column : given.columns) {
      if (&model.values[column.value].parts[column.part] != words[0]) continue;
      for (std::int64_t text = 0; text < std::min(column.texts.size(), most_keys); ++text) {
        keys.emplace_back(column.texts[text]);
      }
    }
  }
  return keys;
}

/// Such as "`seller` and `buyer`".
std::string key_fields(const rt::Descriptor& model, rt::List<std::int32_t> key) {
  std::string text;
  for (std::int32_t at = 0; at < key.count; ++at) {
    text += (at == 0 ? "" : at + 1 < key.count ? ", " : " and ") + quote(model.values[key[at]].name);
  }
  return text;
}

void report_unknown_target(csv::Document& document, const rt::Descriptor& model, const rt::Input& input,
                           const rt::BadCell& bad, const csv::Cell& cell, const std::string& field) {
  const std::int32_t target = model.values[bad.value].parts[bad.part].target;
  const std::string entity = quote(model.tables[target].name);
  const rt::List<std::int32_t> key = model.tables[target].key;
  std::string hint = entity + " has no key, so a link holds an id, counted from 0";
  if (rt::key_words(model, target).size() > 1) {
    hint = "write its " + key_fields(model, key) + " in one cell, with commas between them";
  } else if (key.count > 0) {
    hint = csv::suggest(cell.text(), given_keys(model, input, target));
  }
  document.error(cell.raw, quote(cell.raw) + " in " + field + " names no row of " + entity, std::move(hint));
}

/// The rows that these cells refer to, by id.
std::map<std::int64_t, csv::Record> find_rows(const csv::Layout& layout, std::span<const rt::BadCell> cells) {
  std::map<std::int64_t, csv::Record> found;
  for (const rt::BadCell& cell : cells) found.insert({{cell.row, {}}, {cell.other_row, {}}});
  csv::RowReader rows(layout);
  for (std::int64_t id = 0; const csv::Record* row = rows.next(); ++id) {
    if (found.contains(id)) found[id] = *row;
  }
  return found;
}

}  // namespace

rt::TableInput read_table(const rt::Descriptor& model, const TableFile& file) {
  csv::Document document(file.path, file.bytes);
  const Parts parts = parts_of(model, file.table);
  const csv::Table table = csv::find_columns(document, parts.wanted);

  csv::ValueReader values(document, table.layout);
  std::vector<PartReader> readers;
  for (std::size_t index = 0; index < parts.indices.size(); ++index) {
    if (!table.columns[index]) continue;
    const auto [value, part] = parts.indices[index];
    readers.emplace_back(model, rt::InputColumn{value, part}, *table.columns[index], parts.wanted[index]);
    readers.back().reserve(table.layout.body.size() / table.cells_needed());
    values.declare(readers.back().field());
  }

  rt::TableInput input{.table = file.table};
  const std::vector<csv::Field> place = place_fields(document, parts, table);
  for (const csv::Field& field : place) values.declare(field);
  if (!place.empty()) input.places.emplace();
  csv::read_rows(document, table.layout, table.cells_needed(), [&](const csv::Record& row) {
    for (PartReader& reader : readers) reader.add(values, row);
    const auto along = [&](const csv::Field& axis) {
      const csv::Cell& cell = row.cells[axis.column];
      return values.is_given(axis, cell) ? values.read(axis, cell).value_or(rt::Cell{}).integer : 0;
    };
    if (input.places) input.places->push_back({along(place[0]), along(place[1])});
    ++input.rows;
  });
  document.stop_on_errors();
  if (!input.places && (model.tables[file.table].width >= 0 || is_linked_by_id(model, file.table)))
    check_ids(document, table.layout);
  for (PartReader& reader : readers) input.columns.push_back(reader.take());
  return input;
}

std::vector<Message> explain_cells(const rt::Descriptor& model, const TableFile& file,
                                   std::span<const rt::BadCell> cells, const rt::Input& input) {
  csv::Document document(file.path, file.bytes);
  const Parts parts = parts_of(model, file.table);
  const csv::Table table = csv::find_columns(document, parts.wanted);
  const std::span<const rt::BadCell> shown = cells.first(std::min(cells.size(), csv::Document::most_errors));
  const std::map<std::int64_t, csv::Record> rows = find_rows(table.layout, shown);

  const rt::List<std::int32_t> key = model.tables[file.table].key;
  for (const rt::BadCell& bad : shown) {
    if (bad.cause >= rt::BadCell::Cause::OffGrid) {
      const auto place = [&](std::int64_t id) {
        return rows.at(id).cells.at(*table.columns[parts.indices.size() + bad.part]).raw;
      };
      if (bad.cause == rt::BadCell::Cause::OffGrid) {
        document.error(place(bad.row), quote(place(bad.row)) + " is outside the grid",
                       "`x` and `y` count from 0, and are less than its width and height");
      } else {
        document.error(place(bad.row), "another row has the same `x` and `y`", "",
                       {place(bad.other_row), "that row is here"});
      }
      continue;
    }
    const std::size_t index = std::ranges::find(parts.indices, std::pair(bad.value, bad.part)) - parts.indices.begin();
    // A key that comes from a start value has no column, and may not even be a part that a file can give.
    const bool has_column = index < parts.indices.size() && table.columns[index].has_value();
    const std::size_t column = has_column ? *table.columns[index] : 0;
    const auto cell_in = [&](std::int64_t id) { return rows.at(id).cells.at(column); };
    const rt::Value& value = model.values[bad.value];
    const std::string field = quote(std::string(value.name) + value.parts[bad.part].suffix);
    const csv::Cell cell = cell_in(bad.row);
    switch (bad.cause) {
      case rt::BadCell::Cause::Missing:
        csv::report_blank(document, cell.raw, field);
        break;
      case rt::BadCell::Cause::DuplicateKey:
        document.error(cell.raw,
                       key.count > 1
                           ? "another row has the same " + key_fields(model, key) + ", which are the key"
                           : (has_column && !cell.is_blank() ? quote(cell.raw) + " in " : "the start value of ") +
                                 field + " is already the key of another row",
                       "", {cell_in(bad.other_row).raw, "that row is here"});
        break;
      case rt::BadCell::Cause::UnknownTarget:
        report_unknown_target(document, model, input, bad, cell, field);
        break;
      default:
        document.error(cell.raw, field + " is acyclic, but leads from this row back to it");
    }
  }
  document.count_errors(cells.size() - shown.size());
  return document.messages();
}

}  // namespace oikos::sim

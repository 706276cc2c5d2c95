#include "runtime/sim/data/model_data.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/sim/data/columns.h"
#include "runtime/sim/data/file.h"
#include "runtime/sim/data/rows.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/data/values.h"

namespace oikos::sim {
namespace {

/// What the first column of `goods.csv` is likely to be called.
std::vector<std::string> likely_key_headers(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  std::vector<std::string> names{"name", "key", stem};
  for (const auto& [plural, singular] : {std::pair("s", ""), std::pair("es", ""), std::pair("ies", "y")}) {
    if (stem.ends_with(plural)) names.push_back(stem.substr(0, stem.rfind(plural)) + singular);
  }
  return names;
}

void report_repeated_key(csv::Document& document, std::string_view cell, std::string_view first) {
  document.error(cell, "the key " + quote(cell) + " has a row already", "", {first, "that row is here"});
}

std::optional<Datum> read_datum(csv::ValueReader& values, const csv::Field& field, const csv::Record& row) {
  const csv::Cell& cell = row.cells[field.column];
  if (!values.is_given(field, cell)) return std::nullopt;
  if (field.kind == rt::Kind::Text) return cell.text();
  const std::optional<rt::Cell> value = values.read(field, cell);
  if (!value) return std::nullopt;
  return field.kind == rt::Kind::Real ? Datum(value->real) : Datum(value->integer);
}

}  // namespace

std::vector<std::string> read_enum_keys(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  csv::Document document(file.string(), bytes);
  const csv::Layout layout = csv::find_table_by_shape(document, likely_key_headers(file));

  std::vector<std::string> keys;
  std::unordered_map<std::u32string, std::string_view> cells;
  csv::read_rows(document, layout, layout.first_column + 1, [&](const csv::Record& row) {
    const csv::Cell& cell = row.cells[layout.first_column];
    if (cell.is_blank()) return csv::report_blank(document, cell.raw, "the key");
    keys.push_back(cell.text());
    const auto [first, is_new] = cells.emplace(loose_name(keys.back()), cell.raw);
    if (!is_new) report_repeated_key(document, cell.raw, first->second);
  });
  document.stop_on_errors();
  if (keys.empty()) document.fail(layout.header.cells[layout.first_column].raw, "there are no keys below this header");
  return keys;
}

std::vector<std::pair<double, double>> read_curve_points(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  csv::Document document(file.string(), bytes);
  const csv::Layout layout = csv::find_points(document);
  const csv::Field x_field{layout.first_column, "the curve's x", rt::Kind::Real, true};
  const csv::Field y_field{layout.first_column + 1, "the curve's y", rt::Kind::Real, true};
  csv::ValueReader values(document, layout);
  values.declare(x_field);
  values.declare(y_field);

  std::vector<std::pair<double, double>> points;
  std::string_view previous_x;
  csv::read_rows(document, layout, y_field.column + 1, [&](const csv::Record& row) {
    const auto others = std::span(row.cells).subspan(y_field.column + 1);
    if (const auto third = std::ranges::find_if(others, is_number, &csv::Cell::raw); third != others.end()) {
      document.fail(third->raw, "a curve has two columns of numbers, and this is a third", "remove all but x and y");
    }
    const std::optional<Datum> x = read_datum(values, x_field, row);
    const std::optional<Datum> y = read_datum(values, y_field, row);
    if (!x || !y) return;
    const std::string_view x_cell = row.cells[x_field.column].raw;
    if (!points.empty() && std::get<double>(*x) <= points.back().first) {
      document.error(x_cell, "the curve's x must rise, but " + quote(x_cell) + " follows " + quote(previous_x),
                     "sort the rows by their first column, with one row for each x; y goes in the second");
    }
    points.emplace_back(std::get<double>(*x), std::get<double>(*y));
    previous_x = x_cell;
  });
  document.stop_on_errors();
  return points;
}

std::vector<std::vector<std::optional<Datum>>> read_bundle(const std::filesystem::path& file,
                                                           std::span<const std::string> keys,
                                                           std::span<const WantedColumn> columns) {
  const std::string bytes = read_file(file);
  csv::Document document(file.string(), bytes);
  std::vector<csv::Wanted> wanted;
  for (const WantedColumn& column : columns) wanted.push_back({column.header, column.header, column.required});
  const csv::Table table = csv::find_columns(document, wanted);

  csv::ValueReader values(document, table.layout);
  const csv::Field key_field{table.layout.first_column, "the first column", rt::Kind::Enum, true,
                             csv::KeyIndex({keys.begin(), keys.end()})};
  std::vector<std::pair<std::size_t, csv::Field>> fields;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (!table.columns[index]) continue;
    const WantedColumn& column = columns[index];
    fields.emplace_back(index, csv::Field{*table.columns[index], quote(column.header), column.kind, column.required,
                                          csv::KeyIndex(column.enum_keys)});
    values.declare(fields.back().second);
  }

  std::vector data(columns.size(), std::vector<std::optional<Datum>>(keys.size()));
  std::vector<std::string_view> key_cells(keys.size());
  csv::read_rows(document, table.layout, table.cells_needed(), [&](const csv::Record& row) {
    const std::optional<Datum> found = read_datum(values, key_field, row);
    if (!found) return;
    const std::int64_t key = std::get<std::int64_t>(*found);
    const std::string_view cell = row.cells[key_field.column].raw;
    if (!key_cells[key].empty()) return report_repeated_key(document, cell, key_cells[key]);
    key_cells[key] = cell;
    for (const auto& [index, field] : fields) data[index][key] = read_datum(values, field, row);
  });
  // A row with an error may be the very row that seems to be missing.
  document.stop_on_errors();

  const auto required = std::ranges::find_if(columns, &WantedColumn::required);
  for (std::size_t key = 0; key < keys.size() && required != columns.end(); ++key) {
    if (!key_cells[key].empty()) continue;
    document.error(csv::whole_file,
                   "there is no row for " + quote(keys[key]) + ", but " + quote(required->header) + " needs a value");
  }
  document.stop_on_errors();
  return data;
}

}  // namespace oikos::sim

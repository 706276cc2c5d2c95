#include "runtime/sim/data/rows.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/sim/data/number.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {
namespace {

std::string name_of(char separator) { return separator == '\t' ? "a tab" : quote({&separator, 1}); }

/// Two neighbouring cells that read as one number with a thousands comma, or an empty view.
std::string_view find_split_number(const Record& row) {
  for (std::size_t column = 1; column < row.width; ++column) {
    const std::string_view left = row.cells[column - 1].raw;
    const std::string_view right = row.cells[column].raw;
    const std::string_view both(std::to_address(left.begin()), std::to_address(right.end()));
    if (Number::read(both, Mark::Point)) return both;
  }
  return {};
}

bool check_row(Document& document, const Layout& layout, const Record& row, std::size_t cells_needed) {
  if (!row.bad_quote.empty()) {
    document.error(row.bad_quote, "this quote is not closed at the end of its cell",
                   "inside a quoted cell, write a quote twice");
    return false;
  }
  if (row.cells[0].raw == "```") {
    document.error(row.cells[0].raw, "this is a Markdown code fence", "remove it, and the one above the table");
    return false;
  }
  if (row.width > layout.width) {
    const Cell& stray = *std::ranges::find_if_not(std::span(row.cells).subspan(layout.width), &Cell::is_blank);
    document.error(
        stray.raw, quote(stray.raw) + " lies past the table's last column",
        "put quotes around a cell that holds " + name_of(layout.separator) + ", or give this column a header");
    return false;
  }
  if (row.cells.size() < cells_needed) {
    document.error(row.cells.back().raw,
                   "this row ends after " + std::to_string(row.cells.size()) + " of the table's " +
                       std::to_string(layout.width) + " columns",
                   "write " + name_of(layout.separator) + " before each blank cell, or remove the row if it is a note");
    return false;
  }
  const std::string_view split = row.cells.size() > layout.usual_cells ? find_split_number(row) : "";
  if (!split.empty()) {
    document.error(split, "this row has more cells than the others, so " + quote(split) + " may be one number",
                   "put quotes around it, or remove the comma at the end of the row");
  }
  return split.empty();
}

bool is_total_label(std::string_view text) {
  const std::u32string word = loose_name(text.ends_with(':') ? text.substr(0, text.size() - 1) : text);
  return word == U"total" || word == U"totals" || word == U"grandtotal" || word == U"sum";
}

/// Whether the last row holds the sum of some column, give or take the rounding of its cells.
bool ends_in_sum(const Layout& layout, Mark mark) {
  std::vector<double> above(layout.width);
  std::vector<double> last(layout.width);
  RowReader rows(layout);
  while (const Record* row = rows.next()) {
    for (std::size_t column = 0; column < layout.width; ++column) {
      const auto number = column < row->width ? Number::read(row->cells[column].raw, mark) : std::nullopt;
      above[column] += last[column];
      last[column] = number ? number->real().value_or(0) : 0;
    }
  }
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (std::abs(above[column] - last[column]) < 0.01 * std::abs(last[column])) return true;
  }
  return false;
}

}  // namespace

const Record* RowReader::next() {
  while (records_.next(row_)) {
    // In a table of one column, `""` is how a blank cell differs from an empty row.
    if (row_.width > 0 || (one_column_ && row_.cells[0].quoted)) return &row_;
  }
  return nullptr;
}

void read_rows(Document& document, const Layout& layout, std::size_t cells_needed,
               const std::function<void(const Record&)>& visit) {
  std::string_view last_label;
  RowReader rows(layout);
  while (const Record* row = rows.next()) {
    if (check_row(document, layout, *row, cells_needed)) visit(*row);
    if (row->width > 0)
      last_label = std::ranges::find_if_not(row->cells.begin(), row->cells.end() - 1, &Cell::is_blank)->raw;
  }
  if (is_total_label(last_label) && (ends_in_sum(layout, Mark::Point) || ends_in_sum(layout, Mark::Comma))) {
    document.error(last_label, "this row holds the totals of the rows above it",
                   "remove it, or give it another name if it is a row like the others");
  }
}

}  // namespace oikos::sim::csv

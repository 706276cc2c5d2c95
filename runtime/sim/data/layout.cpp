#include "runtime/sim/data/layout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/sim/data/names.h"
#include "runtime/sim/data/number.h"
#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {
namespace {

/// The header is one of the first this many rows that are not empty.
constexpr std::size_t sample_rows = 100;

struct Row : Record {
  std::string_view from, below;  ///< The file's text from this row on, and below it.
  bool after_gap = false;        ///< An empty row is above it.

  [[nodiscard]] std::size_t filled() const { return cells.size() - std::ranges::count_if(cells, &Cell::is_blank); }

  [[nodiscard]] std::size_t first_filled() const {
    return std::min<std::size_t>(std::ranges::find_if_not(cells, &Cell::is_blank) - cells.begin(), width - 1);
  }

  [[nodiscard]] std::string_view first_text() const { return cells[first_filled()].raw; }

  [[nodiscard]] bool is_comment() const {
    return first_text().starts_with("# ") || (first_text().starts_with('#') && width == 1);
  }

  [[nodiscard]] bool has_number() const { return std::ranges::any_of(cells, is_number, &Cell::raw); }

  /// Whether it has a number that no header would have. Years are common in headers.
  [[nodiscard]] bool has_data() const {
    const auto is_year = [](std::string_view text) { return text.size() == 4 && text >= "1000" && text < "2200"; };
    return std::ranges::any_of(cells, [&](const Cell& cell) {
      return is_number(cell.raw) && !(is_year(cell.raw) && mark_of(cell.raw) == Mark::None);
    });
  }
};

/// The top of a file, as one separator splits it.
struct Sample {
  char separator;
  std::vector<Row> rows;
};

Sample take_sample(std::string_view text, char separator) {
  Sample sample{separator, {}};
  RecordReader reader(text, separator);
  Row row;
  for (row.from = text; sample.rows.size() < sample_rows && reader.next(row); row.from = row.below) {
    row.below = reader.rest();
    if (row.width > 0) sample.rows.push_back(row);
    row.after_gap = row.width == 0;
  }
  return sample;
}

/// One for each separator that the file may have, the comma first.
std::vector<Sample> take_samples(Document& document) {
  std::string_view text = document.text();
  std::string_view separators = ",;\t";
  const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  const std::string_view directive = first_line.substr(first_line.starts_with('"') ? 1 : 0);
  if (directive.size() > 4 && lower_case(directive.substr(0, 4)) == U"sep=") {
    separators = directive.substr(4, 1);
    if (std::string_view(",;\t|").find(separators) == std::string_view::npos) {
      document.fail(first_line, "the separator must be a comma, a semicolon, a tab or `|`");
    }
    text.remove_prefix(first_line.size());
  }
  std::vector<Sample> samples;
  for (const char separator : separators) {
    samples.push_back(take_sample(text, separator));
    if (samples.back().rows.empty()) document.fail(whole_file, "this file is empty");
  }
  return samples;
}

struct Mode {
  std::size_t value = 0, count = 0;
};

/// The commonest measure of the rows, and the greatest of equals.
Mode commonest(std::span<const Row> rows, std::size_t (*measure)(const Row&)) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) ++counts[measure(row)];
  Mode mode;
  for (const auto& [value, count] : counts) {
    if (count >= mode.count) mode = {value, count};
  }
  return mode;
}

/// The sample that splits the most rows evenly, less the comments at its top. A comma loses ties, since it is the
/// separator most often found inside cells.
Sample evenest_sample(Document& document) {
  std::vector<Sample> samples = take_samples(document);
  Sample* best = &samples.front();
  std::size_t most = 1;
  for (Sample& sample : samples) {
    sample.rows.erase(sample.rows.begin(), std::ranges::find_if_not(sample.rows, &Row::is_comment));
    const Mode cells =
        commonest(sample.rows, [](const Row& row) { return row.bad_quote.empty() ? row.cells.size() : 0; });
    if (cells.value < 2 || cells.count < most) continue;
    best = &sample;
    most = cells.count;
  }
  if (best->rows.empty()) document.fail(whole_file, "this file has only comments");
  return std::move(*best);
}

/// Where commas are decimal marks, a spreadsheet saves one column of numbers with no quotes and no separator.
bool is_column_with_commas(std::string_view body) {
  const std::vector<Row> rows = take_sample(body, ';').rows;
  const auto has_comma = [](const Row& row) {
    return !row.cells[0].quoted && row.cells[0].raw.find(',') != std::string_view::npos;
  };
  return std::ranges::all_of(rows, &Row::has_number) && std::ranges::any_of(rows, has_comma);
}

Layout lay_out(Document& document, const Sample& sample, std::size_t header_row) {
  const Row& header = sample.rows[header_row];
  if (!header.bad_quote.empty()) document.fail(header.bad_quote, "this quote is not closed at the end of its cell");
  Layout layout{sample.separator, header, header.below, header.first_filled(), header.width, header.cells.size()};
  std::optional<std::size_t> fewest_cells;
  for (const Row& row : std::span(sample.rows).subspan(header_row + 1)) {
    layout.first_column = std::min(layout.first_column, row.first_filled());
    fewest_cells = std::min(row.cells.size(), fewest_cells.value_or(row.cells.size()));
  }
  layout.usual_cells = std::max(layout.usual_cells, fewest_cells.value_or(0));
  if (header.cells.size() == 1 && is_column_with_commas(layout.body)) layout.separator = ';';
  return layout;
}

using NameSet = std::unordered_set<std::u32string>;

NameSet loose_set(std::span<const std::string> names) {
  NameSet set;
  for (const std::string& name : names) set.insert(loose_header(name));
  return set;
}

std::size_t count_names(const Row& row, const NameSet& names) {
  NameSet found;
  for (const Cell& cell : row.cells) {
    std::u32string name = loose_header(cell.text());
    if (names.contains(name)) found.insert(std::move(name));
  }
  return found.size();
}

/// Whether a row with some of a header's names is rather data that happens to hold them.
bool continues_table(const Row& row, std::size_t names, std::size_t fullest_above) {
  const std::size_t filled = row.filled();
  if (fullest_above < filled || (names == filled && names > 1)) return false;
  return filled > 2 || row.has_data();
}

/// Whether a row is all words, and fills as many cells as a row of numbers just below it.
bool heads_numbers(std::span<const Row> rows, std::size_t row) {
  return row + 1 < rows.size() && rows[row + 1].has_data() && !rows[row].has_data() &&
         rows[row].filled() >= rows[row + 1].filled();
}

/// Title rows are narrower than the table, or stand apart from a header that has numbers below it.
std::size_t skip_titles(std::span<const Row> rows) {
  const std::size_t width = commonest(rows, [](const Row& row) { return row.width; }).value;
  std::size_t header = std::ranges::find_if(rows, [&](const Row& row) { return row.width >= width; }) - rows.begin();
  // Rows that are all too wide for their header must not make a title of it.
  while (header > 0 && !rows[header].after_gap && rows[header - 1].filled() > 1 && !heads_numbers(rows, header)) {
    --header;
  }
  for (std::size_t next = header + 1; next + 1 < rows.size() && !rows[next].has_data(); ++next) {
    const bool widens = rows[next].width > rows[header].width && rows[next + 1].cells.size() >= rows[next].width;
    if (rows[next].after_gap && (widens || heads_numbers(rows, next))) header = next;
  }
  return header;
}

}  // namespace

Layout find_table(Document& document, std::span<const std::string> headers) {
  const NameSet names = loose_set(headers);
  const std::vector<Sample> samples = take_samples(document);
  const Sample* best = nullptr;
  std::size_t best_row = 0;
  std::pair<std::size_t, std::size_t> best_score{1, 0};
  for (const Sample& sample : samples) {
    std::size_t fullest = 0;
    for (std::size_t index = 0; index < sample.rows.size(); ++index) {
      const Row& row = sample.rows[index];
      if (row.after_gap && !row.has_data()) fullest = 0;
      const std::pair score{count_names(row, names), row.width};
      if (score > best_score && !continues_table(row, score.first, fullest)) {
        best = &sample;
        best_row = index;
        best_score = score;
      }
      if (!row.is_comment()) fullest = std::max(fullest, row.filled());
    }
  }
  return best == nullptr ? find_table_by_shape(document, {}) : lay_out(document, *best, best_row);
}

Layout find_table_by_shape(Document& document, std::span<const std::string> likely_names) {
  const Sample sample = evenest_sample(document);
  const std::vector<Row>& rows = sample.rows;
  const NameSet names = loose_set(likely_names);
  const auto is_named = [&](std::size_t row) { return names.contains(loose_header(rows[row].first_text())); };

  std::size_t header = skip_titles(rows);
  const bool may_be_title = header + 1 < rows.size() && rows[header + 1].after_gap && !rows[header + 1].has_number();
  if ((may_be_title || heads_numbers(rows, header + 1)) && is_named(header + 1)) {
    ++header;
  } else if (may_be_title && !is_named(header)) {
    document.fail(rows[header].first_text(), "cannot tell whether this row is a title or the header",
                  "start a title with `# `, or remove the empty row below the header");
  }
  if (rows[header].has_data() && !is_named(header)) {
    document.fail(rows[header].first_text(), "this row should be the header, but it holds data",
                  "add a row above it that names the columns");
  }
  return lay_out(document, sample, header);
}

Layout find_points(Document& document) {
  const Sample sample = evenest_sample(document);
  const std::vector<Row>& rows = sample.rows;
  const std::size_t first = std::ranges::find_if(rows, &Row::has_number) - rows.begin();
  if (first == rows.size()) document.fail(whole_file, "a curve needs two columns of numbers, and this file has none");

  std::size_t top = first;
  while (top > 0 && rows[top - 1].filled() > 1 && (top == first || !rows[top].after_gap)) --top;
  Layout layout = lay_out(document, sample, top);
  if (top == first) {
    layout.header = {};
    layout.body = rows[first].from;
    layout.width = layout.first_column + 2;
  }
  return layout;
}

}  // namespace oikos::sim::csv

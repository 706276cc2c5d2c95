#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/report.h"
#include "runtime/sim/sparkline.h"

namespace oikos::sim {
namespace {

constexpr std::int64_t rows_at_each_end = 500;
constexpr std::size_t most_columns = 200;
constexpr std::string_view gap = "  ";

/// Six digits, or all of a longer whole part.
std::string rounded(double number) {
  constexpr int digits = 6;
  std::array<char, 32> text{};
  const bool whole = std::abs(number) >= 1e5 && std::abs(number) < 1e15;
  const auto format = whole ? std::chars_format::fixed : std::chars_format::general;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format, whole ? 0 : digits).ptr};
}

/// A heading and its cells.
using Lines = std::vector<std::string>;

/// Pads the lines to one width.
void align(Lines& lines, bool to_right) {
  std::size_t width = 0;
  for (const std::string& line : lines) width = std::max(width, count_characters(line));
  for (std::string& line : lines) line.insert(to_right ? 0 : line.size(), width - count_characters(line), ' ');
}

/// Pads numbers on the right, so that their points line up once they are aligned to the right.
void align_points(std::span<std::string> numbers) {
  const auto tail = [](const std::string& number) {
    return number.size() - std::min(number.size(), number.find_first_of(".e"));
  };
  std::size_t longest = 0;
  for (const std::string& number : numbers) longest = std::max(longest, tail(number));
  for (std::string& number : numbers) number.append(longest - tail(number), ' ');
}

void append_column(Lines& lines, const Lines& column) {
  for (std::size_t line = 0; line < lines.size(); ++line) lines[line].append(gap).append(column[line]);
}

std::string join(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  return text;
}

class TableReport final : public Report {
 public:
  TableReport(const Selection& selection, Output& output, int width)
      : selection_(selection),
        output_(output),
        width_(width),
        columns_(std::min(selection.size(), most_columns)),
        sparklines_(columns_) {}

  void add(std::int64_t tick) override {
    const auto cells = selection_.cells().first(columns_);
    // Past the first rows, each takes the place of the oldest of the last.
    if (added_ < 2 * rows_at_each_end) rows_.emplace_back();
    Row& row = rows_[place_of(added_++)];
    row.tick = tick;
    row.cells.resize(columns_);

    for (std::size_t column = 0; column < columns_; ++column) {
      const rt::Kind kind = selection_.part(column).kind;
      row.cells[column].cell = cells[column];
      if (cells[column] && kind == rt::Kind::Row) {
        row.cells[column].row_name =
            selection_.world().keys().name_of(selection_.part(column).target, cells[column]->integer);
      }
      std::optional<double> number;
      if (const auto& cell = cells[column]; cell && is_number(kind)) {
        number = kind == rt::Kind::Real ? cell->real : static_cast<double>(cell->integer);
      }
      sparklines_[column].add(number);
    }
  }

  void finish() override {
    if (left_out() > 0) std::rotate(rows_.begin() + rows_at_each_end, rows_.begin() + place_of(added_), rows_.end());
    output_.write(panels() + sparklines() + notes());
  }

 private:
  struct Row {
    std::int64_t tick = 0;
    std::vector<rt::Shown> cells;
  };

  static std::int64_t place_of(std::int64_t row) {
    return row < rows_at_each_end ? row : rows_at_each_end + row % rows_at_each_end;
  }

  [[nodiscard]] std::int64_t left_out() const { return added_ - std::ssize(rows_); }

  [[nodiscard]] std::string cell_text(const rt::Part& part, const rt::Shown& shown) const {
    const std::optional<rt::Cell>& cell = shown.cell;
    if (!cell) return "";
    if (part.kind == rt::Kind::Row) return printable(shown.row_name);
    if (part.kind == rt::Kind::Real) return rounded(cell->real);
    std::string text;
    append_cell(text, selection_.world(), part, *cell);
    return printable(text);
  }

  [[nodiscard]] Lines column_lines(std::size_t column) const {
    const rt::Part& part = selection_.part(column);
    Lines lines{printable(selection_.name(column))};
    for (const Row& row : rows_) lines.push_back(cell_text(part, row.cells[column]));
    if (is_number(part.kind)) align_points(std::span(lines).subspan(1));
    align(lines, is_number(part.kind));
    return lines;
  }

  /// As many columns as fit the terminal go in each panel, after the ticks.
  [[nodiscard]] std::string panels() const {
    Lines ticks{"tick"};
    for (const Row& row : rows_) ticks.push_back(std::to_string(row.tick));
    align(ticks, true);

    std::vector<Lines> panels{ticks};
    for (std::size_t column = 0; column < columns_; ++column) {
      const Lines lines = column_lines(column);
      const std::size_t width = count_characters(panels.back().front()) + gap.size() + count_characters(lines.front());
      if (column > 0 && width > width_) panels.push_back(ticks);
      append_column(panels.back(), lines);
    }
    std::string text;
    for (Lines& panel : panels) {
      if (left_out() > 0) panel.insert(panel.begin() + 1 + rows_at_each_end, " ...");
      text += (text.empty() ? "" : "\n") + join(panel);
    }
    return text;
  }

  [[nodiscard]] std::string sparklines() const {
    Lines names;
    Lines shapes;
    for (std::size_t column = 0; column < columns_; ++column) {
      const Sparkline& line = sparklines_[column];
      if (added_ < 2 || !line.has_values()) continue;
      names.push_back(printable(selection_.name(column)));
      shapes.push_back(line.draw().append(gap) + rounded(line.least()) + " to " + rounded(line.most()));
    }
    align(names, false);
    append_column(names, shapes);
    return names.empty() ? "" : "\n" + join(names);
  }

  [[nodiscard]] std::string notes() const {
    const auto note = [](std::int64_t count, const std::string& what) {
      return count > 0 ? "\n" + what + " not shown: " + std::to_string(count) + ". `--out FILE` writes them all.\n"
                       : "";
    };
    return note(left_out(), "Rows") + note(static_cast<std::int64_t>(selection_.size() - columns_), "Columns");
  }

  const Selection& selection_;
  Output& output_;
  std::size_t width_;
  std::size_t columns_;
  std::int64_t added_ = 0;
  std::vector<Row> rows_;
  std::vector<Sparkline> sparklines_;
};

}  // namespace

std::unique_ptr<Report> table_report(const Selection& selection, Output& output, int width) {
  return std::make_unique<TableReport>(selection, output, width);
}

}  // namespace oikos::sim

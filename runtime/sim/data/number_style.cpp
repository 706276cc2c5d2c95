#include "runtime/sim/data/number_style.h"

#include <algorithm>

#include "runtime/sim/data/rows.h"

namespace oikos::sim::csv {
namespace {

/// The decimal mark of the spreadsheets that write this separator.
Mark usual_mark(char separator) {
  if (separator == ',') return Mark::Point;
  return separator == ';' ? Mark::Comma : Mark::None;
}

}  // namespace

void NumberStyle::Evidence::add(std::string_view cell) {
  const Mark mark = mark_of(cell);
  if (!Number::read(cell, mark)) {
    has_text = true;
  } else if (mark == Mark::None) {
    has_unmarked = true;
  } else if (mark == Mark::Either) {
    has_last_zero = has_last_zero || cell.ends_with('0');
  } else {
    marks = marks | mark;
  }
}

NumberStyle::NumberStyle(const Layout& layout, const std::vector<bool>& numeric)
    : separator_(layout.separator), columns_(layout.width) {
  RowReader rows(layout);
  while (const Record* row = rows.next()) {
    for (std::size_t column = 0; column < std::min(row->width, layout.width); ++column) {
      const bool counts = numeric[column] || !columns_[column].has_text;
      if (counts && !row->cells[column].is_blank()) columns_[column].add(row->cells[column].raw);
    }
  }
  Mark unused_marks = Mark::None;
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (numeric[column]) {
      file_marks_ = file_marks_ | columns_[column].marks;
    } else if (!columns_[column].has_text) {
      unused_marks = unused_marks | columns_[column].marks;
    }
  }
  // Other columns may hold section numbers or lists, so they are believed only where the separator agrees.
  if (file_marks_ == Mark::None && unused_marks != Mark::None) file_marks_ = unused_marks | usual_mark(separator_);
}

Mark NumberStyle::settle(std::size_t column, std::string_view cell, bool must_be_whole) const {
  const Evidence& own = columns_[column];
  if (own.marks != Mark::None) return own.marks;
  if (file_marks_ != Mark::None) return file_marks_;

  const bool has_point = cell.find('.') != std::string_view::npos;
  if (separator_ == ',') {
    // As decimals, `40` and `1,250` would have been written `40,000` and `1,250`, or else `40` and `1,25`.
    const bool groups_thousands = must_be_whole || (own.has_unmarked && own.has_last_zero);
    return has_point || groups_thousands ? Mark::Point : Mark::Either;
  }
  if (!must_be_whole) return Mark::Either;
  if (separator_ == ';') return has_point ? Mark::Comma : Mark::Either;
  return has_point ? Mark::Either : Mark::Point;
}

}  // namespace oikos::sim::csv

#include "runtime/sim/data/records.h"

#include <algorithm>

#include "runtime/sim/data/text.h"

namespace oikos::sim::csv {
namespace {

std::size_t find_closing_quote(std::string_view text) {
  std::size_t at = text.find('"');
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

}  // namespace

std::size_t line_end_size(std::string_view text) {
  if (text.starts_with('\n')) return 1;
  // The longest is what a program on Windows leaves when it writes `\r\n` in text mode.
  for (const std::string_view line_end : {"\r\n", "\r\r\n", "\r"}) {
    if (text.starts_with(line_end)) return line_end.size();
  }
  return 0;
}

std::string Cell::text() const {
  if (!quoted) return std::string(raw);
  std::string text;
  for (std::string_view rest = raw; !rest.empty();) {
    const std::size_t line_end = line_end_size(rest);
    text += line_end > 0 ? '\n' : rest.front();
    rest.remove_prefix(rest.starts_with("\"\"") ? 2 : std::max<std::size_t>(line_end, 1));
  }
  return text;
}

bool RecordReader::next(Record& record) {
  if (rest_.empty()) return false;
  record.cells.clear();
  record.width = 0;
  record.bad_quote = {};
  while (true) {
    record.cells.push_back(take_cell(record));
    if (!record.cells.back().is_blank() || !record.bad_quote.empty()) record.width = record.cells.size();
    if (!rest_.starts_with(separator_)) break;
    rest_.remove_prefix(1);
  }
  rest_.remove_prefix(line_end_size(rest_));
  return true;
}

std::string_view RecordReader::take_unquoted() {
  const auto ends_cell = [this](char byte) { return byte == separator_ || byte == '\n' || byte == '\r'; };
  const std::string_view taken = rest_.substr(0, std::ranges::find_if(rest_, ends_cell) - rest_.begin());
  rest_.remove_prefix(taken.size());
  return trim(taken);
}

Cell RecordReader::take_cell(Record& record) {
  const std::string_view start = take_unquoted();
  if (!start.starts_with('"')) return {start};

  const std::string_view inside(start.data() + 1, rest_.data() + rest_.size());
  const std::size_t close = find_closing_quote(inside);
  const bool closed = close != std::string_view::npos;
  rest_ = inside.substr(closed ? close + 1 : inside.size());
  const bool well_formed = closed && take_unquoted().empty();
  if (!well_formed && record.bad_quote.empty()) record.bad_quote = start.substr(0, 1);
  return {trim(inside.substr(0, close)), true};
}

}  // namespace oikos::sim::csv

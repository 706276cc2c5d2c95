// Splits CSV text into records and cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace oikos::sim::csv {

struct Cell {
  std::string_view raw;  ///< Lies within the file's text, without its quotes and padding.
  bool quoted = false;

  [[nodiscard]] bool is_blank() const { return raw.empty(); }

  /// With doubled quotes made single, and `\n` for every line end.
  [[nodiscard]] std::string text() const;
};

struct Record {
  std::vector<Cell> cells;
  std::size_t width = 0;       ///< The cells up to the last that is not blank.
  std::string_view bad_quote;  ///< An opening quote that is never closed, or is closed before the end of its cell.
};

/// The bytes of the line end that `text` starts with, or 0.
std::size_t line_end_size(std::string_view text);

class RecordReader {
 public:
  RecordReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// False at the end of the text.
  bool next(Record& record);

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view take_unquoted();
  Cell take_cell(Record& record);

  std::string_view rest_;
  char separator_;
};

}  // namespace oikos::sim::csv

#include <string>

#include "runtime/sim/cell_text.h"
#include "runtime/sim/data/text.h"
#include "runtime/sim/report.h"

namespace oikos::sim {
namespace {

constexpr std::size_t buffer_size = 1 << 16;

class CsvReport final : public Report {
 public:
  CsvReport(const Selection& selection, Output& output) : selection_(selection), output_(output), text_("tick") {
    for (std::size_t column = 0; column < selection.size(); ++column) {
      text_ += ',';
      append_text(selection.name(column));
    }
    text_ += '\n';
  }

  void add(std::int64_t tick) override {
    append_int(text_, tick);
    for (std::size_t column = 0; column < selection_.size(); ++column) {
      text_ += ',';
      const std::optional<rt::Cell>& cell = selection_.cells()[column];
      if (!cell) continue;
      const rt::Part& part = selection_.part(column);
      if (is_number(part.kind)) {
        append_cell(text_, selection_.world(), part, *cell);
      } else {
        cell_.clear();
        append_cell(cell_, selection_.world(), part, *cell);
        append_text(cell_);
      }
    }
    text_ += '\n';
    if (text_.size() >= buffer_size) flush();
  }

  void flush() override {
    output_.write(text_);
    text_.clear();
  }

  void finish() override { flush(); }

 private:
  /// An empty text is in quotes too, which tells it from none.
  void append_text(std::string_view text) {
    if (!text.empty() && text == trim(text) && text.find_first_of(",\"\r\n") == std::string_view::npos) {
      text_ += text;
      return;
    }
    text_ += '"';
    for (const char byte : text) text_.append(byte == '"' ? 2 : 1, byte);
    text_ += '"';
  }

  const Selection& selection_;
  Output& output_;
  std::string text_;  ///< Not yet written.
  std::string cell_;
};

}  // namespace

std::unique_ptr<Report> csv_report(const Selection& selection, Output& output) {
  return std::make_unique<CsvReport>(selection, output);
}

}  // namespace oikos::sim
